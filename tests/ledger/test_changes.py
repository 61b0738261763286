from tests.ledger.desk import item, usd
from tests.ledger.till import CAREFUL, Till
from wayhold.ledger import agenda, events
from wayhold.ledger.disruptions import Disruptions
from wayhold.ledger.words import Words
from wayhold.trips.booking import Call, Found
from wayhold.trips.disruptions import Subject


async def test_dropping_a_change_takes_no_room_that_a_rival_has_since_reserved(shop):
    closed, other = [item(await shop.stay(10, capacity=2, allotment="two")) for _ in range(2)]
    till = await Till.holding(shop, closed, item(await shop.meal(5)))
    await till.approve()
    bought = next(r for r in (await till.standing()).wanted if r.item == closed)
    await till.intend(Call.CONFIRM, CAREFUL, bought)
    await till.hear(Call.CONFIRM, Found.CONFIRMED, bought.id, price=closed.price)
    await Disruptions(shop.pool).report(
        Subject.of(closed.offer), closed.date, closed.date, "x", "x"
    )
    await till.desk.tell(next(agenda.news(await till.standing())))

    await till.trip.next_round()
    (room,) = (await till.trip.reserve(other)).reservations
    ids = [r.id for r in (await till.standing()).wanted]
    await till.trip.round.settle(events.TripHeld(reservations=ids, total=usd(15), proven=True))
    held = await till.standing()
    await till.desk.revise(held, held.asked.request, Words(asked=""), "turn")
    await till.trip.next_round()
    await till.trip.round.carry({room.id: None})
    await (await shop.open()).reserve(other)

    dropped = events.ChangeDropped(after=(await till.standing()).seq, outcome="withdrawn")
    assert await till.desk.turn(dropped) is None
    taken = "SELECT taken FROM wayhold.capacity WHERE allotment = 'two'"
    assert await shop.pool.fetchval(taken) == 2
