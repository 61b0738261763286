"""The words of an episode. They are model-written templates, filled from a query's fields."""

import datetime as dt
from collections.abc import Sequence
from random import Random

from wayhold.research.flex.details import DatedQuery, Detail, Preference

OPENINGS = (
    "Please plan a {days}-day trip from {origin} to {where}, from {start} to {end}.",
    "Could you put together a travel plan that leaves {origin} on {start}, visits {where} and"
    " ends on {end}?",
    "{we} need an itinerary for {days} days, departing from {origin} and heading to {where}. The"
    " dates are {start} through {end}.",
    "Help {us} organize a trip to {where} between {start} and {end}, starting in {origin}.",
)
BUDGETS = (
    "{our} budget is {amount}.",
    "The budget for this trip is {amount}.",
    "Keep the total cost under {amount}.",
    "{we} can spend up to {amount} in total.",
    "The whole trip must not cost more than {amount}.",
    "Please stay within a budget of {amount}.",
    "{we} have {amount} to spend.",
)
PARTIES = (
    "There are {count} of us.",
    "The trip is for {count} people.",
    "We are a group of {count}.",
    "The number of travelers is {count}.",
    "Please plan for {count} people.",
    "{count} people will be going on this trip.",
)
HOUSE_RULES = (
    "The accommodation must allow {rule}.",
    "{we} need a place to stay where {rule} {are} allowed.",
    "Please only book lodging that permits {rule}.",
    "Avoid accommodations that prohibit {rule}.",
)
REASONS = {
    "smoking": "{we} want to be able to smoke where {we} stay.",
    "parties": "{we} plan to throw a party at {our} accommodation.",
    "children under 10": "The lodging has to be suitable for children under 10.",
    "visitors": "{we} will have visitors over at {our} accommodation.",
    "pets": "{we} will be bringing {our} pets.",
}
ROOMS = (
    "{we} would like {room}.",
    "Please book {room}.",
    "The accommodation should be {room}.",
    "{we} prefer to stay in {room}.",
)
ROOM_NAMES = {
    "entire room": ("an entire room", "entire rooms", "an entire home or apartment"),
    "private room": ("a private room", "private rooms"),
    "shared room": ("a shared room", "shared rooms"),
    "not shared room": ("a room that is not shared", "non-shared rooms"),
}
CUISINES = (
    "{we} would like to try {cuisines} food.",
    "Please include {cuisines} cuisine.",
    "{we} want to eat at {cuisines} restaurants during the trip.",
    "For meals, {we} enjoy {cuisines}.",
    "Make sure {we} get to have {cuisines} dishes.",
)
BANS = {
    "no flight": ("{we} do not want to fly.", "No flights, please."),
    "no self-driving": ("{we} will not be driving.", "Please avoid self-driving."),
}
PREFERRED_CUISINES = (
    "If possible, {we} would like to eat {cuisine} food at least {times} times.",
    "Include {cuisine} restaurants at least {times} times if possible.",
    "{we} want at least {times} {cuisine} meals, if possible.",
)
PREFERRED_RATINGS = (
    "If possible, {we} would like to visit restaurants rated {rating} or higher at least {times}"
    " times.",
    "Include at least {times} restaurants with a minimum rating of {rating} if possible.",
    "{we} want at least {times} meals at places rated at least {rating}, if possible.",
)
AFTERTHOUGHTS = ("", "", "", "Also, ", "Actually, ", "One more thing: ", "I forgot to mention: ")
NUMBERS = "zero one two three four five six seven eight nine ten"
ALONE = {"we": "I", "us": "me", "our": "my"}
TOGETHER = {"we": "we", "us": "us", "our": "our"}


class Speaker:
    """Says what one query has. It is given a query without what is still withheld."""

    def __init__(self, query: DatedQuery, seed: str) -> None:
        self._query = query
        self._dice = Random(seed)

    def request(self) -> str:
        """All of the query, as a first turn."""
        query = self._query
        where = query.dest
        if query.days > 3:  # The benchmark's longer trips name a state.
            cities = "city" if query.visiting_city_number == 1 else "cities"
            where = f"{self._number(query.visiting_city_number)} {cities} in {where}"
        start, end = self._dates(query.start, query.end)
        opening = self._fill(
            OPENINGS, days=query.days, origin=query.org, where=where, start=start, end=end
        )
        wishes = [self._tell(detail) for detail in query.details]
        if ban := query.local_constraint.transportation:
            wishes.append(self._fill(BANS[ban]))
        self._dice.shuffle(wishes)
        return " ".join(map(_capitalised, [opening, *wishes]))

    def later(self, news: Detail | Preference) -> str:
        """One sentence, as a later turn."""
        sentence = self._tell(news) if isinstance(news, Detail) else self._prefer(news)
        if opener := self._dice.choice(AFTERTHOUGHTS):
            initial = sentence[0] if sentence.startswith("I ") else sentence[0].lower()
            return opener + initial + sentence[1:]
        return _capitalised(sentence)

    def _tell(self, detail: Detail) -> str:
        query, wishes = self._query, self._query.local_constraint
        match detail:
            case Detail.BUDGET:
                form = self._dice.choice(("${:,.2f}", "${:.2f}", "{:,.2f} dollars", "{:.2f}"))
                return self._fill(BUDGETS, amount=form.format(query.budget).replace(".00", ""))
            case Detail.PARTY:
                return self._fill(PARTIES, count=self._number(query.people_number))
            case Detail.HOUSE_RULE:
                rule = str(wishes.house_rule)
                are = "is" if rule == "smoking" else "are"
                return self._fill((*HOUSE_RULES, REASONS[rule]), rule=rule, are=are)
            case Detail.ROOM_TYPE:
                return self._fill(ROOMS, room=self._dice.choice(ROOM_NAMES[str(wishes.room_type)]))
            case Detail.CUISINE:
                *others, last = wishes.cuisine or ()
                listed = f"{', '.join(others)} and {last}" if others else last
                return self._fill(CUISINES, cuisines=listed)

    def _prefer(self, wish: Preference) -> str:
        forms = PREFERRED_CUISINES if wish.cuisine else PREFERRED_RATINGS
        times = self._number(wish.times)
        return self._fill(forms, cuisine=wish.cuisine, rating=wish.rating, times=times)

    def _fill(self, forms: Sequence[str], **words: object) -> str:
        # "We" would give away that there is a party still to be told of.
        pronouns = TOGETHER if self._query.people_number > 1 else ALONE
        return self._dice.choice(forms).format(**pronouns, **words)

    def _number(self, number: int) -> str:
        return self._dice.choice([str(number), *NUMBERS.split()[number : number + 1]])

    def _dates(self, *dates: dt.date) -> list[str]:
        form = self._dice.choice(("{0:%B} {0.day}, {0.year}", "{0.day} {0:%B %Y}", "{0:%Y-%m-%d}"))
        return [form.format(date) for date in dates]


def _capitalised(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]
