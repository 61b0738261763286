-- One order for all trips' events. Readers of the feed number what has been committed, so appends
-- share no counter. See `wayhold.number_events`.

CREATE TABLE wayhold.feed (
    position bigint PRIMARY KEY,
    trip text NOT NULL,
    seq integer NOT NULL,
    -- The XOR of the first 64 bits of every hash so far. A cursor carries it, and so names the very
    -- set of events that its reader has had.
    digest bigint NOT NULL,
    UNIQUE (trip, seq)
);

-- Every event that this snapshot shows has a position. It means nothing in another incarnation.
CREATE TABLE wayhold.numbered (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    incarnation text NOT NULL,
    snapshot pg_snapshot NOT NULL
);

CREATE INDEX ON wayhold.events (xact);
