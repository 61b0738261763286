"""The stand-in supplier's own books, and the ways in which OCTO servers differ."""

import datetime as dt
import uuid
from dataclasses import dataclass, field
from typing import Literal

from tests.suppliers.octo.sights import NO_CONTACT, Sight, utc

TAKING_ROOM = ("ON_HOLD", "PENDING", "CONFIRMED", "REDEEMED")


def now():
    return dt.datetime.now(dt.UTC)


class Refusal(Exception):
    def __init__(self, code, **subject):
        self.body = {"error": code, "errorMessage": "Words of the supplier's own", **subject}


@dataclass
class Habits:
    repeated_uuid: Literal["same", "error"] = "same"
    second_confirm: Literal["same", "error"] = "same"
    expired_hold: Literal["error", "revived", "forgotten"] = "error"
    """What a confirmation meets. A forgotten hold can't be read either."""
    released_hold: Literal["CANCELLED", "EXPIRED"] = "CANCELLED"
    longest_hold: int | None = None
    """Minutes."""
    pending_reads: int | None = None
    """For how many reads a purchase stays PENDING. None: it is confirmed at once."""
    decision: Literal["CONFIRMED", "REJECTED"] = "CONFIRMED"
    cancels_expired: bool = False
    repeats_option: bool = True
    zeroes_cancelled_price: bool = False


@dataclass
class Entry:
    uuid: str
    number: int
    sight: Sight
    option: str
    start: dt.datetime
    tickets: list[dict]
    pricing: dict
    reference: str | None
    expires: dt.datetime | None
    status: str = "ON_HOLD"
    contact: dict = field(default_factory=dict)
    created: dt.datetime = field(default_factory=now)
    updated: dt.datetime = field(default_factory=now)
    confirmed: dt.datetime | None = None
    cancellation: dict | None = None
    reads: int = 0


