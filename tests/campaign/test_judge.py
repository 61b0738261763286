"""Each of the judge's rules, on the evidence of a real booking or change with one thing changed."""

import datetime as dt
from collections import Counter
from dataclasses import replace
from uuid import uuid4

import pytest

from tests.campaign.breaches import Breach
from tests.campaign.campaign import Result
from tests.campaign.diary import Cancelling
from tests.campaign.judge import judge
from tests.campaign.report import shortfalls
from tests.campaign.stage import ROOM, SUITE, SUPPLIER
from tests.standin.wares import usd
from tests.standin.wire import Personality
from wayhold.service import CancelQuote, Case, Flaw, Status
from wayhold.trips.offers import Cancellation

MOMENT = dt.timedelta(microseconds=1)


@pytest.fixture(scope="module")
async def evidence_of(stage_for):
    async with stage_for(Personality.HOLDS) as stage:
        await stage.approve()
        trip = await stage.outcome()
        assert trip.status == "booked"
        first = await stage.evidence()
        await stage.change_hotel(budget=trip.total - ROOM.price + SUITE.price)
        assert (await stage.outcome()).version == 2
        return {"booked": first, "changed": await stage.evidence()}


@pytest.fixture
def booked(evidence_of):
    return evidence_of["booked"]


@pytest.fixture
def changed(evidence_of):
    """The suite has replaced the room, which was free to cancel, and no budget is left."""
    return evidence_of["changed"]


def breaches(evidence):
    return {violation.breach for violation in judge(evidence)}


def room_of(evidence, offer=ROOM):
    return next(sale for sale in evidence.sales if sale.offer == offer.id)


def with_room(evidence, which=ROOM, /, **changes):
    room = room_of(evidence, which)
    others = [sale for sale in evidence.sales if sale is not room]
    return replace(evidence, sales=[*others, room.model_copy(update=changes)])


def with_last_quote(evidence, **changes):
    *earlier, last = evidence.diaries[0].approvals
    last = replace(last, quote=last.quote.model_copy(update=changes))
    return with_diary(evidence, approvals=[*earlier, last])


def with_cancelling(evidence, fees, spares=None):
    """Asked for a moment after the first purchase."""
    figures = {"lines": (), "fees": fees, "refund": usd(0), "begun": ()}
    quote = CancelQuote(trip=evidence.diaries[0].trip, **figures, spares=spares)
    return with_diary(evidence, cancellings=[Cancelling(room_of(evidence).at + MOMENT, quote)])


def with_trip(evidence, **changes):
    trips = {id: trip.model_copy(update=changes) for id, trip in evidence.trips.items()}
    return replace(evidence, trips=trips)


def with_diary(evidence, **changes):
    return replace(evidence, diaries=[replace(evidence.diaries[0], **changes)])


def cancelled(sale, at, fee, refunded_at=None):
    figures = {"fee": fee, "refunded": sale.amount - fee, "refunded_at": refunded_at or at}
    figures["given_up_at"] = at
    return sale.model_copy(update={"state": "cancelled", "cancelled_at": at, **figures})


def test_a_clean_booking_passes(booked):
    assert len(booked.sales) == 5
    assert judge(booked) == []


