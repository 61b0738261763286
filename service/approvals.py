"""Records the travellers' decisions about a planned trip: to approve, to cancel and to erase."""

from wayhold.ledger import events, quoting
from wayhold.ledger.commands import Ledger
from wayhold.ledger.queries import Queries
from wayhold.ledger.standing import Standing
from wayhold.trips.money import Money
from wayhold.trips.quotes import CancelQuote, Quote, figures_of
from wayhold.trips.refusals import Fenced
from wayhold.trips.reservations import BOUGHT
from wayhold.trips.travellers import Party
from wayhold.trips.trip import Status


class Refused(Exception):
    """The trip, or spending, is in no state for the command. Nothing was recorded."""


class QuoteChanged(Refused):
    """What was agreed to is not what it would now cost. Show a new quote, and ask again."""


class Incomplete(ValueError):
    """An approval lacks something that it must state."""


def quote(s: Standing) -> Quote:
    if s.phase != Status.HELD:
        raise Refused(f"trip {s.id} is {s.status}, and only a held trip can be approved")
    if s.deadline and s.deadline <= s.now:
        raise Refused(f"the time to approve trip {s.id} has run out: plan it again")
    return quoting.quote(s)


def cancel_quote(s: Standing, *, change_only: bool) -> CancelQuote:
    if change_only and not s.fallback:
        raise Refused(f"trip {s.id} is {s.status}, with no change under way")
    if s.phase == Status.COMPLETED:
        raise Refused(f"trip {s.id} is over, so there is nothing left to cancel")
    return quoting.cancel_quote(s, change_only=change_only)


def require_complete(shown: Quote, party: Party, travellers: int, *, accept_unmet: bool) -> None:
    if shown.unmet and not accept_unmet:
        wishes = "; ".join(f'"{words}"' for words in shown.unmet)
        raise Incomplete(f"these wishes were not applied, and that must be accepted: {wishes}")
    given = {"names": party.travellers, "email": party.email, "phone": party.phone}
    if missing := [need for need in shown.needs if not given[need]]:
        raise Incomplete(f"the suppliers need the travellers' {' and '.join(missing)}")
    if party.travellers and len(party.travellers) != travellers:
        raise Incomplete(f"the trip is for {travellers}, and {len(party.travellers)} are named")


class Approvals:
    """A command that another overtakes is judged again on the trip as it then stands."""

    def __init__(self, ledger: Ledger, queries: Queries, actor: str) -> None:
        self._ledger = ledger
        self._queries = queries
        self._actor = actor

    async def approve(
        self, trip: str, quoted: str, party: Party | None, *, accept_unmet: bool
    ) -> None:
        while not (s := await self._queries.standing(trip)).approved:
            if s.phase == Status.PLANNING or not (shown := quote(s)).is_within(quoted):
                raise QuoteChanged(
                    f"{quoted[:40]!r} is not a current quote for trip {trip}, which is at"
                    f" version {s.version}: `wayhold quote {trip}` shows what it costs now"
                )
            earlier = await self._queries.party(trip)
            details = party or earlier or Party()
            named = earlier.travellers if earlier else ()
            theirs = (r for r in s.wanted if r.state in BOUGHT and r.travellers == len(named))
            if (
                len(named) == s.asked.request.travellers
                and named != details.travellers
                and any(theirs)
            ):
                raise Refused(f"part of trip {trip} is already bought, in other travellers' names")
            require_complete(shown, details, s.asked.request.travellers, accept_unmet=accept_unmet)
            desk = self._ledger.desk(trip, self._actor)
            refusal = await desk.approve(s, shown, details, accepts_unmet=accept_unmet)
            if refusal is None:
                break
            if not isinstance(refusal, Fenced):
                raise Refused(str(refusal))
        version, _ = figures_of(quoted)
        if version not in (0, s.version) and not await self._queries.is_approved(trip, version):
            raise QuoteChanged(
                f"version {version} of trip {trip} was dropped or replaced,"
                f" and version {s.version} is {s.status}"
            )
        if party and party != await self._queries.party(trip):
            raise Refused(f"trip {trip} is already approved, with other travellers' details")

    async def cancel(self, trip: str, accept_fees: Money | None, *, change_only: bool) -> None:
        desk = self._ledger.desk(trip, self._actor)
        while (s := await self._queries.standing(trip)).phase != Status.CANCELLED:
            if change_only and s.setback and not s.fallback:
                return
            shown = cancel_quote(s, change_only=change_only)
            accepted = accept_fees or s.sum([])
            if accepted.currency != shown.fees.currency or accepted < shown.fees:
                raise QuoteChanged(
                    f"cancelling {'the change to ' * change_only}trip {trip} costs up to"
                    f" {shown.fees} in fees, and {accepted} was accepted"
                )
            if not change_only:
                await desk.cancel(shown)
            elif not await desk.turn(events.ChangeDropped(after=s.seq, outcome="withdrawn")):
                return

    async def erase(self, trip: str) -> None:
        s = await self._queries.standing(trip)
        if await self._ledger.desk(trip, self._actor).erase(s):
            raise Refused(
                f"trip {trip} is being bought, which needs the travellers' details:"
                " wait for the outcome, or cancel it first"
            )
