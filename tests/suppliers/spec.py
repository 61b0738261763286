"""Holds a stand-in server, and whoever calls it, to a supplier's own OpenAPI 3.0 file.

    with Referee("octo-openapi.yaml", excused=["GET /products/ reply 429: status"]) as referee:
        app = web.Application(middlewares=[referee.middleware])

Leaving the block fails on any violation. Each has a short, stable name, such as
`POST /bookings/ reply 200: $.unitItems[].status enum`, and is excused by that exact name only.
A field or query parameter that the spec doesn't declare is a violation too: it is an invention.
"""

import datetime as dt
import json
import re
from contextlib import suppress
from functools import cache, reduce
from pathlib import Path

import yaml
from aiohttp import web
from jsonschema import Draft4Validator, FormatChecker

SPECS = Path(__file__).resolve().parents[3] / "shared" / "data" / "suppliers"
JSON = "application/json"
FORMATS = FormatChecker(["date", "email", "uuid"])


@FORMATS.checks("date-time", raises=ValueError)
def _is_a_moment(text):
    return not isinstance(text, str) or dt.datetime.fromisoformat(text).tzinfo is not None


class Spec:
    def __init__(self, document):
        self.document = document
        self._validators = {}

    def resolve(self, node):
        while "$ref" in node:
            node = reduce(dict.__getitem__, node["$ref"].split("/")[1:], self.document)
        return node

    def schema(self, node):
        """As plain JSON Schema: references followed, `allOf` merged and `nullable` spelt out."""
        node = self._merged(node)
        if node.get("nullable"):
            if "type" in node:
                node["type"] = [node["type"], "null"]
            if "enum" in node:
                node["enum"] = [*node["enum"], None]
        if "properties" in node:
            node["properties"] = {name: self.schema(of) for name, of in node["properties"].items()}
        for keyword in ("items", "additionalProperties"):
            if isinstance(node.get(keyword), dict):
                node[keyword] = self.schema(node[keyword])
        for keyword in ("anyOf", "oneOf"):
            if keyword in node:
                node[keyword] = [self.schema(choice) for choice in node[keyword]]
        if node.get("properties"):
            node.setdefault("additionalProperties", False)
        return node

    def _validator(self, holder):
        """For the schema of a parameter or of a body. They last as long as the document."""
        if id(holder) not in self._validators:
            schema = self.schema(holder.get("schema", {}))
            self._validators[id(holder)] = Draft4Validator(schema, format_checker=FORMATS)
        return self._validators[id(holder)]

    def _merged(self, node):
        node = dict(self.resolve(node))
        for part in map(self._merged, node.pop("allOf", ())):
            properties = part.get("properties", {}) | node.get("properties", {})
            required = [*part.get("required", ()), *node.get("required", ())]
            node = part | node | {"properties": properties, "required": required}
        return node

    def operations(self, method, path):
        """Each that matches, with its path template and the values in the path."""
        for template, methods in self.document["paths"].items():
            pattern = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[^/]+)", re.escape(template))
            if method.lower() in methods and (match := re.fullmatch(pattern, path)):
                yield template, methods[method.lower()], match.groupdict()

    def faults_of_request(self, operation, in_path, request, body):
        given = {"path": in_path, "query": request.query, "header": request.headers}
        parameters = [self.resolve(parameter) for parameter in operation.get("parameters", ())]
        for parameter in parameters:
            place = parameter["in"]
            yield from self._faults_of_text(place, parameter["name"], parameter, given[place])
        declared = {parameter["name"] for parameter in parameters if parameter["in"] == "query"}
        for name in request.query.keys() - declared:
            yield f"query {name} undeclared", ""
        ways = operation.get("security", self.document.get("security", ()))
        if ways and not any(all(self._is_signed(name, given) for name in way) for way in ways):
            yield "credentials", "none were sent"
        expected = self.resolve(operation.get("requestBody", {}))
        if body or expected.get("required"):
            yield from self._faults_of_body(expected, request.content_type, body)

    def faults_of_reply(self, operation, reply):
        expected = operation["responses"].get(str(reply.status))
        if expected is None:
            yield "status", f"the spec lists {', '.join(operation['responses'])}"
            return
        expected = self.resolve(expected)
        for name, header in expected.get("headers", {}).items():
            yield from self._faults_of_text("header", name, self.resolve(header), reply.headers)
        # HTTP gives these two no body, whatever a spec says.
        if reply.status not in (204, 304) and (reply.body or expected.get("content")):
            yield from self._faults_of_body(expected, reply.content_type, reply.body)

    def _is_signed(self, name, given):
        scheme = self.document["components"]["securitySchemes"][name]
        if scheme["type"] == "apiKey":
            return bool(given[scheme["in"]].get(scheme["name"]))
        kind, _, token = given["header"].get("Authorization", "").partition(" ")
        return kind.lower() == scheme["scheme"].lower() and bool(token)

    def _faults_of_text(self, place, name, parameter, given):
        if name in given:
            validator, value = self._validator(parameter), given[name]
            if validator.schema.get("type") in ("integer", "number", "boolean"):
                with suppress(ValueError):
                    value = json.loads(value)
            yield from _faults(validator, value, f"{place} {name}")
        elif parameter.get("required"):
            yield f"{place} {name} required", ""

    def _faults_of_body(self, expected, media_type, body):
        content = expected.get("content", {})
        if media_type not in content:
            yield "content type", f"{media_type} is not among {list(content)}"
        elif media_type == JSON:
            try:
                value = json.loads(body or b"")
            except ValueError as error:
                yield "body", str(error)
            else:
                yield from _faults(self._validator(content[JSON]), value, "$")


