"""A benchmark query, as far as the rules need it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field, PositiveInt, ValidationError

from wayhold.research.travelplanner.files import BadScoreInput, json_lines, unquoted
from wayhold.trips.value import Value

HouseRule = Literal["smoking", "parties", "children under 10", "visitors", "pets"]
RoomType = Literal["entire room", "private room", "shared room", "not shared room"]
Ban = Literal["no flight", "no self-driving"]


class Wishes(Value):
    house_rule: HouseRule | None = Field(None, alias="house rule")
    room_type: RoomType | None = Field(None, alias="room type")
    cuisine: tuple[str, ...] | None = None
    transportation: Ban | None = None


class Query(Value):
    model_config = ConfigDict(extra="ignore")

    idx: int | None = None
    query: str = ""
    org: str
    dest: str
    days: PositiveInt
    visiting_city_number: PositiveInt
    people_number: int = Field(gt=0, le=10_000)
    budget: float = Field(ge=0)
    local_constraint: Annotated[Wishes, BeforeValidator(unquoted)]


def read_queries(file: Path) -> list[Query]:
    queries: list[Query] = []
    numbers: set[int] = set()
    for line, fields in json_lines(file):
        try:
            query = Query.model_validate(fields)
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"]))
            raise BadScoreInput(
                file, line, f"not a query with the benchmark's fields ({field}: {fault['msg']})"
            ) from None
        if query.idx in numbers:
            raise BadScoreInput(file, line, f"a second query has idx {query.idx}")
        if queries and (query.idx is None) != (queries[0].idx is None):
            raise BadScoreInput(file, line, "give every query an idx, or none")
        if query.idx is not None:
            numbers.add(query.idx)
        queries.append(query)
    if not queries:
        raise BadScoreInput(file, None, "has no queries")
    return queries
