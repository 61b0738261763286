"""The exhaustive search, for a trip that already has some items."""

from fractions import Fraction
from math import ceil

from tests.solver.oracle import ONE_DAY, Oracle, merit
from wayhold.planning.solver.turn import shift
from wayhold.trips import clock
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Itinerary
from wayhold.trips.offers import Kind
from wayhold.trips.request import Objective
from wayhold.trips.rules.common_sense import OnItsTerms, on_time
from wayhold.trips.rules.rule import Filter
from wayhold.trips.rules.wishes import TravelWindow
from wayhold.trips.score import HOTEL_CHANGE, Yardstick

MOVED, FORMER, KEPT, FIXED = 1, 2, 10**6, 10**40


def purchase(item):
    return item.offer.id, item.date, item.slot, item.nights


class Mender(Oracle):
    """Each standing item is one more offer, under an id of its own."""

    def __init__(self, request, notepad, scales, fixed, vacant):
        footing, self.scales = scales.footing, scales
        standing = [(item, FIXED) for item in fixed]
        standing += [(item, KEPT) for item in footing.keep if item not in fixed]
        for item in scales.former:
            standing += [(item, FORMER)] + [(item, MOVED)] * (item.slot != Slot.STAY)
        self.standing, self.vacant, self.sold = {}, vacant, notepad
        offers = notepad.offers
        for number, (item, claim) in enumerate(standing):
            if claim >= KEPT and not OnItsTerms().holds(itinerary(request, notepad, [item])):
                continue
            self.standing[f"#{number}"] = item, claim
            offers.append(item.offer.model_copy(update={"id": f"#{number}"}))
        super().__init__(request, notepad.holding(offers), scales.objective, ())
        self.yardstick = Yardstick.of(notepad)
        if request.budget:
            # Its count is each price less the fee that it saves, which is never more.
            self.limits[0] = 0, max(0, request.budget.minor - footing.lost(()).minor)

    def given(self, offer):
        item, claim = self.standing.get(offer.id, (None, 0))
        return item if claim > FORMER or (claim == FORMER and item.slot != Slot.STAY) else None

    def held(self, offer):
        item, claim = self.standing.get(offer.id, (None, 0))
        return item if claim > FORMER else None

    def begun(self, offer):
        return (item := self.held(offer)) and item.has_begun(self.present)

    def has(self, offer, date, slot):
        item, _ = self.standing.get(offer.id, (None, 0))
        if item and (date not in item.dates or slot != item.slot):
            return False
        if self.held(offer):
            return True
        if self.given(offer) and item.has_begun(self.present):
            return False
        return (
            super().has(item.offer if item else offer, date, slot) and (date, slot) in self.vacant
        )

    def departures(self, leg, date):
        times, item = super().departures(leg, date), self.given(leg)
        own = item and clock.minute_of(date, item.starts)
        return [own] * bool(self.held(leg) or own in times) if item else times

    def starts(self, venue, slot, date, free_from, free_until):
        if item := self.given(venue):
            return on_time(item, venue, free_from, free_until)
        return super().starts(venue, slot, date, free_from, free_until)

    def lasts(self, stay, nights):
        whole = stay.id not in self.standing or nights == self.standing[stay.id][0].nights
        return whole and (self.begun(stay) or super().lasts(stay, nights))

    def cost(self, offer, check_in):
        if item := self.given(offer):
            return item.price.minor * (check_in or item.slot != Slot.STAY)
        return super().cost(offer, check_in)

    def count(self, wish, offer, cost, times):
        if self.begun(offer) and isinstance(wish, Filter | TravelWindow):
            return 0
        if self.request.budget and wish is self.wishes[0] and cost:
            return cost - self.scales.fee(self.held(offer))
        return super().count(wish, offer, cost, times)

    def one(self, offer_id, date, slot, departs=None, check_in=False):
        (*counts, loss, ties), choices = super().one(offer_id, date, slot, departs, check_in)
        scales, (item, claim) = self.scales, self.standing.get(offer_id, (None, 0))
        offer = self.offers[offer_id]
        saved = scales.likeness(offer) + scales.framing(offer) * KEPT
        saved += (claim == FORMER and slot == Slot.TRANSPORT) * scales.frame * KEPT
        if item and (check_in or slot != Slot.STAY):
            saved += claim if claim <= FORMER else scales.weight(item) * KEPT
            loss -= (claim == FIXED) * FIXED
            loss -= scales.fee(item) * (claim > FORMER and self.objective == Objective.CHEAPEST)
        if scales.price_first:
            return (*counts, loss, -saved), choices
        return (*counts, loss - saved * 10**20, ties), choices

    def visit(self, venue, date, slot, stop):
        return self.given(venue) or super().visit(venue, date, slot, stop)

    def itinerary(self, choices):
        trip, items = super().itinerary(choices), []
        for item in trip.items:
            original, _ = self.standing.get(item.offer.id, (item, 0))
            items.append(self.held(item.offer) or item.model_copy(update={"offer": original.offer}))
        return Itinerary.of(trip.request, trip.cities, items, trip.now)


