"""The campaign's command, as a user runs it."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil

from tests.standin.adapter import ROOT
from wayhold.service.stack.daemon import alive


@contextmanager
def campaign(folder):
    """Gives the process once its storm has begun, and checks that it leaves no other behind."""
    with subprocess.Popen(
        [sys.executable, "-m", "tests.campaign", "--trips=15", "--seed=1", "--workers=2"],
        cwd=ROOT,
        env=os.environ | {"TMPDIR": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            opening = process.stdout.readline() + process.stdout.readline()
            assert "The storm begins" in opening, opening + process.stdout.read()
            assert len(processes_in(folder, process)) > 6
            yield process
            assert processes_in(folder, process) == []
        finally:
            process.terminate()


def processes_in(folder, campaign):
    """The servers are detached, and work in their home. The others share the command's session."""

    def belongs(process):
        try:
            return process.cwd().startswith(str(folder)) or os.getsid(process.pid) == campaign.pid
        except (psutil.Error, OSError):
            return False

    return [process for process in psutil.process_iter() if belongs(process) and alive(process)]


def test_a_short_campaign_passes(tmp_path):
    with campaign(tmp_path) as process:
        output, _ = process.communicate(timeout=600)
    assert process.returncode == 0, output
    assert "Trips: 15\n" in output
    assert "Faults in processes: 4\n" in output
    assert "Violations: 0\n" in output
    assert "trip revised\n" in output
    assert "of 15 trips, 0 with a flaw\n" in output
    assert not list(tmp_path.glob("wayhold-campaign-*"))


def test_ctrl_c_ends_every_process_and_keeps_the_logs(tmp_path):
    with campaign(tmp_path) as process:
        for _ in range(2):
            os.killpg(process.pid, signal.SIGINT)
        output, _ = process.communicate(timeout=300)
    assert process.returncode == 130, output
    assert list(tmp_path.glob("wayhold-campaign-*/logs/worker-1.log"))
