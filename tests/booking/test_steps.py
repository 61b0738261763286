"""One reservation against a model supplier whose requests and replies arrive in any order."""

import datetime as dt
import random
from uuid import uuid4

import pytest

from tests.booking.scene import KITES, LARK
from tests.ledger.desk import item, usd
from wayhold.trips import steps
from wayhold.trips.booking import Booking, Call, Found, Promises
from wayhold.trips.reservations import BOUGHT, Reservation, State
from wayhold.trips.steps import Silence
from wayhold.trips.trouble import Moment

NOW = dt.datetime(2030, 1, 1, tzinfo=dt.UTC)
AT = Moment(NOW, dt.timedelta(minutes=15), dt.timedelta(minutes=15), True, NOW + dt.timedelta(30))
PRICE = usd(100)


class Model:
    def __init__(self, key, promises, rng):
        self.key, self.promises, self.rng = key, promises, rng
        self.found, self.purchases = Found.HELD if promises.holds else Found.ABSENT, 0

    def take(self, call):
        open = self.found in (Found.HELD, Found.ABSENT)
        if self.found == Found.PENDING and self.rng.random() < 0.4:
            self.found = self.rng.choice([Found.CONFIRMED, Found.CLOSED])
        elif call == Call.CONFIRM and (open or not self.promises.deduplicates):
            if self.rng.random() < 0.3:
                return Booking(key=self.key, found=Found.REFUSED)
            self.found = self.rng.choice([Found.CONFIRMED, Found.PENDING])
            self.purchases += 1
        elif call == Call.RELEASE and open and self.promises.deduplicates:
            self.found = Found.CLOSED
        return Booking(key=self.key, found=self.found, price=PRICE)


def may_call(r, call):
    """As the database has it."""
    if call == Call.CONFIRM:
        resend = r.state == State.CONFIRMING and r.progress.promises.deduplicates
        return not r.progress.loss and (r.state == State.HELD or resend)
    return call == Call.LOOK_UP or r.state == State.CONFIRMING


@pytest.mark.parametrize("holds", [False, True])
@pytest.mark.parametrize("deduplicates", [False, True])
def test_no_order_of_events_frees_money_that_is_or_may_yet_be_spent(holds, deduplicates):
    promises, ends = Promises(holds=holds, deduplicates=deduplicates), set()
    for seed in range(400):
        rng = random.Random(seed)
        r = Reservation(id=uuid4(), item=item(LARK)).moved(State.HELD, promises=promises)
        model, requests, replies, step = Model(r.id, promises, rng), [], [], 0
        for _ in range(25):
            roll, call = rng.random(), rng.choice([Call.CONFIRM, Call.LOOK_UP, Call.RELEASE])
            if roll < 0.35 and may_call(r, call):
                if call in steps.INTENTS:
                    r, step = steps.intend(r, call, promises, NOW), step + 1
                fate = rng.choice([None, None, Silence.NO_REPLY, Silence.NOT_SENT])
                if fate:
                    replies.append((call, step, fate))
                if fate != Silence.NOT_SENT:
                    requests.append((call, step, fate is None))
            elif roll < 0.65 and requests:
                call, asked, heard = requests.pop(rng.randrange(len(requests)))
                replies += [(call, asked, model.take(call))][:heard]
            elif replies:
                call, asked, said = replies.pop(rng.randrange(len(replies)))
                r, step = steps.answer(r, call, said, AT, late=asked != step), step + 1

            assert model.purchases <= 1, seed
            can_buy = not deduplicates or model.found in (Found.HELD, Found.ABSENT)
            in_flight = can_buy and any(call == Call.CONFIRM for call, *_ in requests)
            if in_flight or model.found in (Found.PENDING, Found.CONFIRMED):
                assert r.state in BOUGHT, seed
                assert not r.progress.loss, seed
            assert r.state != State.CONFIRMED or model.found == Found.CONFIRMED, seed
        ends.add(r.state)
    assert {State.CONFIRMING, State.CONFIRMED, State.REJECTED} <= ends


def test_a_fee_that_rises_does_not_write_off_a_refund():
    r = Reservation(id=uuid4(), item=item(LARK), state=State.CANCELLING, wanted=False)
    for fee in (25, 100):
        figures = {"price": PRICE, "fee": usd(fee), "refunded": usd(0)}
        said = Booking(key=r.id, found=Found.CANCELLED, **figures)
        r = steps.answer(r, Call.LOOK_UP, said, AT, late=False)
    assert r.owed == usd(75)


@pytest.mark.parametrize(("offer", "given_up"), [(LARK, True), (KITES, False)])
def test_only_what_is_not_refundable_is_given_up_when_the_supplier_wont_cancel(offer, given_up):
    r = Reservation(id=uuid4(), item=item(offer), state=State.CONFIRMED, wanted=False)
    for _ in range(3):
        r = steps.intend(r, Call.CANCEL, r.progress.promises, NOW)
        r = steps.answer(r, Call.CANCEL, Booking(key=r.id, found=Found.REFUSED), AT, late=False)
    assert (r.state, r.is_to_be_cancelled) == (State.CONFIRMED, not given_up)


def test_a_code_and_a_higher_charge_are_recorded_after_the_purchase():
    r = Reservation(id=uuid4(), item=item(LARK), state=State.CONFIRMED)
    r = r.moved(sent=True)
    for price, concern in ((100, None), (130, "overcharged")):
        said = Booking(key=r.id, found=Found.CONFIRMED, price=usd(price), code="DOOR-7")
        r = steps.answer(r, Call.LOOK_UP, said, AT, late=True)
        assert (r.item.price, r.progress.code, r.progress.concern) == (
            usd(price),
            "DOOR-7",
            concern,
        )
