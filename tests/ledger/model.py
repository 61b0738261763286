"""What a trip should be after each event, worked out from what was sent alone."""

from collections import Counter
from dataclasses import dataclass

from wayhold.ledger import events
from wayhold.ledger.showing import as_trip
from wayhold.trips.offers import Kind
from wayhold.trips.request import Request

STANDS = ("confirming", "confirmed", "cancelling")


@dataclass
class Fallback:
    request: Request
    booked: bool
    checked: dict


class Model:
    """One trip. What the ledger fills into an event, such as what it releases, is never read."""

    def __init__(self, met):
        self.met = met
        self.request = self.fallback = self.proposal = self.approval = None
        self.phase, self.checked = "planning", {}
        self.items, self.states, self.fees, self.called_off = {}, {}, {}, set()
        self.has, self.inherited = set(), set()
        self.left, self.replaced = {}, {}
        """The exit fees of what a change is to leave out, and of what is no longer needed."""

    def cost(self, id):
        price, state = self.items[id].price.minor, self.states[id]
        if state in STANDS:
            fee = self.left.get(id) or self.replaced.get(id)
            return fee.minor if fee else price
        return self.fees[id].minor if state == "cancelled" else price * (id in self.has)

    def uptake(self):
        """The travellers sleep in the old rooms or the new ones."""
        new, old = Counter(), Counter()
        for id, item in self.items.items():
            for night in item.dates if item.offer.capacity else ():
                new[item.offer.draws_on, night] += item.units * (id in self.has)
                old[item.offer.draws_on, night] += item.units * (id in self.inherited)
        return new | old

    @property
    def undoing(self):
        unwanted = self.items.keys() - self.has - self.inherited
        return sum(self.states[id] in STANDS for id in unwanted)

    def follow(self, body):
        match body:
            case events.TripOpened():
                self.request = body.request
            case events.TripRevised():
                assert self.phase in ("held", "booked", "failed")
                self.proposal = (self.request, self.checked) if self.fallback else None
                self._next_version(stands=self.phase != "failed")
                self.request = body.request
            case events.TripReopened():
                self._next_version(stands=self.phase == "booked")
            case events.TripResumed():
                assert self.phase in ("planning", "failed")
                self.phase = "planning"
            case events.ItemsCarried():
                self.left = {id: fee for id, fee in body.left.items() if id in self.inherited}
                self.has = (self.has | self.inherited) - self.left.keys()
            case events.DayReserved(reservations=[made]):
                self.items[made.id], self.states[made.id] = made.item, "held"
                self.has.add(made.id)
                self._require_budget()
            case events.RolledBack():
                own = self.has - self.inherited - set(body.keep)
                self.has -= {id for id in own if self.states[id] not in STANDS}
            case events.TripHeld():
                self._hold(body)
            case events.TripApproved():
                assert self.phase == "held"
                self.phase, self.approval = "confirming", body
                assert self._is_approved()
            case events.ApprovalLapsed():
                self.phase, self.approval = "held", None
            case events.TripBooked():
                assert self.phase == "confirming"
                assert self._is_approved()
                assert {self.states[id] for id in self.has} <= {"confirmed"}
                self.met["a change that cancels a purchase"] += bool(self.left)
                self._take_over("booked")
            case events.ChangeDropped():
                self._drop(by_its_round=body.after is None)
            case events.TripFailed():
                assert not self.fallback
                self.phase, self.approval = "failed", None
                self.has = set() if body.undoes else self.has
            case events.HoldsExpired() | events.TripExpired():
                assert not self.fallback
                assert self.phase != "booked"
                self.phase, self.has = "failed" if self.phase == "failed" else "expired", set()
            case events.TripCancelled():
                wanted = self.has | self.inherited
                assert {id for id in wanted if self.states[id] in STANDS} <= set(body.shown)
                self.has = set()
                self._take_over("cancelled")
            case events.Step():
                self._step(body)

    def _next_version(self, stands):
        if stands and not self.fallback:
            self.fallback = Fallback(self.request, self.phase == "booked", self.checked)
            self.inherited = set(self.has)
        self.phase = "planning"

    def _hold(self, body):
        assert self.phase == "planning"
        assert set(body.reservations) == self.has
        assert not self.has & self.called_off
        for item in map(self.items.get, self.has):
            assert self.request.start <= item.date <= item.dates[-1] <= self.request.end
            assert item.units >= item.offer.units(self.request.travellers)
        self._require_budget()
        self.checked, self.proposal = {id: self.items[id].price for id in self.has}, None
        if self.fallback and not self.fallback.booked:
            self._take_over("held")
        elif self.approval and self._is_approved():
            self.phase = "confirming"
        elif (
            self.fallback and not self.left and all(self.states[i] == "confirmed" for i in self.has)
        ):
            self._take_over("booked")
        else:
            self.phase, self.approval = "held", None

    def _take_over(self, phase):
        self.replaced |= self.left
        self.phase, self.fallback, self.approval = phase, None, None
        self.left, self.inherited = {}, set()

    def _drop(self, by_its_round):
        proposal, self.proposal = self.proposal, None
        if proposal and by_its_round:
            self.phase, (self.request, self.checked) = "held", proposal
            return
        own = self.has - self.inherited
        self.met["a change dropped after a purchase"] += any(self.states[i] in STANDS for i in own)
        self.request, self.checked = self.fallback.request, self.fallback.checked
        self.has, self.left = self.inherited, {}
        self._take_over("booked" if self.fallback.booked else "held")

    def _step(self, body):
        id = body.reservation
        if isinstance(body, events.SupplierCalled) and body.call == "cancel":
            assert id not in self.has | self.inherited
        elif isinstance(body, events.SupplierCalled) and self.states[id] == "held":
            assert self.phase == "confirming"
            assert id in self.has - self.called_off
            assert self._is_approved()
            self._require_budget()
        self.states[id], self.fees[id] = body.state, body.progress.fee
        self.items[id] = body.item or self.items[id]
        (self.called_off.add if body.progress.disruption else self.called_off.discard)(id)
        if body.progress.loss:
            self.left.pop(id, None)
            self.has, self.inherited = self.has - {id}, self.inherited - {id}

    def _is_approved(self):
        def what(item):
            return item.offer.id, item.date, item.nights, item.units

        prices = {what(item): item.price for item in self.approval.items}
        fees = self.approval.exit_fees
        return (
            prices.keys() == {what(self.items[id]) for id in self.has}
            and all(
                self.states[id] == "confirmed"
                or self.items[id].price <= prices[what(self.items[id])]
                for id in self.has
            )
            and all(id in fees and fee <= fees[id] for id, fee in self.left.items())
        )

    def _require_budget(self):
        assert sum(map(self.cost, self.items)) <= self.request.budget.minor

    def judge(self, s, row):
        assert (s.phase, s.asked.request) == (self.phase, self.request)
        assert {r.id for r in s.wanted} == self.has
        assert {r.id for r in s.inherited} == self.inherited
        assert {r.id: r.exit_fee for r in s.left} == self.left
        for r in s.inherited + s.wanted:
            assert (r.item, r.state.replace("reserved", "held")) == (
                self.items[r.id],
                self.states[r.id],
            )
        assert not any(r.exit_fee for r in s.wanted)
        slots = [(night, r.item.slot) for r in s.wanted for night in r.item.dates]
        assert len(slots) == len(set(slots))

        sums = Counter()
        for id, item in self.items.items():
            sums[item.offer.kind if id in self.has else "fees"] += self.cost(id)
        assert {name: row[name] for name in (*Kind, "fees") if row[name]} == +sums
        assert row["undoing"] == self.undoing

        shown = as_trip(s)
        if shown.status in ("held", "confirming", "booked"):
            assert {item.reservation: item.price for item in shown.items} == self.checked
            assert not any(item.disrupted for item in shown.items)
        if shown.status in ("held", "confirming"):
            self._require_budget()
        # Only a booking waits for an approval to give up what is called off. No plan can.
        assert s.has_booking or not any(r.progress.disruption for r in s.own)
