"""Makes an offer of a row."""

import re
from decimal import Decimal
from typing import Any, NamedTuple

from wayhold.inventory.errors import quoted
from wayhold.inventory.rows import AnyOffer, digest, to_line, venue_of
from wayhold.inventory.stock import OPERATOR
from wayhold.inventory.tables import policies, times
from wayhold.inventory.tables.cities import Cities, proper
from wayhold.inventory.tables.headings import TableKind
from wayhold.inventory.tables.hours import opening_hours
from wayhold.inventory.tables.legs import read_leg
from wayhold.inventory.tables.prices import Prices
from wayhold.inventory.tables.table import Row
from wayhold.trips.offers import (
    Attraction,
    Cancellation,
    HouseRule,
    Leg,
    Restaurant,
    Room,
    Stay,
)
from wayhold.trips.places import fold

USUAL_SLEEPS = {Room.SHARED: 1, Room.PRIVATE: 2, Room.ENTIRE: 2}


class Listed(NamedTuple):
    id: str
    line: str


def read_offer(row: Row, cities: Cities, prices: Prices) -> Listed:
    kind = row.table.kind
    name = row.need("from" if kind is TableKind.TRANSPORT else "city", str)
    price = prices.price(row, name)
    city = cities.place(name, price.currency)
    terms = {"id": "", "source": OPERATOR, "city": city.name, "price": price} | _terms(row)
    offer: AnyOffer
    if kind is TableKind.TRANSPORT:
        offer = read_leg(row, terms, city, cities.place(row.need("to", str), price.currency))
        sort, size = str(offer.mode), offer.departs
    elif kind is TableKind.STAYS:
        offer, sort = _stay(row, terms)
        size = offer.serves
    else:
        offer, sort, size = _venue(row, terms), "", None

    # Numbering starts at 1 in everyone's files, so an operator's id counts only in its place.
    place = (OPERATOR, offer.kind, fold(offer.city), fold(offer.to) if type(offer) is Leg else "")
    family = digest(*place, fold(offer.name), sort)
    own_id = row.text("id")
    when = (offer.first_day, offer.last_day, offer.weekdays)
    id = digest(*place, own_id.casefold()) if own_id else digest(family, size, *when)
    line = to_line(
        offer.model_copy(update={"id": id, "allotment": id}),
        withdrawn=bool(row.read("withdrawn", policies.flag)),
        family=family,
        variant=f"={id}" if own_id else id,
    )
    return Listed(id, line)


def _terms(row: Row) -> dict[str, Any]:
    first, last = row.date("valid_from"), row.date("valid_to")
    if date := row.date("date"):
        if first or last:
            raise ValueError("give a date, or valid_from and valid_to, but not both")
        first = last = date
    if first and last and last < first:
        raise ValueError(f"valid_to, {last}, is before valid_from, {first}")
    days = row.read("days", times.weekdays)
    if days and first and first == last:
        if first.weekday() not in days:
            raise ValueError(f"days: {first} is a {first:%A}")
        days = None
    unlimited = fold(row.text("capacity") or "") in ("unlimited", "no limit", "∞")
    return {
        "first_day": first,
        "last_day": last,
        "weekdays": days if days and len(days) < 7 else None,
        "capacity": None if unlimited else row.whole("capacity", 0, 10**9),
        "rating": row.read("rating", lambda text: _rating(row, text)) or Decimal(0),
        "cancellation": _cancellation(row),
    }


def _rating(row: Row, text: str) -> Decimal:
    bare = re.sub(r" ?(/ ?5|out of 5|stars?|[*★])$", "", text, flags=re.IGNORECASE)
    # No rating is in the thousands, so a mark in one is the decimal mark.
    if not re.fullmatch(r"\d+([.,]\d+)?", bare) or (rating := Decimal(bare.replace(",", "."))) > 5:
        raise ValueError(f"{quoted(text)} is not a number from 0 to 5")
    return round(rating, 2).normalize()


def _cancellation(row: Row) -> Cancellation | None:
    column = "free_cancellation_hours"
    hours = row.read(column, policies.notice_hours)
    if hours is None:
        hours = row.whole(column, 0, 10**5)
    fee = row.whole("cancellation_fee", 0, 100, ["%"])
    # A bare 25 under that heading could be an amount of money.
    written = f"{row.table.heading('cancellation_fee')} {row.text('cancellation_fee')}"
    if fee and not re.search("%|percent", written, re.IGNORECASE):
        raise ValueError(f"cancellation_fee: is a share of the price. Write {fee}% if so meant")
    in_words = row.read("cancellation", policies.cancellation)
    if hours is None and fee is None:
        return in_words
    if in_words:
        raise ValueError("give cancellation in words, or as hours and a fee, but not both")
    return Cancellation(free_hours=hours, fee_percent=100 if fee is None else fee)


def _stay(row: Row, terms: dict[str, Any]) -> tuple[Stay, str]:
    room, sort = row.read("room", policies.room) or (Room.PRIVATE, "")
    forbids = row.read("house_rules", policies.forbidden) or set()
    forbids |= row.read("forbids", lambda text: policies.forbidden(text, bare=True)) or set()
    for column in ("smoking", "parties", "children", "visitors", "pets"):
        allowed = row.read(column, policies.flag)
        if allowed is False:
            forbids.add(policies.RULES[column])
        elif allowed and policies.RULES[column] in forbids:
            raise ValueError(f"{column}: says yes, although the house rules say no")
    usual = 1 if "single" in sort.split() else USUAL_SLEEPS[room]
    stay = Stay(
        **terms,
        name=row.need("name", str),
        room=room,
        serves=row.whole("sleeps", 1, 1000) or usual,
        min_nights=row.whole("min_nights", 0, 10_000, ["night", "nights"]) or 1,
        forbids=tuple(rule for rule in HouseRule if rule in forbids),
    )
    return stay, f"{room} {sort}"


def _venue(row: Row, terms: dict[str, Any]) -> Restaurant | Attraction:
    name = row.need("name", str)
    venue = venue_of(row.text("venue") or name, terms["city"])
    terms = terms | {"name": name, "venue": venue, "hours": row.read("hours", opening_hours)}
    if row.table.kind is TableKind.ATTRACTIONS:
        return Attraction(**terms)
    named = row.read("cuisines", policies.listed) or []
    cuisines = {fold(name): "BBQ" if fold(name) == "bbq" else proper(name) for name in named}
    return Restaurant(**terms, cuisines=tuple(cuisines.values()))
