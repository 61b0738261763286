"""Room types and house rules."""

from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.negation import MENTIONS, Stance, Verdict, is_clouded
from wayhold.planning.reader.patterns import find, match_at
from wayhold.planning.reader.phrases import BE, LIMITS
from wayhold.planning.reader.tokens import SEGMENT_ENDS, Text, Token, use
from wayhold.trips.offers import HouseRule
from wayhold.trips.request import RoomWish

ROOMS = "room|rooms|bedroom|bedrooms"
HOMES = (
    "home|homes|house|houses|apartment|apartments|apt|flat|flats|condo|unit|units|place|places"
    "|property|properties|airbnb|suite|suites|residence|residences|dwelling|dwellings|villa|villas"
    "|cabin|cabins|cottage|cottages|premises"
)
STAYS = (
    "accommodation|accommodations|accomodation|accomodations|lodging|lodgings|hotel|hotels|housing"
    "|quarters|space|spaces|stays|rental|rentals|motel|motels"
)
ANY_STAY = f"{ROOMS}|{HOMES}|{STAYS}"
OURSELVES = "all? to|for ourselves|myself|themselves"
ALLOW = (
    "allow|allows|allowed|allowing|permit|permits|permitted|permitting|permissible|accept|accepts"
    "|accepted|accepting|welcome|welcomes|welcomed|welcoming|accommodate|accommodates"
    "|accommodating|suitable|friendly|tolerate|tolerates|cater|caters|catering|appropriate"
)
ANIMALS = (
    "pet|pets|dog|dogs|doggo|doggy|pooch|pup|pups|puppy|puppies|cat|cats|kitten|kittens|kitty"
    "|animal|animals|labrador|retriever|poodle|beagle|terrier|corgi|husky|bulldog|dachshund|pug"
    "|chihuahua|spaniel|collie|rabbit|parrot"
)
RULES = {
    HouseRule.PETS: (
        "furry|fur friend|friends|companion|companions|baby|babies|family members|member?",
        "NUM legged friend|friends|companion|companions",
        f"beloved|small|little|big|large|golden|family|furry|elderly|service*"
        f" {ANIMALS} owners|owner|lovers?",
    ),
    HouseRule.SMOKING: (
        "smoking|smoke|smokes|smoker|smokers|cigarette|cigarettes|cigar|cigars area|areas?",
    ),
    HouseRule.PARTIES: (
        "parties|partying|partygoers",
        "social? gatherings|gathering|festivities",
        "social events",
        "get togethers|together",
    ),
    HouseRule.VISITORS: (
        "outside? visitors|visitor|visitation|visitations",
        "friends|people|family|relatives|guests can|may|could|to visit|come|stop me|us|by|over",
        "entertain|entertaining at|in|there",
        "have|having|invite|inviting some|a|our|my|few* friends|people|guests|family|company over",
    ),
    HouseRule.CHILDREN: ("child|children|kid|kids|family|baby|toddler friendly|safe|oriented",),
}
HOSTING = (
    "host|hosting|throw|throwing|hold|holding|have|having|organize|organizing|plan|planning|for"
    "|receive|receiving|entertain|entertaining|invite|inviting|expect|expecting|to|can"
)


def tag_lodging(text: Text) -> None:
    _tag_rooms(text)
    for rule, patterns in RULES.items():
        for found in find(text, *patterns):
            other_sense = "hot|see|seeing|watch|wild|solo|lone|single|first time"
            minded = found.last.next.among("sitter|sitters|sitting")
            if not (minded or found.first.before("some|the").among(other_sense)):
                text.merge(found.first, found.last, "RULE", rule)
    for token in text.every("party|events|celebration|celebrations"):
        if _is_festivity(token):
            text.merge(token, token, "RULE", HouseRule.PARTIES)
    for found in find(text, "friends|relatives|people will|may|might be? PLAIN"):
        if found.last.word.endswith((" by", " over")):  # `stopping by` is one token.
            text.merge(found.first, found.last, "RULE", HouseRule.VISITORS)
    for token in text.every("guest|guests"):
        if not token.prev.among("NUM|of|other|fellow|with|solo|lone|single"):
            text.merge(token, token, "RULE", HouseRule.VISITORS)
    for found in find(
        text, "rule=RULE friendly|friendliness|allowed|permitted|welcome|ok|okay|tolerant"
    ):
        text.merge(found.first, found.last, "RULE", found["rule"].value)
    for found in find(text, "n=NUM rule=RULE"):
        agrees = found["rule"].word.endswith("s") or found["n"].value == 1
        if (
            found["rule"].value == HouseRule.PETS
            and agrees
            and not found.first.prev.among("for|of")
        ):
            text.merge(found.first, found.last, "RULE", HouseRule.PETS)