class Books:
    def __init__(self, sights, habits):
        self.sights = {sight.id: sight for sight in sights}
        self.habits = habits
        self.entries = {}
        """By uuid, as text."""
        self.purchases = []
        """The uuid of each purchase, in order."""

    def products(self):
        return [sight.product() for sight in self.sights.values()]

    def product(self, id):
        return self._sight(id).product()

    def availability(self, body):
        sight = self._sight(body["productId"], body["optionId"])
        first, last = (dt.date.fromisoformat(body[f"localDate{end}"]) for end in ("Start", "End"))
        dates = (first + dt.timedelta(day) for day in range((last - first).days + 1))
        tickets = sum(unit["quantity"] for unit in body.get("units", ()))
        starts = (start for date in dates for start in sight.periods(date))
        return [sight.availability(start, self._taken(sight, start), tickets) for start in starts]

    def hold(self, body):
        if (key := body["uuid"]) in self.entries:
            if self.habits.repeated_uuid == "error":
                raise Refusal("UNPROCESSABLE_ENTITY")
            return self._show(self._entry(key))
        sight = self._sight(body["productId"], body["optionId"])
        start = dt.datetime.fromisoformat(body["availabilityId"])
        if start not in sight.periods(start.date()):
            raise Refusal("INVALID_AVAILABILITY_ID", availabilityId=body["availabilityId"])
        tickets = [{"uuid": str(uuid.uuid4())} | ticket for ticket in body["unitItems"]]
        if sight.capacity is not None and self._taken(sight, start) + len(tickets) > sight.capacity:
            raise Refusal("UNPROCESSABLE_ENTITY")
        self.entries[key] = Entry(
            *(key, len(self.entries), sight, body["optionId"], start, tickets),
            pricing=sight.pricing(len(tickets)),
            reference=body.get("resellerReference"),
            expires=self._expiry(body),
        )
        return self._show(self.entries[key])

    def read(self, key):
        entry = self._entry(key)
        if entry.status == "PENDING":
            entry.reads += 1
            if entry.reads > self.habits.pending_reads:
                self._become(entry, self.habits.decision)
        return self._show(entry)

    def listing(self, query):
        first, last = query["localDateStart"], query["localDateEnd"]
        dated = (one for one in self._current() if first <= one.start.date().isoformat() <= last)
        return [self._show(entry) for entry in dated]

    def extend(self, key, body):
        entry = self._entry(key)
        if entry.status != "ON_HOLD":
            raise Refusal("UNPROCESSABLE_ENTITY")
        entry.expires, entry.updated = self._expiry(body), now()
        return self._show(entry)

    def confirm(self, key, body):
        entry = self._entry(key)
        if entry.status in ("PENDING", "CONFIRMED") and self.habits.second_confirm == "same":
            return self._show(entry)
        if entry.status == "EXPIRED" and self.habits.expired_hold != "revived":
            raise Refusal("INVALID_BOOKING_UUID", uuid=key)
        tickets = body.get("unitItems", entry.tickets)
        if (
            entry.status not in ("ON_HOLD", "EXPIRED")
            or set(entry.sight.contact) - body["contact"].keys()
            or any(set(entry.sight.ticket_contact) - set(one.get("contact", ())) for one in tickets)
        ):
            raise Refusal("UNPROCESSABLE_ENTITY")
        entry.contact, entry.tickets, entry.expires = body["contact"], tickets, None
        self._become(entry, "CONFIRMED" if self.habits.pending_reads is None else "PENDING")
        return self._show(entry)

    def cancel(self, key):
        entry = self._entry(key)
        if not self._is_cancellable(entry):
            raise Refusal("UNPROCESSABLE_ENTITY")
        self._become(entry, self.habits.released_hold if entry.status == "ON_HOLD" else "CANCELLED")
        if entry.status == "CANCELLED":
            refund = entry.sight.refund if entry.confirmed else "NONE"
            entry.cancellation = {"refund": refund, "reason": None, "utcCancelledAt": utc(now())}
            if self.habits.zeroes_cancelled_price:
                entry.pricing |= {"original": 0, "retail": 0, "net": 0}
        entry.expires = None
        return self._show(entry)

    def expire(self, key):
        self.entries[str(key)].expires = now()

    def _sight(self, id, option=None):
        if id not in self.sights:
            raise Refusal("INVALID_PRODUCT_ID", productId=id)
        if option and option not in self.sights[id].options:
            raise Refusal("INVALID_OPTION_ID", optionId=option)
        return self.sights[id]

    def _current(self):
        for entry in list(self.entries.values()):
            if entry.status == "ON_HOLD" and entry.expires <= now():
                entry.status = "EXPIRED"
                if self.habits.expired_hold == "forgotten":
                    del self.entries[entry.uuid]
        return self.entries.values()

    def _entry(self, key):
        self._current()
        if key not in self.entries:
            raise Refusal("INVALID_BOOKING_UUID", uuid=key)
        return self.entries[key]

    def _taken(self, sight, start):
        alike = (one for one in self._current() if (one.sight.id, one.start) == (sight.id, start))
        return sum(len(entry.tickets) for entry in alike if entry.status in TAKING_ROOM)

    def _expiry(self, body):
        asked = body.get("expirationMinutes", 30)
        return now() + dt.timedelta(minutes=min(asked, self.habits.longest_hold or asked))

    def _become(self, entry, status):
        entry.status, entry.updated = status, now()
        if status == "CONFIRMED":
            entry.confirmed = now()
            self.purchases.append(entry.uuid)

    def _is_cancellable(self, entry):
        if entry.status == "EXPIRED":
            return self.habits.cancels_expired
        in_time = entry.status == "ON_HOLD" or now() < entry.sight.free_until(entry.start)
        return entry.sight.cancellable and entry.status in TAKING_ROOM[:3] and in_time

    def _show(self, entry):
        sight, taken = entry.sight, self._taken(entry.sight, entry.start)
        return {
            "id": f"booking-{entry.number}",
            "uuid": entry.uuid,
            "testMode": True,
            "resellerReference": entry.reference,
            "supplierReference": entry.confirmed and f"S{entry.number:05}",
            "status": entry.status,
            "utcCreatedAt": utc(entry.created),
            "utcUpdatedAt": utc(entry.updated),
            "utcExpiresAt": utc(entry.expires),
            "utcRedeemedAt": None,
            "utcConfirmedAt": utc(entry.confirmed),
            "productId": sight.id,
            "optionId": entry.option,
            **({"option": sight.option(entry.option)} if self.habits.repeats_option else {}),
            "cancellable": self._is_cancellable(entry),
            "cancellation": entry.cancellation,
            "freesale": False,
            "availabilityId": entry.start.isoformat(),
            "availability": sight.availability(entry.start, taken, len(entry.tickets)),
            "contact": NO_CONTACT | entry.contact,
            "notes": None,
            "deliveryMethods": ["VOUCHER"],
            "voucher": None,
            "unitItems": [
                dict.fromkeys(("resellerReference", "supplierReference", "utcRedeemedAt", "ticket"))
                | ticket
                | {"status": entry.status, "contact": NO_CONTACT | ticket.get("contact", {})}
                for ticket in entry.tickets
            ],
            "pricing": dict(entry.pricing),
        }
