"""Modes of travel to use or to avoid, and the longest drive."""

from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.negation import (
    MENTIONS,
    REASONS,
    Stance,
    Verdict,
    is_clouded,
    negator_of,
)
from wayhold.planning.reader.patterns import find, match_at
from wayhold.planning.reader.tokens import SEGMENT_ENDS, SUBJECTS, Token, use
from wayhold.trips.offers import Mode

TRAVEL = "travel|travels|traveling|travelling|transport|transportation|transit|journeys|trips"
DRIVE = "drive|drives|driving|driven|drove"
CAR = "car|cars|vehicle|vehicles|automobile"
OWN = "a|an|the|any|our|my|own|personal|private|family"
HOURS = "hours|hour|hrs|hr|h"
MINUTES = "minutes|minute|mins|min"

BY_LAND, PUBLIC, RENTAL = "land", "public", "rental"
WAYS: dict[Mode | str, tuple[str, ...]] = {
    RENTAL: (
        f"rent|renting|hire|hiring a? {CAR}",
        f"rental|rented|hire {CAR}",
        "car rental|rentals",
    ),
    BY_LAND: (
        f"ground|land|surface|road based? {TRAVEL}",
        "by|on the? land|ground|road",
        "overland",
    ),
    PUBLIC: (f"public|mass {TRAVEL}",),
    Mode.FLIGHT: (
        f"air|airline|airplane|plane|flight|aerial based? {TRAVEL}",
        "by|via air",
        "board|boarding a|an|any? flight|flights|plane|planes|airplane|airplanes",
        "flight|flights|fly|flies|flying|flown|plane|planes|airplane|airplanes|aeroplane|aircraft"
        "|airfare|airfares tickets|ticket|ride|rides?",
    ),
    Mode.CAR: (
        f"self {DRIVE} {CAR}?",
        f"{DRIVE}|operate|operating {OWN}* {CAR} ourselves|myself?",
        f"{DRIVE} by|on|for? our|my? ourselves|myself|own|themselves",
        "behind the wheel",
        "driver|drivers|driving 's? license|licence|licenses|licences",
        "road trip|tripping",
        f"own|personal|private? {CAR}",
        f"{DRIVE}|roadtrip|selfdriving",
    ),
    Mode.TRAIN: ("train|trains|rail|railway|amtrak tickets|ticket|ride|rides?",),
    Mode.BUS: ("bus|buses|busses|greyhound|coaches tickets|ticket|ride|rides?", "by coach"),
    Mode.TAXI: ("taxi|taxis|cab|cabs|taxicab|uber|ubers|lyft|rideshare ride|rides?",),
}
OPPOSITES = {BY_LAND: (Mode.FLIGHT,), PUBLIC: (Mode.CAR, Mode.TAXI)}
ASKS = (
    "by|via|take|taking|use|using|prefer|prefers|only|just|want|like|love|need|book|get|to|will"
    "|would|am|are|be|is|rather|must|should|let|me|us|please|or|/|:|FIX|SOFT|PLACE|DATE|MONEY|NOT"
    "|preferably|ideally|catch|then"
)
LISTING = "including|include|includes|incl|cover|covers|covering|inclusive|regarding|concerning"


def tag_modes(draft: Draft) -> None:
    for way, patterns in WAYS.items():
        for found in find(draft.text, *patterns):
            if not any(token.tag == "MODE" for token in found.first.through(found.last)):
                draft.text.merge(found.first, found.last, "MODE", way)


def read_longest_drive(draft: Draft) -> None:
    for found in find(draft.text, f"n=NUM|an|a unit={HOURS}|{MINUTES}"):
        first, last = found.first, found.last
        minutes = (first.value or 1) * (60 if found["unit"].among(HOURS) else 1)
        if more := match_at(last.next, f"and? n=NUM {MINUTES}", "and a half"):
            minutes, last = minutes + (more["n"].value if more.named else 30), more.last
        around = [*first.behind(SEGMENT_ENDS)][:8], [*last.ahead(SEGMENT_ENDS)][:5]
        drives = [t for side in around for t in side if t.tag == "MODE" and not t.used]
        drive = next((mode for mode in drives if mode.value in (Mode.CAR, BY_LAND)), None)
        bound = first.before("of|about|is|time|MODE|:")
        negator = negator_of(bound, "PLAIN|MODE") if bound.tag == "MORE" else None
        limited = any(t.among("LESS|limit|limited|cap|capped|longest") for s in around for t in s)
        if drive is None or not (negator or (limited and bound.tag != "MORE")):
            continue
        for token in (drive, negator, *(t for t in around[0] if t.among("longest"))):
            use(token or drive)
        stretch = match_at(
            last.after("MODE|of|LESS"), "at a time|stretch", "a|per|each day|leg|way"
        )
        draft.wish("longest_drive_minutes", int(minutes), first, last)
        if stretch:
            stretch.use()


