"""Amounts that are stated as a difference: `add $300`, `$200 less`, `10% more`."""

from dataclasses import dataclass
from decimal import Decimal

from wayhold.planning.reader.amounts import SMALL, SPENDING, Amount
from wayhold.planning.reader.draft import Wish
from wayhold.planning.reader.negation import AUXILIARIES
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.people import UNITS
from wayhold.planning.reader.tokens import CLAUSE_ENDS, SEGMENT_ENDS, SUBJECTS, Text, Token, use
from wayhold.planning.reader.turns.cues import CHANGES
from wayhold.planning.reader.turns.turn import Turn, beside, segment
from wayhold.trips.money import MAX_MINOR, Money
from wayhold.trips.offers import Kind

UP = (
    "add|adding|added|raise|raised|increase|increased|bump|bumped|boost|up|upped|grow|grown|grew"
    "|rose|risen|stretch|expand|extend|another|extra|additional|more|higher|bigger|+|plus"
)
DOWN = (
    "lower|lowered|reduce|reduced|decrease|decreased|cut|drop|dropped|trim|shave|knock|subtract"
    "|shrink|shrunk|down|off|less|cheaper|smaller|save|minus|remove|deduct|fell|fallen|slash"
)
LEADS = (
    "add|adding|added|another|extra|additional|+|subtract|deduct|save|minus|remove|cut|up|down"
    "|trim|shave|knock|slash|drop"
)
TAILS = "more|extra|higher|bigger|less|cheaper|lower|smaller|off|increase|cut|decrease"
NO_TOTAL = "bonus|gift|card|short|over|under|behind|ahead|towards|toward|back|apart"
FACTORS = {"double": 100, "doubled": 100, "triple": 200, "halve": -50, "halved": -50}
LEAST_BARE = 100
"""With no currency and no word about money, a smaller number could count anything."""


@dataclass(frozen=True)
class Step:
    sign: int
    percent: Decimal | None = None


def tag_steps(text: Text) -> dict[Token, Step]:
    """Makes each difference an amount, so that the usual rules find what it is for."""
    steps: dict[Token, Step] = {}
    for word, link in (("less", "out|from of?"), ("more", "into|onto|on top? of?")):
        for found in find(text, f"MONEY|NUM {link} the|our|my budget|total"):
            text.rename(found.first.next, found.last.prev.prev, word)
    for token in text.every("|".join(FACTORS)):
        if beside(token, SPENDING) or token.next.among("it|that"):
            _as_share(text, steps, token, token, Decimal(FACTORS[token.word]))
    for found in find(text, "in|by half"):
        if verb := beside(found.first, DOWN) if beside(found.first, SPENDING) else None:
            use(verb)
            _as_share(text, steps, found.first, found.last, Decimal(-50))
    for token in text.every("MONEY|NUM"):
        last = token.next if token.next.among("%|percent") else token
        is_count = token.after(TAILS).among(f"{UNITS}|TIME|star") or token.value is None
        if token.tag == "NUM" and last is token and (is_count or token.value < SMALL):
            continue
        cues = _cues(token, last)
        signs = {1 if cue.among(UP) else -1 for cue in cues}
        if len(signs) != 1:
            continue
        for cue in cues:
            text.rename(cue, cue, "about" if cue.start < token.start else "total")
        if last is not token:
            _as_share(text, steps, token, last, token.value * signs.pop())
            continue
        amount = token.value if token.tag == "MONEY" else Amount(token.value, None)
        text.merge(token, token, "MONEY", Amount(abs(amount.number), amount.currency))
        steps[token] = Step(signs.pop())
    return steps


def _as_share(
    text: Text, steps: dict[Token, Step], first: Token, last: Token, percent: Decimal
) -> None:
    token = text.merge(first, last, "MONEY", Amount(Decimal(1), None))
    steps[token] = Step(1 if percent > 0 else -1, abs(percent))


def _cues(amount: Token, last: Token) -> list[Token]:
    """The words that make an amount a difference. In `up to $900`, none does."""
    lead = amount.before("a|an|about|around|roughly|just|only")
    tail = last.after("a|per|night|person|day|each|dollars")
    cues = [tail] if tail.among(TAILS) and not tail.next.among("than") else []
    if tail.among(TAILS) and tail.next.among("than") and tail.next.next.tag != "MONEY":
        cues = [tail]
    if last.next.among("or"):
        return []
    behind = [word for word in amount.behind(f"{SEGMENT_ENDS}|MONEY") if word.among(f"{UP}|{DOWN}")]
    if lead.among("by") or cues or last is not amount:
        # In `add 10% less`, the word after the amount decides.
        return cues + [word for word in behind if not cues or word.among(UP) == tail.among(UP)]
    new_limit = amount.next.among("budget|cap|limit") and lead.among("add|adding")
    if lead.among(LEADS) and not new_limit:
        return [word for word in behind if word.among(UP) == lead.among(UP)]
    if lead.among("of") and lead.prev.among("increase|reduction|cut|decrease"):
        return behind
    return []


