"""Writes a turn's wishes into the request. Where the two disagree, the turn holds."""

import operator
from typing import Any

from wayhold.planning.reader.assembly import LISTS, settle_all, uncorrected
from wayhold.planning.reader.draft import Wish
from wayhold.planning.reader.negation import Stance
from wayhold.planning.reader.quality import KIND
from wayhold.planning.reader.tokens import Token
from wayhold.planning.reader.turns.cues import BARS, RULES, SWAPS, Drop
from wayhold.planning.reader.turns.lifting import FIRM
from wayhold.planning.reader.turns.terms import SIDES, Terms
from wayhold.planning.reader.turns.turn import Turn, beside
from wayhold.trips.offers import Kind
from wayhold.trips.request import RoomWish

STRICTER = {
    **dict.fromkeys(("budget", "caps", "nightly_cap", "longest_drive_minutes"), operator.lt),
    **dict.fromkeys(("cuisines", "rated", "min_rating"), operator.gt),
}
"""A preference that asks for more than the hard wish can stand beside it."""
INDIFFERENT = {"care", "matter", "picky", "fussy", "fussed", "bothered", "particular", "without"}
UNSHARED = {RoomWish.ENTIRE, RoomWish.PRIVATE}


def merge(turn: Turn) -> None:
    wishes, dropped = [], turn.draft.dropped
    for wish in _stated(turn):
        if wish.first in dropped and wish not in turn.implied:
            wishes += _take_back(turn, wish, dropped[wish.first])
        elif wish.subject == "absent":
            turn.lift("house_rules", wish.key)
        elif wish.subject == "room":
            _accept_room(turn, wish)
        elif wish.value == Stance.EASY:
            _accept(turn, wish)
        else:
            wishes.append(wish)
    _clear_replaced(turn, wishes)
    for soft in (False, True):
        settled = settle_all(turn.draft, [wish for wish in wishes if wish.soft == soft])
        times = _moved_times(turn, wishes) | settled.pop("times", {})
        for subject, values in settled.items():
            for key, value in values.items():
                _state(turn, soft, subject, key, value, times.get(key))


def _stated(turn: Turn) -> list[Wish]:
    """In `a cheaper hotel, under $90 a night`, the limit that is given holds.

    A rating for no kind in particular is for the item pointed at, or changes those that stand.
    """
    wishes = uncorrected(turn.draft.wishes)
    given = {(wish.subject, wish.key) for wish in wishes if wish not in turn.implied}
    pointed = [wish.key for wish in turn.implied if wish.subject == "min_rating"]
    rated = pointed or turn.keys_of("min_rating")
    return [
        wish
        for wish in wishes
        if not (wish in turn.implied and (wish.subject, wish.key) in given)
        and not (rated and _rates_anything(wish, wishes) and wish.key not in rated)
    ]


def _rates_anything(wish: Wish, wishes: list[Wish]) -> bool:
    both = sum(other.first is wish.first for other in wishes) > 1
    return wish.subject == "min_rating" and both and not beside(wish.first, KIND)


def _moved_times(turn: Turn, wishes: list[Wish]) -> dict[str, int]:
    """A cuisine named with no number keeps its own, also where it changes sides."""
    return {
        wish.key: (turn.held if wish.soft or beside(wish.first, FIRM) else turn.hard.get)(
            "cuisines", wish.key
        )
        for wish in wishes
        if wish.subject == "cuisine" and isinstance(wish.key, str)
    }


def _take_back(turn: Turn, wish: Wish, cue: Token) -> list[Wish]:
    """Lifts a wish, and gives any refusal that dropping the thing amounts to."""
    subject, key = wish.subject, wish.key
    if subject in ("mode", "cuisine", "place"):
        wanted, refused = LISTS[subject, Stance.WANT], LISTS[subject, Stance.REFUSE]
        is_rule = beside(wish.first, RULES) is not None
        if wish.value == Stance.REFUSE or (is_rule and turn.held(refused, key)):
            turn.lift(refused, key)
        elif not (is_rule and beside(wish.first, BARS)):
            was_wanted = turn.lift(wanted, key)
            stays = cue.value == Drop.REMOVE and _is_on_trip(turn, wish) and not is_rule
            # As in a first request, `we don't need flights` is a polite way to refuse them.
            refuses = cue.value != Drop.WAIVE or (subject == "mode" and "need" in cue.word)
            if stays or (refuses and not was_wanted and not is_rule):
                return [Wish(Stance.REFUSE, wish.first, wish.last, subject, key, wish.soft)]
    elif subject in ("house_rule", "absent"):
        turn.lift("house_rules", key)
    elif subject in ("room", "room_type"):
        named = key or wish.value
        if turn.held("room_type") == named or named == RoomWish.NOT_SHARED:
            turn.lift("room_type")
        elif named == RoomWish.SHARED and cue.value == Drop.REMOVE and not turn.held("room_type"):
            return [Wish(RoomWish.NOT_SHARED, wish.first, wish.last, "room_type")]
    elif subject == "full_days":
        turn.trip["full_days"] = False
    elif subject == "window":
        _lift_window(turn, wish)
    elif subject == "min_rating":
        turn.lift(subject, key)
        turn.lift("rated", (key, wish.value))
    elif subject != "times":
        turn.lift(subject, key)
    return []


def _lift_window(turn: Turn, wish: Wish) -> None:
    """The time itself names a window whose legs the turn leaves vague."""
    if not turn.lift("windows", wish.key):
        for key in turn.keys_of("windows"):
            if turn.held("windows", key) == wish.value:
                turn.lift("windows", key)


