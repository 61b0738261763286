"""What a later turn can tell, and a query without it."""

import datetime as dt
import math
from collections.abc import Collection
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from wayhold.research.travelplanner.files import BadScoreInput, json_lines, unquoted
from wayhold.research.travelplanner.queries import Query, read_queries
from wayhold.trips.value import Value


class Detail(StrEnum):
    BUDGET = "budget"
    PARTY = "party"
    HOUSE_RULE = "house_rule"
    ROOM_TYPE = "room_type"
    CUISINE = "cuisine"


GLOBAL = (Detail.BUDGET, Detail.PARTY)
LOCAL = (Detail.HOUSE_RULE, Detail.ROOM_TYPE, Detail.CUISINE)


class Preference(Value):
    """So many meals of a cuisine, or else with a rating, if possible."""

    times: int
    cuisine: str | None = None
    rating: float = 0


class DatedQuery(Query):
    idx: int
    """The query's own, or else its place in the file, counting from 1."""
    start: dt.date
    end: dt.date

    @property
    def details(self) -> list[Detail]:
        """Those that it has. A party of one goes without saying."""
        has = {
            Detail.BUDGET: math.isfinite(self.budget),
            Detail.PARTY: self.people_number > 1,
            **{detail: getattr(self.local_constraint, detail) for detail in LOCAL},
        }
        return [detail for detail in Detail if has[detail]]

    def without(self, withheld: Collection[Detail]) -> "DatedQuery":
        wishes = {detail.value: None for detail in LOCAL if detail in withheld}
        return self.model_copy(
            update={
                "budget": math.inf if Detail.BUDGET in withheld else self.budget,
                "people_number": 1 if Detail.PARTY in withheld else self.people_number,
                "local_constraint": self.local_constraint.model_copy(update=wishes),
            }
        )


_DATES: TypeAdapter[list[dt.date]] = TypeAdapter(
    Annotated[list[dt.date], Field(min_length=1), BeforeValidator(unquoted)]
)


def read_dated_queries(file: Path) -> list[DatedQuery]:
    dated = []
    lines = zip(read_queries(file), json_lines(file), strict=True)
    for place, (query, (line, fields)) in enumerate(lines, start=1):
        try:
            dates = _DATES.validate_python(fields.get("date"))
        except ValidationError:
            cause = 'needs "date", a list of the days of the trip as YYYY-MM-DD'
            raise BadScoreInput(file, line, cause) from None
        if (span := (dates[-1] - dates[0]).days + 1) != query.days:
            raise BadScoreInput(file, line, f'"date" spans {span} days, and "days" is {query.days}')
        idx = place if query.idx is None else query.idx
        dated.append(DatedQuery(**dict(query) | {"idx": idx, "start": dates[0], "end": dates[-1]}))
    return dated
