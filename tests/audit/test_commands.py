import asyncio

from tests.audit.forging import unguarded
from tests.cli.conftest import Shell


async def test_an_auditor_seals_exports_and_verifies_with_and_without_servers(
    histories, copy, copy_url, servers, tmp_path
):
    home = tmp_path / "home"
    offline = Shell({"WAYHOLD_HOME": str(home)})
    servers = {"WAYHOLD_DATABASE_URL": copy_url, "TEMPORAL_ADDRESS": servers.temporal_address}
    wayhold, id = Shell(offline.env | servers), histories.ids["changed"]
    short, full, whole, one = await asyncio.gather(
        wayhold("audit", "seal"),
        wayhold("audit", "seal", "--full", "--format", "json"),
        wayhold("audit", "export", "--all"),
        wayhold("audit", "export", id),
    )
    assert (short.out, whole.out.splitlines()) == (histories.seal + "\n", histories.lines)
    (export := tmp_path / "export").write_text(whole.out)
    (seal := tmp_path / "seal").write_text(full.out)
    await unguarded(copy, "UPDATE wayhold.events SET type = e'\\x1b[2J' WHERE trip = $1", id)

    sealed, piped, live, missing, no_seal = await asyncio.gather(
        offline("audit", "verify", export, "--seal", short.out.strip()),
        offline("audit", "verify", "-", "--format", "json", stdin=one.out[:-50].encode()),
        wayhold("audit", "verify", "--seal", seal),
        offline("audit", "verify", tmp_path / "nothing"),
        offline("audit", "verify", export, "--seal", "abc"),
    )
    assert [each.status for each in (sealed, piped, live, missing, no_seal)] == [0, 1, 1, 2, 2]
    assert "They match the seal.\nCapacity shared with other trips was not checked" in sealed.out
    assert piped.json()["first"]["line"] == len(one.lines())
    assert live.out.startswith(f"FAILED: trip {id}, event 1 ( [2J): its hash is not")
    assert "1 trip failed" in live.out
    assert not home.exists()