def read_modes(draft: Draft, verdicts: dict[Token, Verdict]) -> None:
    wanted = []
    alternatives = True
    for token in draft.text.every("MODE"):
        verdict = verdicts[token]
        stance = _stance(token, verdict.stance)
        if stance == Stance.UNSURE:
            alternatives &= not token.next.among("back|home|or") and not token.prev.among("or")
            continue
        if token.value in OPPOSITES:
            if stance == Stance.WANT:
                for mode in OPPOSITES[token.value]:
                    draft.wish("mode", Stance.REFUSE, token, key=mode)
            elif stance == Stance.EASY:
                use(token)
            else:
                continue
        elif stance == Stance.WANT and token not in draft.dropped:
            wanted.append(token)
        elif stance is None:
            use(token)
        else:
            draft.wish(
                "mode", stance, token, key=Mode.CAR if token.value == RENTAL else token.value
            )
        verdict.use()
    # `Fly to Austin, then drive to Dallas` gives each leg its mode, which a request can't hold.
    alternatives &= all(
        later.value == wanted[0].value or any(t.among("or|/|FIX|and") for t in _since_mode(later))
        for later in wanted[1:]
    )
    for token in wanted if alternatives else ():
        draft.wish("mode", Stance.WANT, token, key=token.value)


def _since_mode(token: Token) -> list[Token]:
    between = list(token.behind("MODE"))
    return [] if any(other.tag == "PLACE" for other in between) else between


def _stance(token: Token, stance: Stance) -> Stance | None:
    """None where the mode is only named: `the budget covers flights`."""
    if is_clouded(token, strictly=stance == Stance.WANT) or _is_qualified(token):
        return Stance.UNSURE
    if stance != Stance.WANT:
        return stance
    lead = token.before("a|an|the|our|my|take|use|go|travel|by|also|either|to|be|MODE|or")
    if lead.among("can|could|may|might|able|such as|eg") and not lead.prev.among("only"):
        return Stance.EASY
    if _is_listed(token):
        return None
    # To require a mode rules out all others, so it takes words that plainly ask for it.
    lead = token.before("a|an|the|our|my|some|also|either|really|definitely|both|round trip")
    asks = (
        lead.used or token.opens_line or lead.among(f"{ASKS}|{SEGMENT_ENDS}|{SUBJECTS}|{MENTIONS}")
    )
    asks |= lead.among("on|for") and lead.prev.among(
        "plan|planning|insist|opt|preference|looking|go|going|PLACE"
    )
    return stance if asks and token.value != RENTAL else Stance.UNSURE


def _is_listed(token: Token) -> bool:
    if not token.word.endswith(("s", "fare")):
        return False
    lead = token.before("the|all|our|of|,|and|hotel|hotels|lodging|food|meals|accommodation|MODE")
    about_money = any(other.among("MONEY|budget|cost|costs") for other in token.behind())
    others = token.after(",|and").among("hotel|hotels|lodging|food|meals|accommodations|stays")
    return (lead.among(LISTING) and (about_money or others)) or (
        about_money and token.next.among("included")
    )


def _is_qualified(token: Token) -> bool:
    """Whether only some legs are meant: `flights with layovers`, `driving at night`, `fly home`."""
    if token.next.joined and not token.next.used and not token.next.among("free|less|wise|related"):
        return True
    if token.next.among("between") and token.next.after("the").among("cities|destinations"):
        return False
    if token.next.among("back|home|between|much|far|overnight|MORE|LESS|too"):
        return not token.after("MORE|LESS").used
    if not token.next.among("with|at|on|in|after|before|that|which|from|to|during|for|through"):
        return False
    for later in token.ahead(f"{SEGMENT_ENDS}|{SUBJECTS}|{REASONS}"):
        if later.among("night|back|home|return|UNKNOWN") and not later.used:
            return True
        if later.used or later.tag != "PLAIN":
            break
    return False
