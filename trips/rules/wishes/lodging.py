"""Wishes about stays."""

from dataclasses import dataclass

from wayhold.trips.offers import (
    HouseRule,
    Offer,
    Room,
    Stay,
)
from wayhold.trips.request import RoomWish
from wayhold.trips.rules.rule import Filter, Wish


@dataclass(frozen=True)
class StaysAllow(Filter):
    name = "house_rule"
    what: HouseRule

    def describe(self) -> str:
        return f"stays that allow {self.what}"

    def waiver(self) -> str:
        return f"accept stays that forbid {self.what}"

    def admits(self, offer: Offer) -> bool:
        return not isinstance(offer, Stay) or self.what not in offer.forbids


@dataclass(frozen=True)
class RoomType(Filter):
    name = "room_type"
    wanted: RoomWish

    def describe(self) -> str:
        return "no shared rooms" if self.wanted == RoomWish.NOT_SHARED else f"{self.wanted} rooms"

    def waiver(self) -> str:
        if self.wanted == RoomWish.NOT_SHARED:
            return "allow shared rooms"
        return f"allow other than {self.wanted} rooms"

    def admits(self, offer: Offer) -> bool:
        if not isinstance(offer, Stay):
            return True
        if self.wanted == RoomWish.NOT_SHARED:
            return offer.room != Room.SHARED
        return offer.room.value == self.wanted.value

    def implies(self, other: Wish) -> bool:
        unshared = self.wanted != RoomWish.SHARED
        return other == self or (unshared and other == RoomType(RoomWish.NOT_SHARED))
