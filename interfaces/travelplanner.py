"""A trip in the TravelPlanner benchmark's plan format."""

from wayhold.trips.clock import DAY, MEALS, Slot
from wayhold.trips.offers import Kind, Leg, Mode
from wayhold.trips.trip import Status, Trip, TripItem

NOTHING = "-"


def plan(trip: Trip) -> list[dict[str, int | str]] | None:
    """None without a valid trip. Names go out exactly as the inventory has them."""
    if trip.status not in (Status.HELD, Status.CONFIRMING, Status.BOOKED, Status.COMPLETED):
        return None
    days: list[dict[str, int | str]] = []
    city, stay = trip.request.origin, NOTHING
    for number, day in enumerate(trip.days, start=1):
        slots = {item.slot: item for item in day.items}
        where, transport = city, NOTHING
        for item in day.items:
            if isinstance(item.offer, Leg):
                where, city = f"from {item.offer.city} to {item.offer.to}", item.offer.to
                transport, stay = _leg(item, item.offer, where), NOTHING
        if Slot.STAY in slots:
            stay = _venue(slots[Slot.STAY])
        meals = {meal: _venue(slots[meal]) if meal in slots else NOTHING for meal in MEALS}
        sights = "".join(f"{_venue(item)};" for item in day.items if item.kind == Kind.ATTRACTION)
        days.append(
            {
                "days": number,
                "current_city": where,
                "transportation": transport,
                "breakfast": meals[Slot.BREAKFAST],
                "attraction": sights or NOTHING,
                "lunch": meals[Slot.LUNCH],
                "dinner": meals[Slot.DINNER],
                "accommodation": stay,
            }
        )
    return days


def _venue(item: TripItem) -> str:
    return f"{item.name}, {item.city}"


def _leg(item: TripItem, leg: Leg, route: str) -> str:
    if leg.mode == Mode.FLIGHT:
        departs = "24:00" if leg.departs == DAY else f"{item.starts:%H:%M}"
        times = f"Departure Time: {departs}, Arrival Time: {item.ends:%H:%M}"
        return f"Flight Number: {leg.name}, {route}, {times}"
    hours, minutes = divmod(leg.minutes, 60)
    parts = ["Self-driving" if leg.mode == Mode.CAR else leg.mode.title(), route]
    parts.append(f"duration: {hours} hours {minutes} mins")
    if leg.km is not None:
        parts.append(f"distance: {leg.km:,} km")
    return ", ".join([*parts, f"cost: {leg.price.amount.normalize():f}"])
