"""A later turn as it is read: its words, the trip so far, and what has changed."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from wayhold.planning.reader.draft import Draft, Wish
from wayhold.planning.reader.resolve import local_time
from wayhold.planning.reader.tokens import SEGMENT_ENDS, Token
from wayhold.planning.reader.turns.terms import Terms
from wayhold.trips.itinerary import Item, as_they_happen
from wayhold.trips.money import Money
from wayhold.trips.offers import Kind, Leg
from wayhold.trips.reading import Landmark
from wayhold.trips.request import Request


class Turn:
    def __init__(
        self, draft: Draft, request: Request, items: Sequence[Item], known: Sequence[Landmark]
    ) -> None:
        self.landmarks = {landmark.name: landmark for landmark in known}
        self.draft, self.text, self.request = draft, draft.text, request
        self.items = sorted(items, key=as_they_happen(items))
        self.hard, self.soft = Terms(request), Terms(request.if_possible)
        self.trip: dict[str, Any] = {}
        """The fields other than wishes that the turn states, changed or not."""
        self.implied: set[Wish] = set()
        """Wishes that follow from an item, as a nightly cap does from `a cheaper hotel`."""
        self.mentioned: list[Token] = []
        """The people who are spoken of, and not counted."""
        self.understood = False
        """Set by the rules that act on words without making a wish of them."""

    @property
    def today(self) -> dt.date:
        return local_time(self.draft.names, self.request.origin, self.draft.now).date()

    @property
    def under_way(self) -> bool:
        return self.request.start < self.today and not self.draft.names.vocabulary.historical

    @property
    def ahead(self) -> list[Item]:
        """The items that are not over."""
        return [
            item
            for item in self.items
            if not self.under_way or item.ends.date() >= self.today or item.dates[-1] >= self.today
        ]

    @property
    def nights(self) -> int:
        return int((self.now_has("end") - self.now_has("start")).days)

    @property
    def stops(self) -> dict[str, int]:
        """The nights in each city that the trip now visits, in its order."""
        legs = [(item.date, item.offer) for item in self.items if isinstance(item.offer, Leg)]
        return {leg.to: (left - came).days for (came, leg), (left, _) in pairwise(legs)}

    @property
    def cities(self) -> tuple[str, ...]:
        """The destinations that are named, or else those that were picked."""
        where = self.request.destination
        return where if isinstance(where, tuple) else tuple(self.stops)

    def now_has(self, field: str) -> Any:
        return self.trip.get(field, getattr(self.request, field))

    def held(self, field: str, key: Any = None) -> Any:
        """The wish's value so far: the hard one, or else the preferred."""
        return self.hard.get(field, key) or self.soft.get(field, key)

    def keys_of(self, field: str) -> list[Any]:
        return list(dict.fromkeys((*self.hard.keys_of(field), *self.soft.keys_of(field))))

    def lift(self, field: str, key: Any = None) -> bool:
        """Takes a wish out, hard or preferred, and says whether there was one."""
        self.understood = True
        return self.hard.drop(field, key) | self.soft.drop(field, key)

    def imply(self, subject: str, value: Any, word: Token, key: Any = None) -> None:
        self.draft.wish(subject, value, word, key=key)
        self.implied.add(self.draft.wishes[-1])

    def cost(self, kind: Kind | None) -> Money:
        prices = (item.price for item in self.items if kind in (None, item.offer.kind))
        return Money.sum(prices, self.request.trip_currency)

    def fields(self) -> dict[str, Any]:
        wishes = self.hard.fields() | {"if_possible": self.soft.fields()}
        return dict(self.request) | wishes | self.trip


def segment(token: Token, ends: str = SEGMENT_ENDS) -> list[Token]:
    """The words around a token, up to the nearest comma, `and` or the like on either side."""
    return [*reversed(list(token.behind(ends))), token, *token.ahead(ends)]


def beside(token: Token, written: str, ends: str = SEGMENT_ENDS) -> Token | None:
    """The first word of the token's segment that is among these choices."""
    return next((word for word in segment(token, ends) if word.among(written)), None)


@contextmanager
def set_aside(words: list[Token]) -> Iterator[None]:
    """Hides unused words from the rules that run meanwhile."""
    for word in words:
        word.used = True
    yield
    for word in words:
        word.used = False
