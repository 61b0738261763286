import pytest

from wayhold.service import BadQuery


def roles(traced):
    return [link.role for link in traced.links]


async def test_a_purchase_is_traced_to_its_turn_approval_and_call(saga):
    traced = await saga.records.why(saga.id, "CASA")
    events = await saga.town.events(saga.id)
    assert (traced.decision.version, traced.decision.by) == (2, "coordinator")
    assert events[traced.decision.turn - 1].type == "trip_revised"
    assert "Mexican food, if possible" in traced.wishes
    approved = events[traced.approval.seq - 1]
    assert (approved.type, approved.version) == ("trip_approved", 2)
    assert (traced.approval.actor, str(traced.approval.price)) == (approved.actor, "$25")
    assert roles(traced)[-3:] == ["approved", "called", "answered"]
    assert all(events[link.seq - 1].hash == link.hash for link in traced.links)


async def test_a_substitute_names_the_refusal_before_it(saga):
    lost = await saga.records.why(saga.id, saga.dearer)
    assert (lost.state, roles(lost)) == (None, ["asked", "proposed", "refused", "replaced"])
    stand_in = lost.links[-1].text.removeprefix("by ")
    traced = await saga.records.why(saga.id, stand_in, day=lost.item.day)
    assert (traced.decision.by, traced.decision.refusals) == ("day-planner", (lost.links[2].seq,))
    assert [item.name for item in traced.decision.replaces] == [saga.dearer]


async def test_a_dropped_item_says_what_it_replaced_and_why_it_went(saga):
    traced = await saga.records.why(saga.id, "heron hotel")
    texts = [link.text for link in traced.links]
    assert (traced.on_trip, traced.approval) == (False, None)
    assert any(
        text.startswith("Lark Inn, which was refused: Lark Inn is sold out") for text in texts
    )
    assert "left out of version 2, since it goes against: avoiding Heron Hotel" in texts
    assert "by Crane Lodge" in texts


async def test_a_day_chooses_the_disrupted_stay_over_its_namesake(saga):
    standing = await saga.records.why(saga.id, "crane")
    assert (standing.item.day, [other.day for other in standing.namesakes]) == (2, [1])
    traced = await saga.records.why(saga.id, "crane", day=1)
    assert (traced.state, traced.approval.price) == ("cancelled", traced.item.price)
    assert roles(traced)[roles(traced).index("disrupted") :] == [
        *("disrupted", "dropped", "replaced", "approved", "dropped", "called", "answered")
    ]


async def test_every_item_is_found_by_its_id_and_its_reference(saga):
    for item in saga.seen[max(saga.seen)].items[::4]:
        id = str(item.reservation)
        for asked in (id, id[:27].upper(), id[-6:], item.reference, item.name.lower()):
            assert (await saga.records.why(saga.id, asked)).item.reservation == item.reservation


async def test_an_ambiguous_name_lists_the_candidates(saga):
    with pytest.raises(BadQuery, match=r"fits 2 items.*\n  day 1 transport: WH 1 .*\n  day 4"):
        await saga.records.why(saga.id, "wh")
    assert (await saga.records.why(saga.id, "wh", day=4)).item.name == "WH 2"
    assert (await saga.records.why(saga.id, "Flight", day=1)).item.name == "WH 1"


@pytest.mark.parametrize("asked", ["zebra", " ", "%", "----"])
async def test_what_the_trip_never_had_is_an_error(saga, asked):
    with pytest.raises(BadQuery, match="never had"):
        await saga.records.why(saga.id, asked)