@pytest.mark.parametrize(
    ("change", "breach"),
    [
        ({"offer": "cellar"}, Breach.UNAPPROVED),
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
        (-1, 60 * 10**6, {Breach.OVERSPEND, Breach.ABOVE_PEAK}),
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
    approvals = [replace(each, budget=exact.budget) for each in diary.approvals]
    evidence = with_trip(replace(booked, sales=[earlier, *booked.sales]), request=exact)
    evidence = with_diary(evidence, request=exact, approvals=approvals)
    assert breaches(evidence) == expected


@pytest.mark.parametrize(("above", "expected"), [(0, set()), (1, {Breach.EXCESS_LOSS})])
def test_a_failed_trip_may_lose_the_approved_worst_case_and_no_more(booked, above, expected):
    diary = booked.diaries[0]
    left, sales = diary.approvals[0].quote.worst_case_loss + usd(above), []
    fees = left
    for sale in booked.sales:
        sales.append(cancelled(sale, diary.outcomes[0], fee := min(left, sale.amount)))
        left -= fee
    spending = booked.trips[diary.trip].spending.model_copy(update={"paid": usd(0), "fees": fees})
    failed = with_trip(replace(booked, sales=sales), status=Status.FAILED, spending=spending)
    assert breaches(with_diary(failed, booked=set())) == expected


def test_an_approval_is_spent_once_its_outcome_has_been_seen(booked):
    seen = booked.diaries[0].approvals[0].at + MOMENT
    assert breaches(with_diary(booked, outcomes=[seen])) == {Breach.UNAPPROVED}


def test_a_clean_change_passes_though_it_had_two_rooms_and_more_than_its_budget_out(changed):
    room, suite, change = room_of(changed), room_of(changed, SUITE), changed.diaries[0].approvals[1]
    assert suite.at < room.cancelled_at
    assert change.budget < change.quote.peak_outlay
    assert judge(changed) == []


def test_a_change_needs_an_approval_of_its_own(changed):
    unapproved = with_diary(changed, approvals=changed.diaries[0].approvals[:1])
    assert breaches(unapproved) >= {Breach.UNAPPROVED, Breach.UNASKED_CANCELLATION}


def test_a_change_may_replace_and_cancel_only_what_its_quote_leaves_out(changed):
    assert breaches(with_last_quote(changed, exits=())) == {
        Breach.DOUBLE_PURCHASE,
        Breach.OVERSPEND,
        Breach.UNASKED_CANCELLATION,
    }


@pytest.mark.parametrize(
    ("spares", "expected"), [(None, set()), (1, {Breach.UNASKED_CANCELLATION})]
)
def test_withdrawing_a_change_is_no_leave_even_to_try_to_cancel_a_booking(booked, spares, expected):
    tried = with_room(booked, given_up_at=booked.diaries[0].outcomes[0])
    assert breaches(with_cancelling(tried, usd(0), spares)) == expected


@pytest.mark.parametrize("pending_for", [None, MOMENT])
def test_the_old_room_stays_until_the_new_one_is_confirmed(changed, pending_for):
    confirmed = pending_for and room_of(changed).given_up_at + pending_for
    assert breaches(with_room(changed, SUITE, confirmed_at=confirmed)) == {
        Breach.EARLY_CANCELLATION
    }


def test_a_change_may_not_have_a_cent_more_out_than_its_approved_peak(changed):
    peak = changed.diaries[0].approvals[1].quote.peak_outlay
    assert breaches(with_last_quote(changed, peak_outlay=peak - usd("0.01"))) == {Breach.ABOVE_PEAK}


def test_a_fee_for_the_old_room_counts_against_the_approval_and_the_budget(changed):
    spending = changed.trips[changed.diaries[0].trip].spending.model_copy(update={"fees": usd(1)})
    charged = with_room(changed, fee=usd(1), refunded=ROOM.price - usd(1))
    charged = with_trip(charged, spending=spending)
    assert breaches(charged) == {Breach.EXCESS_LOSS, Breach.FINAL_SPEND}
    assert breaches(with_last_quote(charged, exit_fees=usd(1))) == {Breach.FINAL_SPEND}


def test_a_budget_counts_only_if_the_travellers_stated_it(changed):
    assert Breach.FINAL_SPEND in breaches(with_diary(changed, later_budgets=[]))


@pytest.mark.parametrize(("accepted", "expected"), [(15, set()), (14, {Breach.EXCESS_LOSS})])
def test_a_withdrawn_change_may_lose_the_fees_that_were_accepted(
    booked, changed, accepted, expected
):
    diary, suite = changed.diaries[0], room_of(changed, SUITE)
    in_vain = cancelled(suite, suite.at + MOMENT, usd(15))
    spending = booked.trips[diary.trip].spending.model_copy(update={"fees": usd(15)})
    withdrawn = with_trip(replace(booked, sales=[*booked.sales, in_vain]), spending=spending)
    withdrawn = replace(withdrawn, diaries=[replace(diary, booked=booked.diaries[0].booked)])
    assert breaches(with_cancelling(withdrawn, usd(accepted), spares=1)) == expected


def test_a_booked_trip_may_not_go_on_with_what_is_called_off(booked):
    closed = {(ROOM.name, room_of(booked).date)}
    assert breaches(replace(booked, closed=closed)) == {Breach.MISSED_DISRUPTION}


def test_a_booking_with_no_repair_must_be_listed_and_is_judged_as_a_booking(booked):
    diary, spoilt = booked.diaries[0], with_trip(booked, status=Status.NEEDS_ATTENTION)
    case = Case(id=None, concern="unrepaired", trip=diary.trip, since=diary.outcomes[0])
    assert breaches(spoilt) == {Breach.STUCK}
    assert breaches(replace(spoilt, cases=[case])) == set()
    assert Breach.NOT_BOOKED in breaches(with_room(replace(spoilt, cases=[case]), state="pending"))


def test_a_failed_trip_may_not_keep_its_purchases_for_good(booked):
    failed = with_trip(booked, status=Status.FAILED)
    assert breaches(failed) == {Breach.ORPHAN_PURCHASE}
    assert breaches(with_trip(failed, deadline=booked.diaries[0].outcomes[0])) == {Breach.STUCK}


def test_a_flaw_that_the_audit_finds_fails_the_run(changed):
    assert changed.audit.events > 20
    audit = changed.audit.model_copy(update={"flaws": (Flaw(why="a hash differs"),)})
    assert breaches(replace(changed, audit=audit)) == {Breach.AUDIT}


def test_a_hold_that_outlives_its_trip_is_an_orphan(booked):
    held = replace(booked, holds={room_of(booked).key: SUPPLIER})
    assert breaches(held) == {Breach.ORPHAN_HOLD}


def test_a_trip_that_has_not_ended_must_be_listed(booked):
    diary, stuck = booked.diaries[0], with_trip(booked, status=Status.CONFIRMING)
    case = Case(id=None, concern="overdue", trip=diary.trip, at_risk=None, since=diary.outcomes[0])
    assert breaches(stuck) == {Breach.STUCK}
    assert breaches(replace(stuck, cases=[case])) == set()
    assert breaches(replace(stuck, cases=[case], sales=[])) == {Breach.WRONG_MONEY}


def test_a_run_with_no_faults_or_no_bookings_shows_too_little(booked):
    expired = with_trip(booked, status=Status.EXPIRED)
    faults, bookings, unmet = shortfalls(Result(expired, [], Counter(), Counter()))
    assert faults == "only 0 faults struck 1 trips"
    assert bookings == "only 0 of 1 trips were booked"
    assert "no postgres killed" in unmet
