"""Second thoughts that name only a value: `3 people, sorry, 4`, or `$900, not $800`."""

from wayhold.planning.reader.amounts import Amount
from wayhold.planning.reader.dates import Written
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.people import UNITS
from wayhold.planning.reader.tokens import Text, use

VALUES = "MONEY|DATE|TOTAL|CITIES"


def apply_corrections(text: Text) -> None:
    for found in find(text, "FIX FIX|,|-|:|it|is|that|the* n=NUM|ORD"):
        number, earlier = found["n"], found.first.before("MARK|FIX")
        if number.next.among(UNITS) or (count := whole(number)) is None:
            continue
        if earlier.tag == "MONEY":
            text.merge(number, number, "MONEY", Amount(number.value, earlier.value.currency))
        elif earlier.tag == "DATE":
            text.merge(number, number, "DATE", Written(count))
        elif earlier.among("TOTAL|CITIES") or earlier.prev.among("for"):
            text.merge(number, number, "CITIES" if earlier.tag == "CITIES" else "TOTAL", count)
    for found in find(text, f"NOT the? old={VALUES}|NUM"):
        old = found["old"]
        others = (found.first.before(",|(|-|and"), old.after(",|but|the"))
        if not found.first.among("no|without") and any(
            other.tag == old.tag or (old.tag == "NUM" and other.among(VALUES)) for other in others
        ):
            use(found.first, old)