def _is_festivity(token: Token) -> bool:
    """Unlike `a party of five` and `our party`."""
    # `For a celebration` is the reason for the trip.
    if token.among("celebration") and token.before("a|small|little|big|birthday").among(
        "for|to|plan|planning"
    ):
        return False
    if token.next.among("of|size") or token.prev.among("our|my|the|person|people|travel|whole"):
        return False
    lead = token.before("a|an|small|little|big|birthday|bachelor|bachelorette|house")
    if token.among("party") and token.next.among(
        f"{ALLOW}|{ANY_STAY}|rules|policy|approved|{LIMITS}"
    ):
        return True
    return lead.among(f"{HOSTING}|{ALLOW}") and not (lead.among("for") and token.next.tag == "NUM")


def _tag_rooms(text: Text) -> None:
    kinds = {
        RoomWish.ENTIRE: (
            f"entire|whole|full|complete ,? and? private? hotel|guest? {ANY_STAY} {OURSELVES}",
            f"entire|whole {HOMES} or|/ {HOMES}",
            f"entire|whole ,? and? private? hotel|guest? {ANY_STAY}",
            f"full|complete {ROOMS}|apartment|house",
            "entirely|completely|wholly|all|exclusively ours|mine",
            "ours|mine alone",
            f"entirely|completely|wholly {OURSELVES}",
            f"{HOMES} {OURSELVES}",
            "our|my own place|apartment|house|home",
            f"{ROOMS}|{STAYS} in their|its entirety",
        ),
        RoomWish.PRIVATE: (f"private hotel|guest? {ROOMS}",),
        RoomWish.NOT_SHARED: (
            "unshared|nonshared",
            f"{ROOMS}|{STAYS} {OURSELVES}",
            f"our|my own {ROOMS}|space",
        ),
        RoomWish.SHARED: (
            f"shared|communal hotel|living? {ANY_STAY}|dorm|dorms",
            f"share|sharing a|an|the|our|my|any? {ANY_STAY} with others|strangers|anyone",
            f"share|sharing a|an|the|our|my|any? {ANY_STAY}",
            f"{ROOMS} sharing",
            "dorm|dorms|dormitory|dormitories room|rooms|bed|beds?",
        ),
    }
    for kind, patterns in kinds.items():
        for found in find(text, *patterns):
            if not any(token.tag == "ROOM" for token in found.first.through(found.last)):
                text.merge(found.first, found.last, "ROOM", kind)
    # An adjective apart from its noun: `rooms that are private`, `private, pet-friendly rooms`.
    alone = {"private": RoomWish.PRIVATE, "entire": RoomWish.ENTIRE}
    for token in text.every("private|entire|shared|share|sharing"):
        if token.tag != "ROOM" and _describes_stay(token):
            text.merge(token, token, "ROOM", alone.get(token.word, RoomWish.SHARED))


def _describes_stay(token: Token) -> bool:
    if token.among("share|sharing"):
        return token.before("to|want|be|like").among("not|no|without|avoid|mind|happy to") and (
            token.next.among("with|MARK|EDGE|and")
        )
    if token.next.among("bathroom|bathrooms|bath|kitchen|pool|tour|tours|beach|MODE|jet|driver"):
        return False
    if token.among("entire"):
        ends = token.next.among(f"{SEGMENT_ENDS}|ones|rather than") or token.next.joined
        if not (ends or token.next.among("pet|smoking|child|kid|party|visitor|non|unshared")):
            return False
    near = (*token.behind(), *token.ahead())
    return token.among("shared") or any(other.among(f"{ANY_STAY}|ROOM|stay") for other in near)


