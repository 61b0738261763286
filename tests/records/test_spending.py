import csv
import datetime as dt
import io
import random
from collections import Counter
from decimal import Decimal
from uuid import uuid4

import pytest

from tests.ledger.desk import Shop, item, usd
from tests.ledger.till import AT, CAREFUL, NOW, Till
from wayhold.interfaces import spreadsheet
from wayhold.ledger.showing import as_trip
from wayhold.service import BadQuery, BadRuling, Money, Ruling, UnknownTrip
from wayhold.trips import attention, steps
from wayhold.trips.booking import Booking, Call, Found


async def movements(town, trip=None, **period):
    return [each async for each in town.client.records.spending(trip, **period)]


async def something_happens(till, rng):
    """Any answer at any time, late or repeated, or a ruling."""
    r = rng.choice((await till.standing()).everything)
    if r.progress.concern and rng.random() < 0.6:
        finding = rng.choice(attention.FINDINGS[r.progress.concern])
        amount = usd(rng.randint(0, 15)) if finding in ("bought", "cancelled") else None
        ruling = Ruling(finding=finding, reason="asked", amount=amount)
        try:
            return await till.desk.resolve(r, attention.rule(r, ruling, NOW), ruling)
        except BadRuling:
            return None
    if rng.random() < 0.25:
        return await till.intend(rng.choice([Call.CONFIRM, Call.CANCEL]), CAREFUL, r)
    price, currency = rng.choice([8, 10, 10, 10, 13]), rng.choice(["USD"] * 9 + ["EUR"])
    figures = {"price": price, "fee": rng.choice([0, 3, price]), "refunded": rng.choice([0, 4, 8])}
    found = rng.choice([Found.CONFIRMED] * 3 + [Found.CANCELLED] * 2 + [Found.PENDING])
    said = Booking(key=r.id, found=found, **{k: Money.of(v, currency) for k, v in figures.items()})
    call, late = rng.choice([Call.CONFIRM, Call.LOOK_UP, Call.CANCEL]), rng.random() < 0.3
    then = steps.answer(r, call, said, AT, late=late)
    return await till.desk.answer(r, then, call, said, uuid4(), late=late)


async def test_whatever_happens_the_rows_add_up_to_the_trips_spending(town):
    shop, kinds, all_rows = Shop(town.pool), set(), []
    for seed in range(20):
        rng = random.Random(seed)
        till = await Till.holding(shop, item(await shop.meal(10)), item(await shop.stay(10)))
        await till.approve()
        for _ in range(10):
            await something_happens(till, rng)
            standing, rows = await till.standing(), await movements(town, till.trip.id)
            spent, sums = as_trip(standing).spending, Counter()
            for row in rows:
                sums[row.kind] += row.amount
            out = standing.sum(r.item.price for r in standing.everything if r.state == "cancelling")
            assert sums["fee"] == spent.fees.amount, seed
            assert sums.total() == (spent.paid + spent.fees + spent.owed + out).amount, seed
            assert all(row.amount for row in rows), seed
        kinds |= set(sums)
        all_rows += rows
    assert kinds == {"purchase", "overcharge", "fee", "offset", "refund"}
    assert await movements(town) == all_rows


async def test_a_fee_is_set_off_and_a_refund_counts_once_it_has_come(town):
    shop = Shop(town.pool)
    till = await Till.holding(shop, item(await shop.stay(40)))
    await till.approve()
    await till.intend(Call.CONFIRM)
    for _ in range(2):
        await till.hear(Call.CONFIRM, Found.CONFIRMED, price=usd(40), reference="00123")
    for refunded in (0, 30, 30):
        figures = {"price": usd(40), "fee": usd(10), "refunded": usd(refunded)}
        await till.hear(Call.LOOK_UP, Found.CANCELLED, **figures)
    rows = await movements(town)
    assert [(row.kind, row.amount) for row in rows] == [
        *(("purchase", 40), ("fee", 10), ("offset", -10), ("refund", -30))
    ]
    assert {(row.reference, row.approver, row.currency) for row in rows} == {
        ("00123", "test", "USD")
    }
    assert await movements(town, since=rows[-1].time) == rows[-1:]
    assert await movements(town, until=rows[0].time) == rows[:1]
    assert await movements(town, until=rows[0].time.date()) != []
    assert await movements(town, since=NOW.date() + dt.timedelta(2)) == []


async def test_a_bad_period_or_trip_is_an_error(town):
    with pytest.raises(BadQuery, match="before it starts"):
        await movements(town, since="2027-05-04", until="2027-05-03")
    with pytest.raises(BadQuery, match="give a time"):
        await movements(town, since="2027")
    with pytest.raises(UnknownTrip):
        await movements(town, "none")


def through_csv(value):
    ((cell,),) = csv.reader(io.StringIO(spreadsheet.row([value]), newline=""))
    return cell


@pytest.mark.parametrize(
    "text",
    [
        *("=1+1", "+A1", "-A1", "@SUM(A1)", "\tx", "\rx", "  =A1", "＝A1", "#N/A", "'quoted"),
        *("00123", "1E5", "12345678e9", "1,000", "$5", "(5)", "50%", "1234567890123456789"),
        *("1/2", "2027-05-03", "MAR1", "5 May", "12:30", "5 PM", "TRUE", "false"),
    ],
)
def test_text_that_a_spreadsheet_would_misread_is_guarded(text):
    assert through_csv(text) == f"'{text}"


@pytest.mark.parametrize(
    "text",
    ['Joe\'s "Café", 東京', "two\nlines", "WH 1", "3fa85f64", "May Inn", "7-Eleven", "Marina 2"],
)
def test_other_text_is_left_as_it_is(text):
    assert through_csv(text) == text


def test_no_formula_starts_after_another_locales_separator():
    assert through_csv("Inn;=1+1") == "Inn;'=1+1"


def test_amounts_stay_numbers():
    assert spreadsheet.row([Decimal("-12.50"), Decimal("1E+3"), 7, None]) == "-12.50,1000,7,\r\n"
