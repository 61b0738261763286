"""What the judge is given: the suppliers' books, the travellers' diaries and Wayhold's claims."""

import datetime as dt
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from uuid import UUID

from tests.campaign.diary import Diary
from tests.campaign.market import slot_of
from tests.standin.books import Purchase
from wayhold.service import AuditReport, Case, Money, Trip
from wayhold.trips.booking import Found
from wayhold.trips.itinerary import Item
from wayhold.trips.offers import BUILT_IN, Cancellation

KEEP_TIME_OF_SALE = "ALTER TABLE wayhold.sales ADD sold timestamptz DEFAULT clock_timestamp()"
"""The built-in supplier's books keep only the time of the latest change."""


def total(amounts):
    return Money.sum(amounts, "USD")


class Sale(Purchase):
    supplier: str
    slot: str
    cancels: list[Found | None] = []
    """How the supplier answered each call to cancel it."""
    given_up_at: dt.datetime | None = None
    """When the first of those calls came."""

    @property
    def stood_until(self):
        return None if self.stands else self.cancelled_at or self.changed

    @property
    def is_forfeit(self):
        """Cancelling was tried in earnest, and would have brought nothing back."""
        tried = len(self.cancels) >= 3 and Found.REFUSED in self.cancels
        return tried and self.cancellation == Cancellation(free_hours=None, fee_percent=100)

    @property
    def overcharge(self):
        return max(self.amount, self.agreed) - self.agreed

    @property
    def cost_as_agreed(self):
        """An overcharge is the supplier's breach, which is judged apart."""
        return self.cost - min(self.overcharge, self.cost)

    @property
    def lost_at(self):
        return self.cancelled_at or (self.given_up_at if self.is_forfeit else None)

    @property
    def loss(self):
        """What is gone for good at `lost_at`, an overcharge apart."""
        kept = self.fee or self.amount
        return kept - min(self.overcharge, kept)

    def cost_at(self, time: dt.datetime):
        """A pending purchase counts until it is rejected, and a refund from when it is paid."""
        if self.state == "rejected":
            return self.amount * (self.at <= time < self.changed)
        if self.refunded_at and self.refunded_at <= time:
            return self.cost
        return self.amount * (self.at <= time)

    def __str__(self):
        return f"{self.offer} at {self.supplier} for {self.amount} (key {self.key})"


@dataclass
class Evidence:
    sales: list[Sale]
    holds: dict[UUID, str]
    """The supplier of each hold that still keeps units."""
    oversold: list[str]
    """Of the built-in supplier, whose units Wayhold counts."""
    supplier_faults: Counter
    diaries: list[Diary]
    trips: dict[str, Trip]
    cases: list[Case]
    audit: AuditReport
    happenings: Counter
    """By the ledger. They show what the run has tried, and the judge doesn't read them."""
    closed: set[tuple[str, dt.date]] = field(default_factory=set)
    """The names and dates that were reported as disrupted, and not lifted."""
    overcharges_known: set[UUID] = field(default_factory=set)
    """The keys of those that the operator was shown, or stated."""
    errors: list[str] = field(default_factory=list)
    """Of the workers."""

    @cached_property
    def sales_to(self):
        """By email address, in the order in which they were made."""
        sales = defaultdict(list)
        for sale in sorted(self.sales, key=lambda sale: sale.at):
            sales[sale.email].append(sale)
        return sales


async def gather(client, pool, standins, listed, diaries):
    offers = {(each.supplier, each.offer.id): each.offer for each in listed}
    sales, holds, faults = await _built_in_sales(pool, diaries), {}, Counter()
    for name, standin in standins.items():
        books = await standin.books()
        cancels = defaultdict(list)
        for call in books.received("cancel"):
            cancels[call.key].append(call)
        sales += [
            Sale(
                **dict(one),
                supplier=name,
                slot=slot_of(offers[name, one.offer]),
                cancels=[call.answer and call.answer.found for call in cancels[one.key]],
                given_up_at=next((call.at for call in cancels[one.key]), None),
            )
            for one in books.purchases
        ]
        holds |= {hold.key: name for hold in books.live_holds}
        faults += books.faults
    for (key,) in await pool.fetch(
        "SELECT id FROM wayhold.reservations WHERE supplier = $1 AND state IN ('reserved', 'held')",
        BUILT_IN,
    ):
        holds[key] = BUILT_IN
    return Evidence(
        sales=sales,
        holds=holds,
        oversold=await _oversold(pool),
        supplier_faults=faults,
        diaries=diaries,
        trips={each.trip: await client.trip(each.trip) for each in diaries if each.trip},
        cases=await client.operator.attention(),
        audit=await client.audit.verify(),
        happenings=await _happenings(pool),
    )


async def _built_in_sales(pool, diaries):
    """Its books name only the key, so the reservation says whose the sale is and of what."""
    emails = {diary.trip: diary.email for diary in diaries}
    sales = []
    for row in await pool.fetch(
        """SELECT s.*, r.trip, r.item FROM wayhold.sales s
        JOIN wayhold.reservations r ON r.id = s.key WHERE s.price IS NOT NULL"""
    ):
        item = Item.model_validate_json(row["item"])
        price = Money(minor=row["price"], currency=row["currency"])
        ending = {}
        if row["fee"] is not None:
            fee = Money(minor=row["fee"], currency=row["currency"])
            ending = {"state": "cancelled", "fee": fee, "refunded": price - fee}
            ending |= dict.fromkeys(("given_up_at", "cancelled_at", "refunded_at"), row["changed"])
        sales.append(
            Sale(
                **{name: getattr(item, name) for name in ("date", "nights", "units", "starts")},
                **{"key": row["key"], "reference": "", "at": row["sold"], **ending},
                confirmed_at=row["sold"],
                supplier=BUILT_IN,
                slot=slot_of(item.offer),
                offer=item.offer.id,
                allotment=item.offer.draws_on,
                amount=price,
                agreed=price,
                cancellation=item.offer.cancellation,
                email=emails.get(row["trip"]),
            )
        )
    return sales


async def _oversold(pool):
    """A trip that is halfway through a change uses the old units or the new ones."""
    rows = await pool.fetch(
        """SELECT id, date FROM (
            SELECT o.id, o.capacity, r.date, max(r.units) AS units FROM wayhold.sales s
            JOIN wayhold.reservations r ON r.id = s.key
            JOIN wayhold.offer_terms o ON o.id = r.item->'offer'->>'id'
            WHERE s.price IS NOT NULL AND s.fee IS NULL
            GROUP BY o.id, o.capacity, r.date, r.trip) shares
        GROUP BY id, capacity, date HAVING sum(units) > capacity"""
    )
    return [f"{offer} on {date}" for offer, date in rows]


async def _happenings(pool):
    rows = await pool.fetch(
        """SELECT CASE
            WHEN type = 'change_dropped' THEN 'change ' || (payload->>'outcome')
            WHEN type = 'trip_booked' THEN 'change booked'
            WHEN type = 'trip_revised' AND EXISTS (SELECT FROM wayhold.events
                WHERE (trip, type) = (e.trip, 'trip_booked') AND seq < e.seq)
                THEN 'booked trip revised'
            WHEN type = 'trip_revised' THEN 'unbooked trip revised'
            ELSE replace(type, '_', ' ') END, count(*)
        FROM wayhold.events e
        WHERE type IN ('trip_revised', 'change_dropped', 'item_disrupted', 'item_restored',
                'trip_failed', 'trip_resumed', 'holds_expired')
            OR (type = 'trip_booked' AND payload->'released' <> '[]')
        GROUP BY 1"""
    )
    return Counter(dict(rows))
