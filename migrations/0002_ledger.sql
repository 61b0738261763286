-- The event ledger, and the projections that are kept from it.
-- Amounts are minor units of the trip's currency.

CREATE TABLE wayhold.events (
    trip text NOT NULL,
    seq integer NOT NULL,
    version integer NOT NULL,
    type text NOT NULL,
    schema integer NOT NULL,
    time timestamptz NOT NULL,
    actor text NOT NULL,
    cause jsonb NOT NULL,
    key text NOT NULL,
    payload jsonb NOT NULL,
    previous bytea,
    hash bytea NOT NULL,
    -- Lets a reader of all trips wait for late commits. It can't be added to old events later.
    xact xid8 NOT NULL DEFAULT pg_current_xact_id(),
    PRIMARY KEY (trip, seq),
    UNIQUE (trip, key)
);

CREATE FUNCTION wayhold.refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE insufficient_privilege USING MESSAGE = 'the ledger is append-only: ' || TG_OP || ' refused';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON wayhold.events
    FOR EACH STATEMENT EXECUTE FUNCTION wayhold.refuse_rewrite();

-- What people wrote. Rows may be deleted: the event keeps sha256(salt || content).
CREATE TABLE wayhold.private (
    trip text NOT NULL,
    seq integer NOT NULL,
    salt bytea NOT NULL,
    content text NOT NULL,
    PRIMARY KEY (trip, seq)
);

-- The tables below are projections. Half-empty pages keep their updates out of the indexes,
-- where SERIALIZABLE would see conflicts between unrelated trips.

CREATE TABLE wayhold.trips (
    id text PRIMARY KEY,
    opened timestamptz NOT NULL,
    updated timestamptz NOT NULL,
    phase text NOT NULL DEFAULT 'planning' CHECK (phase IN (
        'planning', 'held', 'confirming', 'booked', 'completed', 'infeasible', 'failed',
        'expired', 'cancelled')),
    flagged integer NOT NULL DEFAULT 0,  -- reservations that need an operator
    undoing integer NOT NULL DEFAULT 0,  -- unwanted ones that a supplier has yet to undo
    status text NOT NULL GENERATED ALWAYS AS (CASE
        WHEN flagged > 0 THEN 'needs_attention'
        WHEN undoing > 0 AND phase IN ('failed', 'expired', 'cancelled') THEN 'cancelling'
        ELSE phase END) STORED,
    version integer NOT NULL DEFAULT 1,  -- the one that the trip shows
    draft integer DEFAULT 1,             -- the one being planned, if any
    round integer NOT NULL DEFAULT 0,    -- the fence; it counts on across versions
    approved integer,                    -- seq of the approval that is being carried out
    waiting_since timestamptz,           -- for an approval, or for its purchases
    -- When to look at the trip next. An event brings it forward, and only a workflow puts it off.
    due timestamptz,
    seq integer NOT NULL DEFAULT 0,
    hash bytea
) WITH (fillfactor = 50);

CREATE INDEX ON wayhold.trips (opened, id);
CREATE INDEX ON wayhold.trips (status, opened, id);
CREATE INDEX ON wayhold.trips (due) WHERE due IS NOT NULL;

-- The invariants hold for each version against its own request.
CREATE TABLE wayhold.versions (
    trip text NOT NULL,
    version integer NOT NULL,
    asked integer NOT NULL,  -- seq of the event with its request
    planned integer,         -- of its latest goals
    settled integer,         -- and of its outcome
    first_day date NOT NULL,
    last_day date NOT NULL,
    travellers integer NOT NULL,
    currency text NOT NULL,
    budget bigint,
    caps jsonb NOT NULL,
    zones jsonb NOT NULL DEFAULT '{}',  -- the time zone of each city that any goal has named
    transport bigint NOT NULL DEFAULT 0 CHECK (transport >= 0),
    stay bigint NOT NULL DEFAULT 0 CHECK (stay >= 0),
    meal bigint NOT NULL DEFAULT 0 CHECK (meal >= 0),
    attraction bigint NOT NULL DEFAULT 0 CHECK (attraction >= 0),
    -- What unwanted purchases still take: their fees, and whatever has not come back.
    fees bigint NOT NULL DEFAULT 0 CHECK (fees >= 0),
    -- The budget is no CHECK on this: it refuses intents, and an overcharge is a fact to record.
    outlay bigint NOT NULL GENERATED ALWAYS AS (transport + stay + meal + attraction + fees) STORED,
    car_legs integer NOT NULL DEFAULT 0,
    other_legs integer NOT NULL DEFAULT 0,
    PRIMARY KEY (trip, version)
) WITH (fillfactor = 50);

