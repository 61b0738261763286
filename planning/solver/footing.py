"""What a trip already has, when it is planned again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from wayhold.trips.itinerary import Item, Itinerary
from wayhold.trips.money import Money
from wayhold.trips.notepad import Notepad
from wayhold.trips.request import Request
from wayhold.trips.rules.constraints import Constraints, constraints
from wayhold.trips.rules.rule import Fault
from wayhold.trips.rules.wishes import Budget


@dataclass(frozen=True)
class Footing:
    spent: Money
    """Gone from the budget already, on nothing that the trip still has."""
    fixed: Sequence[Item] = ()
    """These must stay: they have begun, or are bought and can't be given up."""
    keep: Sequence[Item] = ()
    """These can stay on their own terms, where they still fit the request."""
    former: Sequence[Item] = ()
    """These would have to be reserved again, on the notepad's terms."""
    fees: Mapping[Item, Money] = field(default_factory=dict)
    """What it costs to give up an item of `keep`. It counts against the budget."""
    before: Request | None = None
    """What was asked until the travellers changed it. None in a repair."""

    @cached_property
    def held(self) -> list[Item]:
        return list(dict.fromkeys((*self.fixed, *self.keep)))

    @cached_property
    def at_stake(self) -> dict[Item, Money]:
        """The fees that a trip can incur."""
        loose = set(self.keep) - set(self.fixed) if self.fees else set()
        return {item: fee for item, fee in self.fees.items() if fee.minor and item in loose}

    def lost(self, items: Iterable[Item]) -> Money:
        """What goes on nothing, if these are the trip."""
        dropped = self.at_stake.keys() - items if self.at_stake else ()
        return sum((self.at_stake[item] for item in dropped), self.spent)

    def outlay(self, trip: Itinerary) -> Money:
        return trip.cost() + self.lost(trip.items)


@dataclass(frozen=True)
class AllIn(Budget):
    """A hard budget that also bears what is spent, and the fees of what is given up."""

    footing: Footing = field(compare=False)

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if (outlay := self.footing.outlay(trip)) > self.limit:
            yield Fault(None, f"the trip and its fees come to {outlay}, over {self.describe()}")


def rules_for(request: Request, notepad: Notepad, footing: Footing | None) -> Constraints:
    rules = constraints(request, notepad.declares_full_days(request.origin))
    if footing is None or not footing.lost(()).minor:
        return rules
    hard = (AllIn(wish.limit, footing) if isinstance(wish, Budget) else wish for wish in rules.hard)
    return replace(rules, hard=tuple(hard))
