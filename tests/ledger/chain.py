"""The documented hash, worked out without Postgres."""

import hashlib
import json


def ordered(value):
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: (len(key.encode()), key.encode()))
        return {key: ordered(value[key]) for key in keys}
    return list(map(ordered, value)) if isinstance(value, list) else value


def assert_chained(lines):
    previous = None
    for seq, line in enumerate(lines, start=1):
        event = json.loads(line)
        recorded = event.pop("hash")
        assert (event["seq"], event["previous"]) == (seq, previous)
        text = json.dumps(ordered(event), ensure_ascii=False)
        assert hashlib.sha256(text.encode()).hexdigest() == recorded
        previous = recorded
    assert previous
