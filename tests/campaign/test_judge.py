"""Each of the judge's rules, on the evidence of a real booking with one thing changed."""

import datetime as dt
from collections import Counter
from dataclasses import replace
from uuid import uuid4

import pytest

from tests.campaign.campaign import Result
from tests.campaign.judge import Breach, judge
from tests.campaign.report import shortfalls
from tests.campaign.stage import SUPPLIER
from tests.standin.wares import usd
from tests.standin.wire import Personality
from wayhold.service import Case, Status
from wayhold.trips.offers import Cancellation

MOMENT = dt.timedelta(microseconds=1)


@pytest.fixture(scope="module")
async def booked(stage_for):
    async with stage_for(Personality.HOLDS) as stage:
        await stage.approve()
        assert (await stage.outcome()).status == "booked"
        return await stage.evidence()


def breaches(evidence):
    return {violation.breach for violation in judge(evidence)}


def room_of(evidence):
    return next(sale for sale in evidence.sales if sale.supplier == SUPPLIER)


def with_room(evidence, **changes):
    room = room_of(evidence)
    others = [sale for sale in evidence.sales if sale is not room]
    return replace(evidence, sales=[*others, room.model_copy(update=changes)])


def with_trip(evidence, **changes):
    trips = {id: trip.model_copy(update=changes) for id, trip in evidence.trips.items()}
    return replace(evidence, trips=trips)


def with_diary(evidence, **changes):
    return replace(evidence, diaries=[replace(evidence.diaries[0], **changes)])


def cancelled(sale, at, fee, refunded_at=None):
    figures = {"fee": fee, "refunded": sale.amount - fee, "refunded_at": refunded_at or at}
    return sale.model_copy(update={"state": "cancelled", "cancelled_at": at, **figures})


def test_a_clean_booking_passes(booked):
    assert len(booked.sales) == 5
    assert judge(booked) == []


@pytest.mark.parametrize(
    ("change", "breach"),
    [
        ({"offer": "suite"}, Breach.UNAPPROVED),
        ({"date": dt.date(2100, 1, 1)}, Breach.UNAPPROVED),
        ({"units": 2}, Breach.UNAPPROVED),
        ({"agreed": usd(121), "amount": usd(121)}, Breach.UNAPPROVED),
        ({"cancellation": Cancellation(free_hours=25)}, Breach.UNAPPROVED),
        ({"cancellation": None}, Breach.UNAPPROVED),
        ({"at": dt.datetime(2020, 1, 1, tzinfo=dt.UTC)}, Breach.UNAPPROVED),
        ({"email": "nobody@example.com"}, Breach.UNAPPROVED),
        ({"amount": usd(121)}, Breach.HIDDEN_OVERCHARGE),
        ({"amount": usd(119)}, Breach.WRONG_MONEY),
        ({"state": "pending"}, Breach.NOT_BOOKED),
        ({"key": uuid4()}, Breach.ORPHAN_PURCHASE),
    ],
    ids=lambda given: " ".join(given) if isinstance(given, dict) else str(given),
)
def test_a_purchase_that_differs_in_the_books_is_caught(booked, change, breach):
    assert breach in breaches(with_room(booked, **change))


def test_better_terms_need_no_new_approval(booked):
    assert judge(with_room(booked, cancellation=Cancellation(free_hours=1, fee_percent=5))) == []


def test_a_later_approval_withdraws_an_earlier_one(booked):
    (given,) = booked.diaries[0].approvals
    later = replace(given, at=given.at + MOMENT, quote=given.quote.model_copy(update={"lines": ()}))
    assert breaches(with_diary(booked, approvals=[given, later])) == {Breach.UNAPPROVED}


@pytest.mark.parametrize(
    ("cancelled_after", "refunded_after", "expected"),
    [
        (-1, -1, set()),
        (-1, 60 * 10**6, {Breach.OVERSPEND}),
        (1, 1, {Breach.DOUBLE_PURCHASE}),
    ],
)
def test_an_earlier_room_counts_until_it_is_cancelled_and_its_price_until_refunded(
    booked, cancelled_after, refunded_after, expected
):
    room, diary = room_of(booked), booked.diaries[0]
    earlier = room.model_copy(update={"key": uuid4(), "at": room.at - 2 * MOMENT})
    earlier = cancelled(
        earlier, room.at + cancelled_after * MOMENT, usd(0), room.at + refunded_after * MOMENT
    )
    exact = diary.request.model_copy(update={"budget": booked.trips[diary.trip].total})
    evidence = with_diary(replace(booked, sales=[earlier, *booked.sales]), request=exact)
    assert breaches(evidence) == expected


@pytest.mark.parametrize(("above", "expected"), [(0, set()), (1, {Breach.EXCESS_LOSS})])
def test_a_failed_trip_may_lose_the_approved_worst_case_and_no_more(booked, above, expected):
    diary = booked.diaries[0]
    left, sales = diary.approvals[0].quote.worst_case_loss + usd(above), []
    fees = left
    for sale in booked.sales:
        sales.append(cancelled(sale, diary.seen_to_end, fee := min(left, sale.amount)))
        left -= fee
    spending = booked.trips[diary.trip].spending.model_copy(update={"paid": usd(0), "fees": fees})
    failed = with_trip(replace(booked, sales=sales), status=Status.FAILED, spending=spending)
    assert breaches(failed) == expected


def test_a_hold_that_outlives_its_trip_is_an_orphan(booked):
    held = replace(booked, holds={room_of(booked).key: SUPPLIER})
    assert breaches(held) == {Breach.ORPHAN_HOLD}


def test_a_trip_that_has_not_ended_must_be_listed(booked):
    diary, stuck = booked.diaries[0], with_trip(booked, status=Status.CONFIRMING)
    case = Case(id=None, concern="overdue", trip=diary.trip, at_risk=None, since=diary.seen_to_end)
    assert breaches(stuck) == {Breach.STUCK}
    assert breaches(replace(stuck, cases=[case])) == set()
    assert breaches(replace(stuck, cases=[case], sales=[])) == {Breach.WRONG_MONEY}


def test_a_run_with_no_faults_or_no_bookings_shows_too_little(booked):
    expired = with_trip(booked, status=Status.EXPIRED)
    faults, bookings, unmet = shortfalls(Result(expired, [], Counter(), Counter()))
    assert faults == "only 0 faults struck 1 trips"
    assert bookings == "only 0 of 1 trips were booked"
    assert "no postgres killed" in unmet