def _is_on_trip(turn: Turn, wish: Wish) -> bool:
    offers = [item.offer for item in turn.items]
    if wish.subject == "mode":
        return any(offer.kind == Kind.TRANSPORT and offer.mode == wish.key for offer in offers)
    return wish.subject == "place" and wish.key in (*turn.stops, *(one.name for one in offers))


def _accept(turn: Turn, wish: Wish) -> None:
    """A mode that is fine joins any that are required. To `allow` one only lifts its ban."""
    unbanned = turn.lift(LISTS[wish.subject, Stance.REFUSE], wish.key)
    cue = beside(wish.first, "EASY")
    if cue and not INDIFFERENT.isdisjoint(cue.word.split()):
        turn.lift(LISTS[wish.subject, Stance.WANT], wish.key)
    elif wish.subject == "mode" and not (unbanned and beside(wish.first, "allow")):
        for terms in (turn.hard, turn.soft):
            if terms.keys_of("required_modes"):
                terms.put("required_modes", wish.key)


def _accept_room(turn: Turn, wish: Wish) -> None:
    """Widens the room type to the narrowest that takes this one in."""
    turn.understood = True
    for terms in (turn.hard, turn.soft):
        held = terms.get("room_type")
        if wish.value == Stance.REFUSE:
            if held == wish.key:
                terms.drop("room_type")
        elif held and held != wish.key:
            if RoomWish.SHARED in (held, wish.key):
                terms.drop("room_type")
            else:
                terms.put("room_type", None, RoomWish.NOT_SHARED)


def _clear_replaced(turn: Turn, wishes: list[Wish]) -> None:
    """A new way to travel replaces the old one. So does a cuisine, given `instead`."""
    wanted = [wish for wish in wishes if wish.value == Stance.WANT]
    modes = [wish for wish in wanted if wish.subject == "mode"]
    if modes and not beside(modes[0].first, "also|too|as well|add"):
        for mode in set(turn.keys_of("required_modes")) - {wish.key for wish in modes}:
            turn.lift("required_modes", mode)
    cuisines = [wish for wish in wanted if wish.subject == "cuisine"]
    named_old = any(word.tag == "CUISINE" for word in turn.draft.dropped) or any(
        (wish.subject, wish.value) == ("cuisine", Stance.REFUSE) for wish in wishes
    )
    cue = next(filter(None, (beside(w.first, f"instead|{SWAPS}") for w in cuisines)), None)
    held = turn.hard.keys_of("cuisines") or turn.soft.keys_of("cuisines")
    if cue and not named_old:
        old = [name for name in held if name not in {wish.key for wish in cuisines}]
        if len(old) > len(cuisines) and not beside(cue, "cuisine|cuisines"):
            turn.draft.ask("Which cuisine does {} replace?", cuisines[0].first)
        for name in old:
            turn.lift("cuisines", name)


def _state(turn: Turn, soft: bool, subject: str, key: Any, value: Any, times: int | None) -> None:
    field = LISTS.get((subject, value)) if isinstance(value, Stance) else subject
    if isinstance(value, Stance):
        other = Stance.REFUSE if value == Stance.WANT else Stance.WANT
        if opposite := LISTS.get((subject, other)):
            turn.lift(opposite, key)
        value = True
    if field == "cuisines":
        value = times or 1
    if field == "full_days":
        turn.trip["full_days"] = None if soft and value else value
    elif field == "budget" and value is None:
        turn.lift("budget")
    elif field == "window":
        for terms in (turn.hard, turn.soft):
            _make_room(terms, key, value)
        _put(turn, soft, "windows", key, value)
    elif field:
        _put(turn, soft, field, key, value)
    if field == "include":
        _leave_other_stays(turn, key)


def _put(turn: Turn, soft: bool, field: str, key: Any, value: Any) -> None:
    own, other = (turn.soft, turn.hard) if soft else (turn.hard, turn.soft)
    if field == "room_type" and _asks_more(field, key, own.get(field), value):
        return  # A private room is not shared already.
    own.put(field, key, value)
    hard, preferred = turn.hard.get(field, key), turn.soft.get(field, key)
    if hard and preferred and not _asks_more(field, key, preferred, hard):
        other.drop(field, key)


def _asks_more(field: str, key: Any, preferred: Any, hard: Any) -> bool:
    if field == "windows":
        return bool(preferred > hard if key[2] == "earliest" else preferred < hard)
    if field == "room_type":
        return hard == RoomWish.NOT_SHARED and preferred in UNSHARED
    return field in STRICTER and STRICTER[field](preferred, hard)


def _make_room(terms: Terms, key: tuple[str, str, str], time: Any) -> None:
    """Takes away the limits that leave no time beside this one, on the legs that it binds."""
    legs, event, side = key
    for old in terms.keys_of("windows"):
        limit = terms.get("windows", old)
        shared = "every" in (legs, old[0]) or legs == old[0]
        crossed = limit <= time if side == SIDES[0] else limit >= time
        if shared and old[1] == event and old[2] != side and crossed:
            terms.drop("windows", old)
            if old[0] == "every" != legs:
                rest = "return" if legs == "outbound" else "outbound"
                terms.put("windows", (rest, *old[1:]), limit)


def _leave_other_stays(turn: Turn, name: str) -> None:
    """A city has one stay, so naming a new one gives up the wish for the old."""
    new = turn.landmarks.get(name)
    for other in turn.keys_of("include") if new and new.kind == Kind.STAY else ():
        old = turn.landmarks.get(other)
        if old and new and other != name and (old.kind, old.city) == (new.kind, new.city):
            turn.lift("include", other)
