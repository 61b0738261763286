"""Phrases for the parts of a trip, shared by every interface that people read."""

import datetime as dt

from wayhold.trips import clock
from wayhold.trips.offers import Attraction, Leg, Mode, Restaurant, Stay
from wayhold.trips.quotes import Line
from wayhold.trips.request import Region, Request
from wayhold.trips.trip import TripItem


def plain(text: str) -> str:
    """One line with no control characters, so that a name can't steer a terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def date(day: dt.date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def moment(time: dt.datetime) -> str:
    return f"{time.astimezone(dt.UTC):%Y-%m-%d %H:%M} UTC"


def times(item: TripItem, day: dt.date) -> str:
    def time(moment: dt.datetime) -> str:
        days = (moment.date() - day).days
        return f"{moment:%H:%M}" + (f"{days:+}d" if days else "")

    if isinstance(item.offer, Leg):
        return f"{time(item.starts)}–{time(item.ends)}"
    return time(item.starts)


def terms(line: Line) -> str:
    stated = line.item.offer.cancellation
    if not line.item.price.minor or (stated and not stated.fee_percent):
        return "free to cancel"
    if stated is None:
        return "no terms stated: counted as not refundable"
    late = "not refundable" if stated.fee_percent == 100 else f"{stated.fee_percent}% fee to cancel"
    if line.free_until and not line.fee.minor:
        return f"free to cancel until {moment(line.free_until)}, then {late}"
    return late


def journey(request: Request) -> str:
    where = request.destination
    if isinstance(where, Region):
        cities = "1 city" if where.cities == 1 else f"{where.cities} cities"
        return f"{request.origin} to {cities} in {where.region}"
    return f"{request.origin} to {' and '.join(where)}"


def label(item: TripItem) -> str:
    if isinstance(item.offer, Leg):
        return "Drive" if item.offer.mode == Mode.CAR else item.offer.mode.title()
    return "Sight" if isinstance(item.offer, Attraction) else item.slot.title()


def details(item: TripItem) -> str:
    facts = []
    match offer := item.offer:
        case Leg():
            facts.append(f"{offer.city} → {offer.to}, {clock.span(offer.minutes)}")
            if offer.serves > 1 and item.units > 1:
                facts.append(count(item.units, "vehicle"))
        case Stay():
            rooms = count(
                item.units, f"{offer.room} {'place' if offer.room == 'entire' else 'room'}"
            )
            facts += [offer.city, count(item.nights or 1, "night"), rooms]
        case Restaurant():
            facts += [offer.city, *(["/".join(offer.cuisines)] if offer.cuisines else [])]
        case Attraction():
            facts.append(offer.city)
    if offer.rating:
        facts.append(f"{offer.rating.normalize():f}★")
    return ", ".join(facts)
