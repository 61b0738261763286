-- The catalogue: cities, and the offers in and between them. Only imports write here.

-- One row. An import locks it, so imports take turns while readers carry on.
CREATE TABLE wayhold.catalogue (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- New whenever anything in the catalogue changes. Workers key their caches on it.
    edition uuid NOT NULL DEFAULT gen_random_uuid(),
    -- Whether a real inventory has ever been imported.
    imported boolean NOT NULL DEFAULT false,
    -- The digest of the sample, while that is what the catalogue holds.
    sample text,
    -- Worked out by each import, so that reading a request never scans the offers.
    vocabulary jsonb NOT NULL DEFAULT '{"cities": []}'
);
INSERT INTO wayhold.catalogue DEFAULT VALUES;

CREATE TABLE wayhold.cities (
    name text COLLATE "C" PRIMARY KEY,
    region text,
    timezone text NOT NULL,
    full_days boolean NOT NULL
);

-- The columns are those of wayhold.trips.offers, null where a kind has no such term. The importer
-- checks values and cities: a foreign key would cost more than all the rest of a bulk load.
CREATE TABLE wayhold.offers (
    price bigint NOT NULL,
    revision integer NOT NULL DEFAULT 1,
    serves integer NOT NULL,
    first_day date,
    last_day date,
    minutes integer,
    departs smallint,
    arrives smallint,
    km integer,
    capacity integer,
    min_nights integer,
    free_hours integer,
    -- Null where the supplier states no cancellation terms.
    fee_percent smallint,
    -- A withdrawn offer keeps its row, so that its id and its revisions are never used twice.
    withdrawn boolean NOT NULL DEFAULT false,
    id text COLLATE "C" PRIMARY KEY,
    source text NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    city text COLLATE "C" NOT NULL,
    currency text NOT NULL,
    mode text,
    to_city text COLLATE "C",
    rating numeric,
    weekdays smallint[],
    room text,
    forbids text[],
    venue text,
    -- Triples: weekday, opens, closes.
    hours smallint[],
    cuisines text[],
    -- The rooms or seats that it sells, maybe with other offers. Null: the offer's own id.
    allotment text,
    -- How a row that came with no id is recognised in a later import: `family` digests what is
    -- sold, and `variant` also when.
    family text COLLATE "C",
    variant text COLLATE "C"
);

-- Each offer is in just one of the next three, so millions of dated flights slow no other search.
CREATE INDEX offers_dated_legs ON wayhold.offers (city, to_city, first_day)
    WHERE to_city IS NOT NULL AND coalesce(last_day - first_day, 1) = 0;
CREATE INDEX offers_regular_legs ON wayhold.offers (city, to_city)
    WHERE to_city IS NOT NULL AND coalesce(last_day - first_day, 1) > 0;
CREATE INDEX offers_in_city ON wayhold.offers (city) WHERE to_city IS NULL;
-- Without this the planner takes nearly every leg for a regular one, and starts parallel workers
-- to read a handful.
CREATE STATISTICS wayhold.offers_span ON (coalesce(last_day - first_day, 1)) FROM wayhold.offers;

CREATE INDEX offers_by_family ON wayhold.offers (family) WHERE family IS NOT NULL;

-- What is on sale now. The ledger compares each reservation with it.
CREATE VIEW wayhold.offer_terms AS
SELECT id, revision, kind, price, currency, capacity, serves, min_nights, mode, venue, allotment
FROM wayhold.offers
WHERE NOT withdrawn;