def tag_lone_amounts(turn: Turn) -> None:
    """A turn has little else that a large number could be: `2400`, `let's go to 2400`."""
    for number in turn.text.every("NUM"):
        words = segment(number)
        others = [word for word in words if word is not number]
        plain = all(word.among(f"PLAIN|FIX|LESS|:|{CHANGES}") for word in others)
        after = number.after(
            "now|then|instead|please|LESS|for|the|this|our|whole|entire|trip|journey|in|total"
            "|available"
        )
        ends = after.among(f"{SEGMENT_ENDS}|EDGE")
        spends = beside(number, SPENDING) and not number.next.among(UNITS)
        is_year = number.value == turn.request.start.year + 1 or number.prev.among("in")
        if plain and number.value >= LEAST_BARE and (spends or (ends and not is_year)):
            turn.text.merge(number, number, "MONEY", Amount(number.value, None))
    for amount in turn.text.every("MONEY"):
        bare = (
            amount.word[0].isdigit() and amount.value.currency is None and amount.prev.tag == "FIX"
        )
        if bare and amount.value.number < LEAST_BARE and amount.next.among("MARK|EDGE"):
            turn.text.merge(amount, amount, "NUM", amount.value.number)


def apply_steps(turn: Turn, steps: dict[Token, Step]) -> None:
    currency = turn.request.trip_currency
    for wish in list(turn.draft.wishes):
        if not isinstance(wish.value, Money):
            continue
        if wish.value.currency != currency:
            turn.draft.wishes.remove(wish)
            turn.draft.ask(other_currency(currency, "{}"), wish.first)
        elif step := steps.get(wish.first):
            _apply(turn, wish, step)
        elif wish not in turn.implied and not beside(wish.first, "budget|total", CLAUSE_ENDS):
            _doubt(turn, wish)
    for token in steps:
        if not token.used:
            turn.draft.ask("Which amount does {} change: the budget, or a cap?", token)


def _doubt(turn: Turn, wish: Wish) -> None:
    """`Parking is $20` is no budget, and `a hotel under $100` may be about a night."""
    amount = wish.first
    unread = (word for word in segment(amount) if word.tag == "UNKNOWN" and not word.used)
    # A verb that only leads up to the limit is harmless, unlike the one of `we lost $200`.
    strange = any(
        word.next is amount or not word.before(AUXILIARIES).among(f"{SUBJECTS}|to|please")
        for word in unread
        if not word.among(CHANGES)
    )
    if wish.subject == "budget" and (strange or amount.next.among(NO_TOTAL)):
        turn.draft.ask("Is {} the new budget for the whole trip? If so, say that.", amount)
    elif amount.before("about|around|only|us").among("costs|was|paid|spent"):
        turn.draft.ask('Is {} a new limit? If so, say "at most".', amount)
    elif (
        wish.key == Kind.STAY
        and not beside(amount, SPENDING)
        and amount.prev.tag == "LESS"
        and not beside(amount, "on|for")
    ):
        turn.draft.ask(
            'Is {} for a night, or for all the stays? Say "a night" or "in total".', amount
        )


def other_currency(currency: str, said: str) -> str:
    return (
        f"The trip is paid in {currency}, and its currency can't change."
        f" What is {said} in {currency}?"
    )


def _apply(turn: Turn, wish: Wish, step: Step) -> None:
    """With no limit so far, spending less starts from what the trip costs."""
    old: Money | None = turn.held(wish.subject, wish.key)
    if old is None and step.sign < 0 and turn.items and wish.subject != "nightly_cap":
        old = turn.cost(wish.key if isinstance(wish.key, Kind) else None)
    if old is None:
        question = "The trip has no such limit for {} to change. What should the limit be?"
        turn.draft.ask(question, wish.first)
        return
    change = wish.value.minor if step.percent is None else old.minor * step.percent / 100
    minor = int(old.minor + step.sign * change)
    if not 0 < minor <= MAX_MINOR:
        turn.draft.ask(f"The limit is {old}, which can't change by {{}}. What is it?", wish.first)
        return
    wish.value = Money(minor=minor, currency=old.currency)
    wish.soft |= bool(turn.soft.get(wish.subject, wish.key)) and not turn.hard.get(
        wish.subject, wish.key
    )
