"""What someone would do who can write the tables or the file, and knows how the hash is made."""

import hashlib
import io
import json

from tests.ledger.chain import ordered
from wayhold.service import verify_export


def rechained(events):
    """Numbered and hashed anew, trip by trip, and with an export's marks."""
    heads, forged = {}, []
    for event in events:
        seq, previous = heads.get(event["trip"], (0, None))
        event = event | {"seq": seq + 1, "previous": previous}
        forged.append(rehashed(event))
        heads[event["trip"]] = seq + 1, forged[-1]["hash"]
    return remarked(forged)


def rehashed(event):
    hashed = {name: value for name, value in event.items() if name not in ("hash", "export")}
    text = json.dumps(ordered(hashed), ensure_ascii=False)
    return event | {"hash": hashlib.sha256(text.encode()).hexdigest()}


def remarked(events):
    last = {event["trip"]: event["seq"] for event in events}
    return [
        event | {"export": {"line": line, "lines": len(events), "last": last[event["trip"]]}}
        for line, event in enumerate(events, start=1)
    ]


def verify(content, **options):
    """Of bytes, or of a list of lines or events."""
    if not isinstance(content, bytes):
        lines = (each if isinstance(each, str) else json.dumps(each) for each in content)
        content = "".join(f"{line}\n" for line in lines).encode()
    return verify_export(io.BytesIO(content), **options)


def find(events, type, nth=0, **payload):
    return [
        each
        for each in events
        if each["type"] == type and payload.items() <= each["payload"].items()
    ][nth]


async def unguarded(pool, statement, *args):
    """As a superuser can, with no trigger firing."""
    async with pool.acquire() as db, db.transaction():
        await db.execute("SET LOCAL session_replication_role = replica")
        return await db.execute(statement, *args)


async def replace_events(pool, events):
    """Of one trip, whose head is made to agree."""
    trip = events[0]["trip"]
    await unguarded(pool, "DELETE FROM wayhold.events WHERE trip = $1", trip)
    await unguarded(
        pool,
        """INSERT INTO wayhold.events
        SELECT trip, seq, version, type, schema, time, actor, cause, key, payload,
            decode(previous, 'hex'), decode(hash, 'hex')
        FROM jsonb_to_recordset($1) AS e (trip text, seq int, version int, type text, schema int,
            time timestamptz, actor text, cause jsonb, key text, payload jsonb, previous text,
            hash text)""",
        json.dumps(events),
    )
    await pool.execute(
        """UPDATE wayhold.trips SET (seq, hash, updated) = (
            SELECT seq, hash, time FROM wayhold.events WHERE trip = $1 ORDER BY seq DESC LIMIT 1)
        WHERE id = $1""",
        trip,
    )
