"""A stand-in operator, who asks the supplier about a case and says only what its books show."""

import asyncio
import random
from collections import Counter
from contextlib import suppress

from wayhold.ledger.database import UNREACHABLE
from wayhold.ledger.transactions import LedgerBusy
from wayhold.service import BadRuling, Finding, Ruling
from wayhold.trips.booking import Call
from wayhold.trips.reservations import Concern

NEGLECTED = 0.15
"""Of the cases that only an operator can settle, for the judge to find still listed."""
ROUND_SECONDS = 1


class Operator:
    def __init__(self, client, standins, workers, seed):
        self.rulings = Counter()
        self.left_open = set()
        self.overcharges_known = set()
        """The keys that were listed as overcharged, or whose true price the operator gave."""
        self._client, self._standins, self._workers, self._seed = client, standins, workers, seed

    async def attend(self):
        """A ruling waits a round, in case a request was still on the wire at the first look."""
        drafts = {}
        while True:
            earlier, drafts = drafts, {}
            with suppress(*UNREACHABLE, LedgerBusy):
                for case in await self._client.operator.attention():
                    if case.concern == Concern.OVERCHARGED:
                        self.overcharges_known.add(case.key)
                    if case.key not in self.left_open:
                        drafts[case.id] = ruling = await self._enquire(case)
                        if ruling and ruling == earlier.get(case.id):
                            await self._rule(case, ruling)
            await asyncio.sleep(ROUND_SECONDS)

    async def _rule(self, case, ruling):
        if ruling.finding == Finding.BOUGHT:
            self.overcharges_known.add(case.key)
        elif await self._neglects(case):
            self.left_open.add(case.key)
            return
        with suppress(BadRuling):  # Wayhold has settled it meanwhile.
            final = await self._client.operator.resolve(case.id, ruling)
            self.rulings[f"{case.concern} as {ruling.finding}{'' if final else ', so far'}"] += 1

    async def _neglects(self, case):
        standin = self._standins[case.supplier]
        lasts = case.concern == Concern.OVERCHARGED or not (
            standin.personality.deduplicates or (await standin.books(case.key)).purchases
        )
        dice = random.Random(f"{self._seed} {case.trip} {case.name}")
        return lasts and dice.random() < NEGLECTED

    async def _enquire(self, case):
        standin = self._standins.get(case.supplier)
        if not standin or any(worker.buying[case.key] for worker in self._workers):
            return None
        books = await standin.books(case.key)
        if any(call.may_yet_land for call in books.received(Call.CONFIRM)):
            return None
        sale = next((one for one in books.purchases if one.state != "rejected"), None)
        match case.concern, sale and sale.state:
            case Concern.IN_DOUBT, None:
                return _ruling(Finding.NOT_BOUGHT)
            case Concern.IN_DOUBT, "confirmed":
                return _ruling(Finding.BOUGHT, amount=sale.amount, reference=sale.reference)
            case (Concern.OVERCHARGED, "confirmed") | (Concern.UNEXPECTED_FEE, "cancelled"):
                return _ruling(Finding.ACCEPTED)
            case Concern.NOT_CANCELLED | Concern.REFUND_OWED, "cancelled" if sale.cost == sale.fee:
                return _ruling(Finding.CANCELLED, amount=sale.fee)
        return None


def _ruling(finding, **details):
    return Ruling(finding=finding, reason="the supplier's books say so", **details)
