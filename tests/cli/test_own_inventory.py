import json

from tests.town import request, write_inventory


async def test_an_import_reports_and_a_bad_row_is_named(wayhold, tmp_path):
    ran = await wayhold("inventory", "import", write_inventory(tmp_path, ["Lark Inn,dear,"]))
    assert (ran.status, ran.out) == (2, "")
    assert "stays.csv, line 2" in ran.err
    ran = await wayhold("inventory", "import", write_inventory(tmp_path), "--format", "json")
    assert ran.json()["offers"]["stay"]["added"] == 2


async def test_text_stays_text_and_a_new_price_leaves_trips_alone(wayhold, tmp_path):
    name = "[red]Inn'; DROP TABLE x"
    await wayhold("inventory", "import", write_inventory(tmp_path, [f'"{name}",5,']))
    asked = request(include=["the \x1b[2J zoo"]).model_dump_json().encode()
    ran = await wayhold("plan", "--request", "-", "--objective", "cheapest", stdin=asked)
    assert name in ran.out
    assert "[2J zoo" in ran.out
    assert "\x1b" not in ran.out
    (trip,) = json.loads((await wayhold("list", "--format", "json")).out)
    await wayhold("inventory", "import", write_inventory(tmp_path, [f'"{name}",900,']))
    assert (await wayhold("show", trip["id"])).out == ran.out