def _faults(validator, value, root):
    for error in validator.iter_errors(value):
        steps = ("[]" if isinstance(step, int) else f".{step}" for step in error.absolute_path)
        where = root + "".join(steps)
        if error.validator == "required":
            for name in set(error.validator_value) - error.instance.keys():
                yield f"{where}.{name} required", ""
        elif error.validator == "additionalProperties":
            for name in error.instance.keys() - error.schema.get("properties", {}).keys():
                yield f"{where}.{name} undeclared", ""
        else:
            yield f"{where} {error.validator}", error.message[:200]


@cache
def load(name):
    text = (SPECS / name).read_text(encoding="utf-8")
    return Spec(json.loads(text) if name.endswith(".json") else yaml.load(text, yaml.CSafeLoader))


class Referee:
    def __init__(self, *specs, prefix="", excused=()):
        """A spec is a file's name or a `Spec`. The server puts `prefix` before their paths."""
        self._specs = [load(spec) if isinstance(spec, str) else spec for spec in specs]
        self._prefix = prefix
        self.excused = set(excused)
        self.violations = {}
        """By name, with what was wrong. The excused are here too."""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        lines = [
            f"{name}  {why}" for name, why in self.violations.items() if name not in self.excused
        ]
        if lines:
            raise AssertionError("\n".join(["against the spec:", *lines]))

    @web.middleware
    async def middleware(self, request, handler):
        path = request.rel_url.raw_path
        matches = [
            (spec, *match)
            for spec in self._specs
            if path.startswith(self._prefix)
            for match in spec.operations(request.method, path.removeprefix(self._prefix))
        ]
        if not matches:
            self._note(f"{request.method} {path} request", [("path", "no such operation")])
            return await handler(request)
        # A literal path wins over a template.
        spec, template, operation, in_path = min(matches, key=lambda match: len(match[-1]))
        name, body = f"{request.method} {template}", await request.read()
        self._note(f"{name} request", spec.faults_of_request(operation, in_path, request, body))
        try:
            reply = await handler(request)
        except web.HTTPException as raised:
            self._note(f"{name} reply {raised.status}", spec.faults_of_reply(operation, raised))
            raise
        except Exception as error:
            self._note(f"{name} reply", [("crash", repr(error))])
            raise
        self._note(f"{name} reply {reply.status}", spec.faults_of_reply(operation, reply))
        return reply

    def _note(self, message, faults):
        self.violations |= {f"{message}: {fault}": why for fault, why in faults}
