"""A trip in the solver's own terms. Offers and cities are indices, and days count from 0."""

from typing import NamedTuple

from wayhold.trips.clock import Slot


class Route(NamedTuple):
    """Where and when, with nothing chosen yet. In the search it may still lack its later stops."""

    by_car: bool
    cities: tuple[int, ...] = ()
    days: tuple[int, ...] = ()
    """When the leg to each city leaves."""

    @property
    def day(self) -> int:
        """When the latest leg leaves."""
        return self.days[-1] if self.days else 0

    def then(self, city: int, day: int) -> "Route":
        return Route(self.by_car, (*self.cities, city), (*self.days, day))

    def stops(self, nights: int) -> list[tuple[int, int, int]]:
        """Each city with its first and last day."""
        return list(zip(self.cities, self.days, (*self.days[1:], nights), strict=True))


class Ride(NamedTuple):
    offer: int
    day: int
    departs: int
    until: int
    """When the travellers must leave the last city, in minutes from the trip's first midnight."""
    since: int
    """When they are free in the next one."""
    value: int
    """Of these hours, apart from the offer's own."""


class Run(NamedTuple):
    """Nights in a row at one stay."""

    offer: int
    day: int
    nights: int
    paid: int
    """How often its offer's cost is due: for each night, or once for a pinned stay."""


class Visit(NamedTuple):
    offer: int
    day: int
    slot: Slot


class Plan(NamedTuple):
    rides: tuple[Ride, ...]
    runs: tuple[Run, ...]
    visits: tuple[Visit, ...]

    def offers(self) -> list[int]:
        """Each offer as often as it is paid for."""
        nights = [run.offer for run in self.runs for _ in range(run.paid)]
        return [ride.offer for ride in self.rides] + nights + [each.offer for each in self.visits]
