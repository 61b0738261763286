"""The records of a trip with an outside supplier that lets it down."""

from tests.booking.conftest import adapter_paths, stage  # noqa: F401
from tests.booking.scene import LARK
from tests.standin.faults import Fault
from wayhold.service import HistoryFilter


async def test_a_refused_hold_and_an_overcharge_are_told_traced_and_exported(stage):  # noqa: F811
    scene = await stage()
    await scene.standin.script(Fault.SELL_OUT, on="hold", offer=LARK.id)
    await scene.standin.script(Fault.OVERCHARGE, offer="heron", percent=10)
    trip = await scene.book()
    await scene.resolve("accepted")
    await scene.until(trip, "booked")
    records = scene.client.records

    first_day = await records.history(trip.id, HistoryFilter(day=1, round=1))
    assert "invalid: Lark Inn is lost (refused)" in [entry.summary for entry in first_day]
    apart = [p.summary for p in await records.digest(trip.id) if len(p.entries) == 1]
    assert "Lark Inn: hold says refused" in apart
    assert any("confirm says confirmed at $165" in summary for summary in apart)

    heron = await records.why(trip.id, "heron")
    said = {link.role: link.text for link in heron.links}
    assert said["replaces"] == "Lark Inn, which was lost: hold says refused"
    assert said["ruled"] == "resolved as accepted: asked the supplier"
    assert (str(heron.approval.price), str(heron.item.price)) == ("$150", "$165")
    assert "including Kite Museum" in (await records.why(trip.id, "kite")).wishes

    moved = [(m.kind, m.amount) async for m in records.spending(trip.id) if m.item == "Heron Hotel"]
    assert moved == [("purchase", 150), ("overcharge", 15)]
    assert (await records.rebuild()).rows == 0
