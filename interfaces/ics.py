"""A trip as an iCalendar file."""

import datetime as dt
from collections import Counter
from uuid import UUID
from zoneinfo import ZoneInfo

import icalendar

from wayhold.interfaces import wording
from wayhold.trips.offers import Leg
from wayhold.trips.reservations import PAID, UNBOUGHT_ENDS, State
from wayhold.trips.trip import Trip


def calendar(trip: Trip) -> bytes:
    """Times are written in UTC, which every calendar shows on its reader's own clock."""
    zones = {city: ZoneInfo(zone) for city, zone in trip.zones.items()}
    file = icalendar.Calendar()
    file.add("prodid", "-//Wayhold//Wayhold//EN")
    file.add("version", "2.0")
    pieces: Counter[UUID] = Counter()
    # What a waiting change leaves out still stands, and what has gone must leave the calendar.
    for item in (*trip.items, *(trip.fallback.left if trip.fallback else ()), *trip.dropped):
        arrives = item.offer.to if isinstance(item.offer, Leg) else item.city
        event = icalendar.Event()
        # A stay with closed nights is in several pieces.
        event.add("uid", f"{item.reservation}{'+' * pieces[item.reservation]}")
        pieces[item.reservation] += 1
        event.add("dtstamp", trip.opened.astimezone(dt.UTC))
        event.add("dtstart", item.starts.replace(tzinfo=zones[item.city]).astimezone(dt.UTC))
        event.add("dtend", item.ends.replace(tzinfo=zones[arrives]).astimezone(dt.UTC))
        event.add("summary", wording.plain(f"{wording.label(item)}: {item.name}"))
        event.add("location", wording.plain(item.city))
        event.add("description", wording.plain(f"{wording.details(item)}. {item.price}"))
        gone = item.disrupted or item in trip.dropped
        event.add("status", "CANCELLED" if gone else _status(item.state))
        file.add_component(event)
    return bytes(file.to_ical())


def _status(state: State) -> str:
    if state == State.CONFIRMED:
        return "CONFIRMED"
    return "CANCELLED" if state in PAID | UNBOUGHT_ENDS | {State.RELEASING} else "TENTATIVE"