class Scales:
    """The order of merit among repairs or revisions, as the docs give it."""

    def __init__(self, request, notepad, objective, footing):
        self.notepad, self.objective, self.footing = notepad, objective, footing
        before, party = footing.before, request.travellers
        self.price_first = bool(before) and objective == Objective.CHEAPEST
        self.had = [item.offer for item in (*footing.held, *footing.former) if before]
        framed = before and before.dates != request.dates and not self.price_first
        self.frame = len(footing.keep) + 1 if framed else 0
        former = list(footing.former)
        for item in footing.keep if before else ():
            step = shift(before, request)
            if item.slot == Slot.TRANSPORT and item.date in (before.start, before.end):
                step = (request.start if item.date == before.start else request.end) - item.date
            if step or item.units != item.offer.units(party):
                times = {name: getattr(item, name) + step for name in ("date", "starts", "ends")}
                former.append(item.model_copy(update=times))
        self.former = []
        for item in former:
            like = [each for each in notepad.offers if before and _is_like(each, item.offer)]
            like = [each for each in like if each.name == item.offer.name]
            same = [each for each in notepad.offers if each.id == item.offer.id]
            for offer in same + sorted(like, key=lambda each: each.price.minor):
                if all(notepad.has(offer, date, party) for date in item.dates):
                    terms = {"offer": offer, "units": offer.units(party), "quoted": None}
                    self.former.append(item.model_copy(update=terms))
                    break

    def fee(self, item):
        loose = item in self.footing.keep and item not in self.footing.fixed
        return self.footing.fees[item].minor if loose and item in self.footing.fees else 0

    def weight(self, item):
        total = sum(map(self.fee, self.footing.held))
        parts = ceil(Fraction((100 if self.frame else 1000) * self.fee(item), total or 1))
        on_time = self.frame * (item.slot == Slot.TRANSPORT)
        major = self.footing.before and not self.frame and item.slot in (Slot.TRANSPORT, Slot.STAY)
        return (5 if major else 1) + on_time + parts * (self.frame or 1) * (not self.price_first)

    def framing(self, offer):
        same = offer.kind in (Kind.TRANSPORT, Kind.STAY)
        return self.frame * (same and any(_is_like(offer, old) for old in self.had))

    def likeness(self, offer):
        same_city = offer.kind == Kind.STAY and any(offer.city == old.city for old in self.had)
        return same_city + any(_is_like(offer, old) for old in self.had)

    def rank(self, trip):
        held = [item for item in trip.items if item in self.footing.held]
        kept = sum(map(self.weight, held))
        kept += sum(self.framing(item.offer) * item.nights for item in trip.items)
        like = sum(self.likeness(item.offer) * item.nights for item in trip.items)
        for item in set(trip.items) - set(held):
            again = [old for old in self.former if purchase(old) == purchase(item)]
            on_time = any(item.slot == Slot.STAY or old.starts == item.starts for old in again)
            like += bool(again) + on_time
            kept += self.frame * (on_time and item.slot == Slot.TRANSPORT)
        preferences, worth, _ = merit(trip, self.notepad, self.objective)
        if self.objective == Objective.CHEAPEST:
            worth -= sum(self.fee(item) for item in self.footing.keep if item not in held)
        else:
            worth -= _uncounted_changes(trip) * HOTEL_CHANGE * self._point(trip)
        if self.price_first:
            return preferences, worth, kept, like
        return preferences, kept, like, worth

    def _point(self, trip):
        return Yardstick.of(self.notepad).point * trip.request.travellers


def _is_like(offer, other):
    fields = {Kind.TRANSPORT: ("name", "to", "mode"), Kind.STAY: ("name",)}
    fields = ("kind", "city", *fields.get(offer.kind, ("venue",)))
    return all(getattr(offer, field) == getattr(other, field) for field in fields)


def _uncounted_changes(trip):
    """The solver counts nights that passed without a bed as a stay, and the score doesn't."""
    stays = [item for item in trip.items if item.slot == Slot.STAY]
    slept = {date for item in stays for date in item.dates}
    starts = {stop.first for stop in trip.stops} | {item.dates[-1] + ONE_DAY for item in stays}
    stretches = len(starts - slept - {trip.request.end})
    return len(stays) + stretches - len(trip.stops) - max(0, len(stays) - len(trip.stops))


def itinerary(request, notepad, items):
    return Itinerary.of(request, notepad.cities, items, notepad.now)
