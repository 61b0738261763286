import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOT_INSTALLED = {"benchmarks", "build", "docs", "ops", "tests"}
FOLDERS = sorted(
    {file.parent.name for file in ROOT.glob("[!.]*/*.py")} - NOT_INSTALLED,
)


def build(kind, source):
    script = f"import setuptools.build_meta as backend; backend.build_{kind}('dist')"
    subprocess.run([sys.executable, "-P", "-c", script], cwd=source, check=True)
    [archive] = (source / "dist").iterdir()
    return archive


def test_every_source_folder_is_installed_rebuilt_and_type_checked():
    tool = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]
    packages = {f"wayhold.{folder}": folder for folder in FOLDERS}
    assert tool["setuptools"]["package-dir"] == packages
    assert tool["mypy"]["packages"] == list(packages)
    for folder in FOLDERS:
        assert {"file": f"{folder}/**/*"} in tool["uv"]["cache-keys"]
        assert (ROOT / folder / "py.typed").exists()


def test_a_wheel_built_from_the_sdist_has_every_source_file_under_one_namespace(tmp_path):
    source = tmp_path / "source"
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns(".*", "__pycache__")
        )
    expected = {
        f"wayhold/{file.relative_to(source)}" for file in source.rglob("*") if file.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)

    with tarfile.open(build("sdist", source)) as sdist:
        sdist.extraction_filter = getattr(tarfile, "data_filter", None)  # New in Python 3.11.4.
        sdist.extractall(tmp_path / "unpacked")
    [unpacked] = (tmp_path / "unpacked").iterdir()
    with zipfile.ZipFile(build("wheel", unpacked)) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_the_command_line_loads_research_only_for_the_commands_that_need_it():
    script = "import sys, wayhold.interfaces.cli.main; sys.exit('wayhold.research' in sys.modules)"
    assert subprocess.run([sys.executable, "-P", "-c", script]).returncode == 0


def test_the_launcher_keeps_the_callers_folder_streams_and_exit_status(tmp_path):
    checkout, elsewhere = tmp_path / "a checkout", tmp_path / "elsewhere"
    tools = checkout / ".venv" / "bin"
    tools.mkdir(parents=True)
    elsewhere.mkdir()
    shutil.copy(ROOT / "run", checkout)
    (elsewhere / "request.txt").write_text("from a file\n")
    for program, script in (
        (tmp_path / "uv", 'test "$1" = --version && echo uv 0.9.0 || { cat; echo "$1 in $PWD"; }'),
        (tools / "wayhold", 'cat "$1" -; exit 3'),
    ):
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    ended = subprocess.run(
        [sys.executable, checkout / "run", "wayhold", "request.txt"],
        cwd=elsewhere,
        env={"PATH": f"{tmp_path}:{os.defpath}"},
        input="from stdin\n",
        capture_output=True,
        text=True,
    )
    assert (ended.returncode, ended.stdout) == (3, "from a file\nfrom stdin\n")
    assert ended.stderr == f"sync in {checkout}\n"
