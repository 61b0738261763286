"""How much an offer is like what a trip had, on whatever date and for whatever party."""

from collections.abc import Collection, Hashable

from wayhold.trips.itinerary import Item
from wayhold.trips.offers import Kind, Offer
from wayhold.trips.request import Request


def identity(offer: Offer) -> Hashable:
    """The thing itself. Its offers may differ by date, season or supplier."""
    if offer.kind is Kind.TRANSPORT:
        return offer.kind, offer.name, offer.city, offer.to, offer.mode
    return offer.kind, offer.name if offer.kind is Kind.STAY else offer.venue, offer.city


class Likeness:
    def __init__(self, items: Collection[Item], request: Request) -> None:
        offers = [item.offer for item in items]
        self._known = set(map(identity, offers))
        self._cities = {offer.city for offer in offers} - {request.origin}
        venues = {identity(each) for each in offers if each.kind in (Kind.MEAL, Kind.ATTRACTION)}
        self.most = request.city_count + 1 + 2 * request.nights + len(venues)
        """What a whole trip can earn."""

    def of(self, offer: Offer) -> int:
        """For one leg, night or visit: 1 for the same thing, and 1 for a night in the same city."""
        same_city = offer.kind is Kind.STAY and offer.city in self._cities
        return (identity(offer) in self._known) + same_city
