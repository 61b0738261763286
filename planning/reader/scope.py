"""Which wishes `if possible` turns into preferences. In doubt, a wish stays hard."""

from collections import defaultdict

from wayhold.planning.reader.draft import Draft, Wish
from wayhold.planning.reader.negation import LINKS
from wayhold.planning.reader.tokens import CLAUSE_ENDS, STOPS, SUBJECTS, Token, use

FIRM = "must|need|needs|require|required|definitely|essential|budget"


def mark_preferences(draft: Draft) -> None:
    at: dict[Token, list[Wish]] = defaultdict(list)
    for wish in draft.wishes:
        for token in wish.first.through(wish.last):
            at[token].append(wish)
    for marker in draft.text.every("SOFT"):
        covered = [] if _leads(marker) else _behind(marker, at)
        if covered is not None:
            use(marker)
            for token in covered or _ahead(marker, at):
                for wish in at[token]:
                    wish.soft = True


def _leads(marker: Token) -> bool:
    """Whether the marker opens its clause, as in `; if possible, …` and `, and if possible …`."""
    ends = marker.after(",|)|please|too|though").among(f"{STOPS}|and|but") or marker.next.opens_line
    if marker.next.among(":") or (marker.opens_line and not ends):
        return True
    return not ends and marker.before("only|it|would|be|is").among(f"{CLAUSE_ENDS}|,|and|also|-")


def _behind(marker: Token, at: dict[Token, list[Wish]]) -> list[Token] | None:
    """The last wish or list before the marker. None if that is something that no rule read."""
    for token in marker.behind("EDGE" if marker.prev.among(STOPS) else STOPS):
        if token in at:
            covered = [token]
            while (item := covered[-1].before(LINKS)) in at and item.tag == token.tag:
                apart = item.tag == "CUISINE" and at[item][0].value != at[token][0].value
                if apart or item.prev is item or token.tag in ("MONEY", "TIME"):
                    break
                covered.append(item)
            return covered + _adjectives(covered[-1], at)
        # In `BBQ twice, more if you can`, only the `more` is a preference.
        if token.among("UNKNOWN|more|better|less") and not token.used:
            return None
        if token.among(f"{SUBJECTS}|DATE|PLACE") and not marker.after(",").among(STOPS):
            break
    return []


def _adjectives(noun: Token, at: dict[Token, list[Wish]]) -> list[Token]:
    """`A pet-friendly private room` is one thing."""
    earlier = noun.prev
    together = earlier.among("RULE|RATING") and noun.among("ROOM|RULE|RATING")
    return [earlier] if together and earlier in at and earlier.prev.tag != "NOT" else []


def _ahead(marker: Token, at: dict[Token, list[Wish]]) -> list[Token]:
    covered: list[Token] = []
    heading, started = marker.next.among(":"), False
    for token in marker.ahead(CLAUSE_ENDS):
        if started and not heading:
            in_list = covered and token.after(LINKS).tag == covered[-1].tag
            if token.among(f"{FIRM}|{SUBJECTS}") or (token.among(",") and not in_list):
                break
        if heading and token.among("must") and started:
            break
        if token in at:
            covered.append(token)
        started |= token in at or token.tag == "UNKNOWN"
    return covered