CREATE TABLE wayhold.reservations (
    trip text NOT NULL,
    id uuid NOT NULL,
    seq integer NOT NULL,  -- of the event that made it
    day integer NOT NULL,
    state text NOT NULL CHECK (state IN (
        'reserved', 'holding', 'held', 'confirming', 'confirmed', 'cancelling', 'cancelled',
        'rejected', 'expired', 'releasing', 'released')),
    allotment text NOT NULL,  -- the rooms or seats that its offer sells, maybe with other offers
    kind text NOT NULL,
    mode text,
    date date NOT NULL,
    nights integer NOT NULL CHECK (nights >= 1),
    units integer NOT NULL CHECK (units >= 1),
    amount bigint NOT NULL CHECK (amount >= 0),
    counted boolean NOT NULL,  -- in wayhold.capacity: the offer was finite when it was reserved
    item jsonb NOT NULL,
    supplier text NOT NULL,
    wanted boolean NOT NULL DEFAULT true,  -- false once it is to be undone
    step integer NOT NULL DEFAULT 0,       -- its own fence: each change must name the next
    progress jsonb NOT NULL DEFAULT '{}',
    PRIMARY KEY (trip, id)
);

-- For the reconciler, which knows a reservation by its id alone.
CREATE INDEX ON wayhold.reservations (id) WHERE supplier <> 'inventory';
CREATE INDEX ON wayhold.reservations (trip) WHERE progress->'unasked' = 'true';

-- An "-ing" state has an unknown outcome, so it keeps its capacity.
CREATE FUNCTION wayhold.is_live(state text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN state NOT IN ('cancelled', 'rejected', 'expired', 'released');

CREATE FUNCTION wayhold.dates(first date, nights integer) RETURNS SETOF date
LANGUAGE sql IMMUTABLE ROWS 2 AS $$ SELECT first + n FROM generate_series(0, nights - 1) n $$;

-- What only one reservation in a version may have: a slot on a date, or a venue. A reservation
-- belongs to the versions in which it has claims, so a revision can keep it.
CREATE TABLE wayhold.claims (
    trip text NOT NULL,
    version integer NOT NULL,
    claim text NOT NULL,
    reservation uuid NOT NULL,
    PRIMARY KEY (trip, version, claim)
);

CREATE TABLE wayhold.capacity (
    allotment text NOT NULL,
    date date NOT NULL,
    taken integer NOT NULL,
    PRIMARY KEY (allotment, date)
) WITH (fillfactor = 50);

-- An import can give a capacity to an offer that had none. What was reserved before still counts.
CREATE INDEX ON wayhold.reservations (allotment, date) WHERE NOT counted AND wayhold.is_live(state);

CREATE VIEW wayhold.uptake AS
    SELECT allotment, date, taken AS units FROM wayhold.capacity
    UNION ALL
    SELECT allotment, night, units FROM wayhold.reservations, wayhold.dates(date, nights) night
    WHERE NOT counted AND wayhold.is_live(state);

CREATE VIEW wayhold.holdings AS
    SELECT v.version, r.*
    FROM wayhold.versions v JOIN wayhold.reservations r USING (trip)
    WHERE EXISTS (
        SELECT FROM wayhold.claims c
        WHERE (c.trip, c.version, c.claim, c.reservation)
            = (v.trip, v.version, 'slot ' || (r.item->>'date') || ' ' || (r.item->>'slot'), r.id));
