"""Reporting a cancelled flight or a closed place, so that the trips with it are repaired."""

import datetime as dt
from functools import partial
from uuid import UUID

from pydantic import TypeAdapter

from wayhold.ledger.disruptions import Disruptions
from wayhold.service.servers import Servers
from wayhold.trips.attention import Reason
from wayhold.trips.disruptions import Disruption, Subject
from wayhold.trips.places import fold
from wayhold.trips.request import Name
from wayhold.trips.value import Value

MOST_SHOWN = 10


class BadReport(ValueError):
    """It doesn't say which one thing is disrupted, or when."""


class Reported(Value):
    disruption: Disruption
    trips: tuple[str, ...]
    """Those that have it on one of its dates."""


class DisruptionDesk:
    """A client's `disruptions`. Each report is recorded with the client's actor."""

    def __init__(self, servers: Servers, actor: str) -> None:
        self._servers, self._actor = servers, actor
        self._disruptions = Disruptions(servers.pool)

    async def report(
        self,
        name: str,
        first_day: dt.date,
        last_day: dt.date | None = None,
        *,
        reason: str,
        city: str | None = None,
        to: str | None = None,
    ) -> Reported:
        """`name` is an offer's name or id. `city` and `to` tell apart those that share a name."""
        name = TypeAdapter(Name).validate_python(name)
        reason = TypeAdapter(Reason).validate_python(reason)
        last_day = last_day or first_day
        if last_day < first_day:
            raise BadReport(f"the last day, {last_day}, is before the first, {first_day}")
        named = partial(self._disruptions.subjects, name, first_day, last_day)
        subject = _only(await self._servers.patiently(named), name, city, to)
        report = partial(
            self._disruptions.report, subject, first_day, last_day, reason, self._actor
        )
        return await self._spread(await self._servers.patiently(report))

    async def lift(self, id: UUID, reason: str) -> Reported:
        """Puts it on sale again. Booked trips that still have it go back to it."""
        reason = TypeAdapter(Reason).validate_python(reason)
        lift = partial(self._disruptions.lift, id, reason, self._actor)
        if not (lifted := await self._servers.patiently(lift)):
            raise BadReport(f"there is no disruption {id}: see `wayhold disruption list`")
        return await self._spread(lifted)

    async def in_force(self) -> list[Disruption]:
        """Those that are neither lifted nor over everywhere, earliest first."""
        since = dt.date.today() - dt.timedelta(1)
        return await self._servers.patiently(partial(self._disruptions.in_force, since))

    async def _spread(self, disruption: Disruption) -> Reported:
        trips = await self._servers.patiently(partial(self._disruptions.make_due, disruption.id))
        for trip in trips:
            if not await self._servers.wake(trip):
                break  # They are due, so the sweep will.
        return Reported(disruption=disruption, trips=tuple(trips))


def _only(named: list[Subject], name: str, city: str | None, to: str | None) -> Subject:
    meant = [
        each
        for each in named
        if (not city or fold(city) == fold(each.city))
        and (not to or fold(to) == fold(each.to or ""))
    ]
    if len(meant) == 1:
        return meant[0]
    if not named:
        raise BadReport(
            f"no offer or trip has {name!r} on those dates: give a name or id from `show`"
        )
    listed = "; ".join(map(str, (meant or named)[:MOST_SHOWN]))
    raise BadReport(f"say which is meant, by its city, destination or offer id: {listed}")
