"""Random commands for one trip, from its planner, travellers, suppliers and operator.

About half are what the trip needs next, so that it gets far. The others come at any time, and some
rest on what the trip was a while ago.
"""

import datetime as dt
from uuid import uuid4

from tests.ledger.desk import START, item, numbers, usd
from tests.ledger.till import AT, CAREFUL, NOW
from wayhold.ledger import agenda, events, quoting
from wayhold.ledger.disruptions import Disruptions
from wayhold.ledger.words import Words
from wayhold.trips import attention, steps
from wayhold.trips.bargain import Goals
from wayhold.trips.booking import Booking, Call, Found
from wayhold.trips.disruptions import Subject
from wayhold.trips.places import City
from wayhold.trips.reservations import BOUGHT, DECISIONS, PAID
from wayhold.trips.travellers import Party

CITIES = [City(name=name, timezone="UTC") for name in ("Denver", "Austin")]
GOALS = Goals(days=(), rerun=(), undo=(), proven=True, cities=CITIES, declares_full_days=False)
ACCEPTED = attention.Ruling(finding="accepted", reason="test")


class Whims:
    def __init__(self, trip, offers, dice, watch):
        """`watch` is awaited after every command, and gives the trip as it then stands."""
        self._trip, self._offers, self._dice, self._watch = trip, offers, dice, watch
        self._desk = trip.shop.ledger.desk(trip.id, "test")
        self._disruptions = Disruptions(trip.shop.pool)
        self._seen = []

    @property
    def now(self):
        return self._seen[-1]

    async def begin(self):
        await self._send(self._trip.round.set_goals(GOALS))

    async def act(self):
        dice = self._dice
        half_bought = any(r.state in BOUGHT for r in self.now.own)
        needed = {
            "planning": [self.plan] * 8 + [self.give_up, self.upset],
            "held": [self.approve] * 5 + [self.revise] * (6 if half_bought else 1) + [self.disrupt],
            "confirming": [self.tend] * 8 + [self.upset, self.withdraw, self.lapse],
            "booked": [self.revise] * 4 + [self.tend, self.disrupt],
            "failed": [self.resume, self.resume, self.revise, self.expire],
        }.get(self.now.phase, [self.revise, self.tend])
        if dice.random() < 0.65:
            return await dice.choice(needed)(self.now)
        anything = [
            *(self.start, self.carry, self.reserve, self.roll_back, self.hold, self.give_up),
            *(self.revise, self.approve, self.withdraw, self.resume, self.expire, self.presume),
            *(self.tend, self.call, self.call, self.lose, self.disrupt, self.lift, self.lapse),
        ]
        whim = self.cancel if dice.random() < 0.015 else dice.choice(anything)
        return await whim(dice.choice(self._seen[-12:]) if dice.random() < 0.3 else self.now)

    async def wind_up(self):
        await self.cancel(self.now)
        for _ in range(10):
            await self.tend(self.now)

    async def plan(self, _):
        """A round, which may break off anywhere."""
        end = self.give_up if self._dice.random() < 0.15 else self.hold
        for step in (self.start, self.roll_back, self.carry, self.reserve, self.reserve, end):
            if self._dice.random() < 0.04:
                return
            await step(self.now)

    async def start(self, s):
        await self._send(self._round(s, 1).start())

    async def roll_back(self, s):
        keep = [r.id for r in s.own if self._keeps(s, r)]
        if len(keep) < len(s.own):
            await self._send(self._round(s).rollback(range(-2, 6), str(next(numbers)), keep=keep))

    async def carry(self, s):
        if s.fallback:
            # The planner gives up only a booked version's purchases, and what is called off.
            free = (
                r
                for r in s.inherited
                if s.has_booking or r.progress.disruption or r.state not in BOUGHT
            )
            left = [r for r in free if not self._keeps(s, r)]
            fees = {r.id: s.fee(r, s.now) if r.state in BOUGHT else None for r in left}
            await self._send(self._round(s).carry(fees))

    async def reserve(self, s):
        request, dice = s.asked.request, self._dice
        day, offer = dice.randint(1, 2), dice.choice(self._offers)
        if s.left and dice.random() < 0.5:
            old = dice.choice(s.left).item
            day = min(max(request.day_of(old.date), 1), 2)
            offer = dice.choice([o for o in self._offers if o.draws_on == old.offer.draws_on])
        nights = dice.randint(1, 3 - day) if offer.kind == "stay" else 1
        later = (request.start - START).days
        one = item(offer, day + later, nights=nights, travellers=request.travellers)
        await self._send(self._round(s).reserve(day, [one], attempt=next(numbers)))

    async def hold(self, s):
        total = s.sum(r.item.price for r in s.wanted)
        held = events.TripHeld(reservations=[r.id for r in s.wanted], total=total, proven=True)
        await self._send(self._round(s).settle(held))

    async def give_up(self, s):
        ending = events.TripFailed(reason="test", undoes=self._dice.random() < 0.2)
        if bool(s.fallback) == (self._dice.random() < 0.9):
            ending = events.ChangeDropped(outcome="failed")
        await self._send(self._round(s, 1).start())
        await self._send(self._round(s, 1).settle(ending))

    async def revise(self, s):
        dice, start = self._dice, START + dt.timedelta(self._dice.randint(0, 1))
        change = dice.choice(
            [
                {"budget": usd(dice.choice((60, 150, 250, 400, 600)))},
                {"budget": s.sum(r.item.price for r in s.wanted) + usd(dice.randint(0, 40))},
                {"travellers": dice.randint(1, 3), "budget": usd(500)},
                {"start": start, "end": start + dt.timedelta(2)},
            ]
        )
        request = s.asked.request.model_copy(update=change)
        await self._send(self._desk.revise(s, request, Words(asked=""), f"turn-{next(numbers)}"))

    async def approve(self, s):
        await self._send(self._desk.approve(s, quoting.quote(s), Party(), accepts_unmet=False))

    async def withdraw(self, s):
        await self._send(self._desk.turn(events.ChangeDropped(after=s.seq, outcome="withdrawn")))

    async def resume(self, s):
        move = events.TripReopened if s.phase == "booked" else events.TripResumed
        await self._send(self._desk.turn(move(after=s.seq)))

    async def expire(self, s):
        move = events.HoldsExpired if s.phase == "failed" else events.TripExpired
        if s.phase == "failed" or s.fallback or self._dice.random() < 0.2:
            await self._send(self._desk.turn(move(after=s.seq)))

    async def presume(self, s):
        booked = events.TripBooked(after=s.seq, total=s.sum(r.item.price for r in s.wanted))
        move = self._dice.choice((booked, booked, events.TripReopened(after=s.seq)))
        await self._send(self._desk.turn(move))

    async def lapse(self, s):
        lapsed = events.ApprovalLapsed(after=s.seq, worst_case_loss=usd(1))
        await self._send(self._desk.turn(lapsed))

    async def upset(self, s):
        """A purchase is called off, and the change is dropped before that has been dealt with."""
        bought = [r for r in s.everything if r.wanted and r.state == "confirmed"]
        await self.disrupt(s, [r for r in bought if r in s.own] or bought)
        await self.withdraw(self.now)

    async def cancel(self, s):
        await self._send(self._desk.cancel(quoting.cancel_quote(s)))

    async def disrupt(self, s, among=()):
        if has := among or [r for r in s.everything if r.wanted]:
            one = self._dice.choice(has).item
            report = self._disruptions.report(Subject.of(one.offer), one.date, one.date, "x", "x")
            await self._send(report)
            await self.tend(self.now)
            if self._dice.random() < 0.5:
                await self.lift(s)

    async def lift(self, _):
        for disruption in await self._disruptions.in_force(START):
            await self._send(self._disruptions.lift(disruption.id, "x", "x"))

    async def tend(self, _):
        """Does what is due. A worker would be stuck if the ledger refused that."""
        s = await self._send(None)
        for r in s.everything:
            if r.progress.concern in DECISIONS:
                return await self._send(
                    self._desk.resolve(r, attention.rule(r, ACCEPTED, NOW), ACCEPTED)
                )
        if not (entry := agenda.next_up(s)) or entry.due > s.now:
            return None
        match entry.task:
            case agenda.News() as news:
                await self._send(self._desk.tell(news))
            case agenda.Errand(reservation=r, call=call):
                await self._call(r, call)
            case turn:
                await self._send(self._desk.turn(turn))
        assert self.now.seq > s.seq, f"the ledger refuses what is due: {entry.task}"
        return None

    async def call(self, s):
        """Out of turn, as a worker that was paused might."""
        if s.everything:
            r = self._dice.choice(s.everything)
            await self._call(r, Call.CANCEL if r.state in PAID else Call.CONFIRM)

    async def lose(self, s):
        """A hold lapses or gets dearer, or the supplier cancels a purchase."""
        if has := [r for r in s.everything if r.wanted and r.state in ("held", "confirmed")]:
            r = self._dice.choice(has)
            price, terms = r.item.price, r.item.offer.cancellation
            said = Booking(key=r.id, found=Found.CLOSED)
            if r.state == "confirmed":
                said = _cancelled(r, usd(0))
            elif self._dice.random() < 0.5:
                said = Booking(key=r.id, found=Found.HELD, price=price * 2, cancellation=terms)
            await self._hear(r, Call.EXTEND, said)

    async def _call(self, r, call):
        if call in steps.INTENTS:
            intent = steps.intend(r, call, CAREFUL, NOW)
            receipt = await self._desk.intend(r, intent, call, uuid4())
            await self._send(None)
            # Without an answer, the outcome stays in doubt until the trip is next tended.
            if not receipt or self._dice.random() < 0.15:
                return
            r = receipt.reservation
        said = Booking(key=r.id, found=Found.CONFIRMED, price=r.item.price)
        if call == Call.CANCEL:
            said = _cancelled(r, self.now.fee(r, self.now.now))
        elif call == Call.CONFIRM and self._dice.random() < 0.12:
            said = Booking(key=r.id, found=Found.REFUSED)
        await self._hear(r, call, said)

    async def _hear(self, r, call, said):
        then = steps.answer(r, call, said, AT, late=False)
        await self._send(self._desk.answer(r, then, call, said, uuid4(), late=False))

    def _keeps(self, s, r):
        request, one = s.asked.request, r.item
        fits = request.start <= one.date and one.dates[-1] < request.end
        fits = fits and one.units == one.offer.units(request.travellers)
        return self._dice.random() < (0.65 if fits and not r.progress.disruption else 0.03)

    def _round(self, s, later=0):
        return self._trip.shop.ledger.round(s.id, s.round + later, "test")

    async def _send(self, command):
        if command:
            await command
        self._seen.append(await self._watch())
        return self.now


def _cancelled(r, fee):
    price = r.item.price
    return Booking(key=r.id, found=Found.CANCELLED, price=price, fee=fee, refunded=price - fee)
