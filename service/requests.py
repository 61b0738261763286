"""Requests as JSON."""

import codecs

from pydantic import ValidationError

from wayhold.planning.reader.resolve import questions
from wayhold.trips.reading import Unclear
from wayhold.trips.request import Request

MAX_BYTES = 2**20


def parse_request(json: bytes) -> Request | Unclear:
    if len(json) > MAX_BYTES:
        return Unclear(questions=(f"The request is over the limit of {MAX_BYTES:,} bytes.",))
    try:
        return Request.model_validate_json(json.removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        return questions(error)
