"""A plan's days, with their text taken apart as the official evaluator takes it apart."""

import re
from dataclasses import dataclass

from wayhold.research.travelplanner.files import unquoted

MEALS = ("breakfast", "lunch", "dinner")
FIELDS = ("current_city", "transportation", *MEALS, "attraction", "accommodation")
BLANKS = ("", "-")
LONGEST_FIELD = 10_000
JOURNEY = re.compile(r"from\s++(?P<start>.+?)(?<!\s)\s++to\s++(?P<end>[^,]+)")


def without_state(city: str) -> str:
    """A space before the bracket stays, and so makes an unknown city."""
    name, _, rest = city.partition("(")
    return name if ")" in rest else city


def journey(text: str) -> tuple[str, str] | None:
    found = JOURNEY.search(text)
    return (without_state(found["start"]), without_state(found["end"])) if found else None


def name_and_city(entry: str) -> tuple[str, str]:
    """Of a name with line breaks, only the last line counts."""
    name, comma, city = entry.rpartition(",")
    return name.rpartition("\n")[2].strip(), without_state(city).strip() if comma else ""


@dataclass(frozen=True)
class Day:
    fields: dict[str, str | None]
    """Lacks any field that is missing, or is neither null nor text of a sane length."""
    filled: int
    """How many keys have a value, whatever the keys are."""

    def entry(self, field: str) -> str:
        """The field's text, or "" if it says nothing."""
        text = self.fields.get(field) or ""
        return "" if text in BLANKS else text

    def blank(self, field: str) -> bool:
        """Null is not blank, so it passes for an entry where the rules only ask for one."""
        return self.fields.get(field) in BLANKS

    @property
    def place(self) -> str:
        return self.fields.get("current_city") or ""

    @property
    def travels(self) -> bool:
        return "from" in self.place

    @property
    def cities(self) -> tuple[str, ...]:
        """Both ends of a day of travel, or the one city; empty if the text can't be read."""
        if self.travels:
            return journey(self.place) or ()
        city = without_state(self.place)
        return (city,) if city else ()

    @property
    def transport(self) -> str:
        return self.entry("transportation")

    @property
    def leg(self) -> tuple[str, str]:
        return journey(self.transport) or journey(self.place) or ("", "")

    @property
    def flight_number(self) -> str | None:
        """None if the day has no flight; "" if its number is not written in the one known way."""
        if "flight number" not in self.transport.lower():
            return None
        return self.transport.partition("Flight Number: ")[2].partition(",")[0]

    @property
    def meals(self) -> list[str]:
        return [entry for meal in MEALS if (entry := self.entry(meal))]

    @property
    def attractions(self) -> list[str]:
        """Whatever follows the last semicolon is never looked at."""
        return self.entry("attraction").split(";")[:-1]

    @property
    def stay(self) -> str:
        return self.entry("accommodation")


def read_days(plan: object) -> tuple[Day, ...] | None:
    """None if no plan was delivered, and no days if what was delivered is not a list."""
    plan = unquoted(plan)
    if not plan:
        return None
    return tuple(map(_day, plan)) if isinstance(plan, list) else ()


def _day(given: object) -> Day:
    if not isinstance(given, dict):
        return Day({}, 0)
    fields = {
        field: text
        for field, text in given.items()
        if field in FIELDS
        and (text is None or (isinstance(text, str) and len(text) <= LONGEST_FIELD))
    }
    return Day(fields, sum(1 for value in given.values() if value and value != "-"))
