"""Keeps the machine that recorded a set out of it."""

import base64
import json
import re

from tests.releases.studio import ACTOR

IDENTITY = re.compile(r"\b\d+@[\w.-]+")
"""Temporal's default, PID@HOST. It is also in the names of sticky task queues."""
FINGERPRINTS = {"stackTrace", "binaryChecksum", "buildId", "workerVersion"}
TRACES = re.compile(
    rf"{IDENTITY.pattern}|(?<![\w+/])/(?:home|root|tmp|usr|var|opt|private|work|Users)/"
    rf"|site-packages|\.py\b\W+line|127\.0\.0\.1|localhost|\b(?!{ACTOR}\b)user:\w+"
)


def scrubbed(history):
    """Of a history's JSON. Replay reads none of what this takes out."""

    def without_fingerprints(fields):
        return {name: value for name, value in fields.items() if name not in FINGERPRINTS}

    return json.loads(IDENTITY.sub("anonymous", history), object_hook=without_fingerprints)


def traces_in(release):
    """Whatever looks like a path, an address, a login or a process, in payloads too."""
    text = release.model_dump_json(exclude={"dump": {"schema_scripts"}})
    payloads = (base64.b64decode(data) for data in re.findall(r'"data":"([\w+/=]+)"', text))
    text += b"\n".join(payloads).decode(errors="replace")
    return {text[max(0, at.start() - 40) : at.end() + 40] for at in TRACES.finditer(text)}