def read_rooms(draft: Draft, verdicts: dict[Token, Verdict]) -> None:
    read: list[tuple[Token, RoomWish]] = []
    rooms = draft.text.every("ROOM")
    for token in rooms:
        stance, kind = verdicts[token].stance, token.value
        if stance == Stance.UNSURE or is_clouded(token, strictly=kind == RoomWish.SHARED):
            continue
        if stance == Stance.REFUSE and kind != RoomWish.SHARED:
            if len(rooms) == 1 and not _is_unneeded(verdicts[token]):
                continue
            stance = Stance.EASY  # `a private room, not an entire home`
        verdicts[token].use()
        use(token)
        if company := match_at(
            token.next, "with any? others|strangers|anyone|other people|guests?"
        ):
            company.use()
        if stance == Stance.EASY:
            draft.wish("room", verdicts[token].stance, token, key=kind)
        else:
            read.append((token, RoomWish.NOT_SHARED if stance == Stance.REFUSE else kind))
    kinds = {kind for _, kind in read}
    either = any(token.after("or|a|an").tag == "ROOM" and token.next.among("or") for token in rooms)
    for token, kind in read:
        # Beside another type, a bare `private` only explains it: `private, non-shared rooms`.
        if (token.word == "private" and len(kinds) > 1) or (
            kind == RoomWish.NOT_SHARED and any(_is_narrower(*other) for other in read)
        ):
            continue
        if either and kinds == {RoomWish.PRIVATE, RoomWish.ENTIRE}:
            kind = RoomWish.NOT_SHARED
        draft.wish("room_type", kind, token)


def _is_narrower(token: Token, kind: RoomWish) -> bool:
    return kind in (RoomWish.PRIVATE, RoomWish.ENTIRE) and token.word != "private"


def read_house_rules(draft: Draft, verdicts: dict[Token, Verdict]) -> None:
    for token in draft.text.every("RULE"):
        verdict = verdicts[token]
        stance = _unrestricted(token, verdict)
        elsewhere = token.next.among("restaurants|restaurant|activities|attractions|park|parks")
        if stance == Stance.UNSURE or elsewhere or (" " not in token.word and is_clouded(token)):
            continue
        if stance == Stance.WANT:
            draft.wish("house_rule", stance, token, key=token.value)
        elif stance == Stance.EASY or is_only_absent(token, verdict):
            draft.wish("absent", stance, token, key=token.value)
        else:
            continue
        verdict.use()


def _unrestricted(token: Token, verdict: Verdict) -> Stance:
    """`No smoking restrictions` and `open to visitors` ask the stay to allow them."""
    if verdict.stance == Stance.REFUSE and token.next.among(LIMITS):
        return Stance.WANT
    if verdict.stance == Stance.EASY and verdict.cues:
        cue = verdict.cues[0]
        of_stay = not cue.before(f"{BE}|do|would|also|really|all").among("i|we")
        if (
            cue.value
            or token.prev.among(ALLOW)
            or (of_stay and cue.value is None and cue.tag != "NOT")
        ):
            return Stance.WANT
    return verdict.stance


def _is_unneeded(verdict: Verdict) -> bool:
    return any(cue.next.among("need|require") for cue in verdict.cues)


def is_only_absent(token: Token, verdict: Verdict) -> bool:
    """`We have no pets` asks for nothing. `A hotel with no pets` does, and it can't be applied."""
    if _is_unneeded(verdict):
        return True
    before = list(token.behind(f"{SEGMENT_ENDS}|{MENTIONS}"))
    of_stay = (
        token.next.among(f"free|{ANY_STAY}")
        or token.word.endswith(("friendly", "allowed", "permitted"))
        or token.after(f"{BE}|NOT").among(ALLOW)
        or any(other.among(f"{ANY_STAY}|{ALLOW}|allergic|allergy|hate") for other in before)
    )
    own = token.prev.prev.among("do") or any(other.among("i|we|us") for other in before)
    return not of_stay and (own or not token.among("smoking|smoke|parties|partying"))
