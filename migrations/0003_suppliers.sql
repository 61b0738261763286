-- What buying needs besides the ledger. None of these tables is a projection.

-- One row: what operators and the reconciler have said about spending.
CREATE TABLE wayhold.controls (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- Starts every reservation id, so that the reconciler leaves other systems' bookings alone.
    mark text NOT NULL DEFAULT left(gen_random_uuid()::text, 8),
    created timestamptz NOT NULL DEFAULT now(),
    stopped boolean NOT NULL DEFAULT false,
    -- The outside suppliers from which purchases are turned on.
    allowed text[] NOT NULL DEFAULT '{}',
    -- The incarnation of the database that was last found to agree with every supplier.
    vouched text,
    -- When the reconciler last ran, in which incarnation, and what kept it from vouching.
    tried timestamptz,
    tried_in text,
    obstacle text,
    first_tried timestamptz,  -- in that incarnation
    -- By supplier, up to when its books have been compared.
    compared jsonb NOT NULL DEFAULT '{}'
);
INSERT INTO wayhold.controls DEFAULT VALUES;

-- Operators' decisions that belong to no trip.
CREATE TABLE wayhold.decisions (
    number bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    time timestamptz NOT NULL DEFAULT now(),
    actor text NOT NULL,
    decision text NOT NULL,
    reason text NOT NULL
);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON wayhold.decisions
    FOR EACH STATEMENT EXECUTE FUNCTION wayhold.refuse_rewrite();

-- Purchases that a supplier has under this installation's mark, and that no trip accounts for.
CREATE TABLE wayhold.strays (
    id uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    supplier text NOT NULL,
    key uuid NOT NULL,
    reference text NOT NULL,
    booking jsonb NOT NULL,
    found timestamptz NOT NULL DEFAULT now(),
    resolved boolean NOT NULL DEFAULT false,
    stands boolean NOT NULL,  -- it has not been cancelled
    trip text,                -- the one that its key was made for, if the ledger has that
    PRIMARY KEY (supplier, key, reference)
);

CREATE INDEX ON wayhold.strays (trip);

-- A flight that is cancelled or a place that is closed, whoever sells it.
CREATE TABLE wayhold.disruptions (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    kind text NOT NULL,
    name text NOT NULL,
    city text NOT NULL,
    "to" text,
    first_day date NOT NULL,
    last_day date NOT NULL CHECK (last_day >= first_day),
    reason text NOT NULL,
    actor text NOT NULL,
    reported timestamptz NOT NULL DEFAULT now(),
    lifted boolean NOT NULL DEFAULT false,
    swept boolean NOT NULL DEFAULT false  -- its trips have been made due since it last changed
);

CREATE UNIQUE INDEX ON wayhold.disruptions (city, name, kind, coalesce("to", ''), first_day, last_day)
    WHERE NOT lifted;

-- A trip's notepad of outside suppliers' offers. It is emptied when the trip has no more use for it.
CREATE TABLE wayhold.searches (
    trip text NOT NULL,
    supplier text NOT NULL,
    time timestamptz NOT NULL,
    query jsonb NOT NULL,
    answered boolean NOT NULL,
    PRIMARY KEY (trip, supplier)
);

CREATE TABLE wayhold.notes (
    trip text NOT NULL,
    id text COLLATE "C" NOT NULL,
    supplier text NOT NULL,
    offer jsonb NOT NULL,
    PRIMARY KEY (trip, id)
);

-- The built-in supplier's books. A row with no price is a key that can no longer buy.
CREATE TABLE wayhold.sales (
    key uuid PRIMARY KEY,
    changed timestamptz NOT NULL DEFAULT now(),
    price bigint,
    currency text,
    fee bigint
);
