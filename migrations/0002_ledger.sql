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
    -- The booked version, or the fallback, has lost an item or its terms since it was checked.
    spoilt boolean NOT NULL DEFAULT false,
    status text NOT NULL GENERATED ALWAYS AS (CASE
        WHEN flagged > 0 OR (spoilt AND phase = 'booked') THEN 'needs_attention'
        WHEN undoing > 0 AND phase IN ('failed', 'expired', 'cancelled') THEN 'cancelling'
        ELSE phase END) STORED,
    version integer NOT NULL DEFAULT 1,  -- the one that the phase, the claims and the sums are of
    -- While that version is a change: the one that stands until it takes over, and its phase.
    fallback integer,
    fallback_phase text CHECK (fallback_phase IN ('held', 'booked')),
    proposal integer,                    -- a change that was waiting when this one was asked for
    setback integer,                     -- seq of the dropping of the latest change
    attempt integer NOT NULL DEFAULT 1,  -- seq at which planning was last asked for, or resumed
    round integer NOT NULL DEFAULT 0,    -- the fence; it counts on across versions
    in_round boolean NOT NULL DEFAULT false,
    approved integer,                    -- seq of the approval that is being carried out
    waiting_since timestamptz,           -- for an approval, for its purchases, or to be resumed
    -- When to look at the trip next. An event brings it forward, and only a workflow puts it off.
    due timestamptz,
    seq integer NOT NULL DEFAULT 0,
    hash bytea,
    zones jsonb NOT NULL DEFAULT '{}',   -- the time zone of each city that any goal has named
    transport bigint NOT NULL DEFAULT 0 CHECK (transport >= 0),
    stay bigint NOT NULL DEFAULT 0 CHECK (stay >= 0),
    meal bigint NOT NULL DEFAULT 0 CHECK (meal >= 0),
    attraction bigint NOT NULL DEFAULT 0 CHECK (attraction >= 0),
    -- What purchases that the version doesn't have still take: see `wayhold.outlay`.
    fees bigint NOT NULL DEFAULT 0 CHECK (fees >= 0),
    -- The budget is no CHECK on this: it refuses intents, and an overcharge is a fact to record.
    outlay bigint NOT NULL GENERATED ALWAYS AS (transport + stay + meal + attraction + fees) STORED,
    car_legs integer NOT NULL DEFAULT 0,
    other_legs integer NOT NULL DEFAULT 0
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
    PRIMARY KEY (trip, version)
) WITH (fillfactor = 50);

CREATE TABLE wayhold.reservations (
    trip text NOT NULL,
    id uuid NOT NULL,
    seq integer NOT NULL,  -- of the event that made it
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
    travellers integer NOT NULL,
    wanted boolean NOT NULL DEFAULT true,  -- false once it is to be undone
    step integer NOT NULL DEFAULT 0,       -- its own fence: each change must name the next
    progress jsonb NOT NULL DEFAULT '{}',
    -- The version's own; kept from the fallback; or left out of the version by a change.
    part text NOT NULL DEFAULT 'own' CHECK (part IN ('own', 'kept', 'left')),
    exit_fee bigint CHECK (exit_fee >= 0),  -- what leaving out a booked item is expected to cost
    PRIMARY KEY (trip, id)
);

CREATE INDEX ON wayhold.reservations (date) WHERE wanted;  -- for disruptions

-- For the reconciler, which knows a reservation by its id alone.
CREATE INDEX ON wayhold.reservations (id) WHERE supplier <> 'inventory';
CREATE INDEX ON wayhold.reservations (trip) WHERE progress->'unasked' = 'true';

-- An "-ing" state has an unknown outcome, so it keeps its capacity.
CREATE FUNCTION wayhold.is_live(state text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN state NOT IN ('cancelled', 'rejected', 'expired', 'released');

CREATE FUNCTION wayhold.dates(first date, nights integer) RETURNS SETOF date
LANGUAGE sql IMMUTABLE ROWS 2 AS $$ SELECT first + n FROM generate_series(0, nights - 1) n $$;

-- What only one of a version's reservations may have: a slot on a date, or a venue.
CREATE TABLE wayhold.claims (
    trip text NOT NULL,
    claim text NOT NULL,
    reservation uuid NOT NULL,
    PRIMARY KEY (trip, claim)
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

CREATE VIEW wayhold.holdings AS SELECT * FROM wayhold.reservations WHERE wanted AND part <> 'left';
