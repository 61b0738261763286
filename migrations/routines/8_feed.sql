-- The feed of all trips' events.

-- Gives the next positions to the events that have none. A transaction that is still open holds
-- nothing up: it stays in the snapshot's list, and its events are numbered once it has committed.
CREATE OR REPLACE PROCEDURE wayhold.number_events() LANGUAGE plpgsql AS $$
DECLARE
    seen pg_snapshot;
BEGIN
    COMMIT;
    -- So that whoever waited for the lock sees what its holder numbered, and no append conflicts.
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    SET LOCAL jit = off;
    PERFORM pg_advisory_xact_lock(hashtext('wayhold.feed'));
    -- After a restore the events have another cluster's transaction ids, so all are looked at once.
    SELECT snapshot INTO seen FROM wayhold.numbered WHERE incarnation = wayhold.incarnation();
    -- Statistics lag behind the newest transactions, and mustn't make each look a scan.
    PERFORM set_config(method, 'off', true)
    FROM unnest('{enable_seqscan,enable_hashjoin,enable_mergejoin}'::text[]) method
    WHERE seen IS NOT NULL;

    -- One statement, so that the snapshot that is kept is the one that found the events.
    WITH since AS (
        SELECT trip, seq, time, hash FROM wayhold.events WHERE seen IS NULL
        UNION ALL
        SELECT trip, seq, time, hash FROM wayhold.events
        WHERE xact >= pg_snapshot_xmax(seen) AND xact < pg_snapshot_xmax(pg_current_snapshot())
        UNION ALL
        SELECT trip, seq, time, hash FROM wayhold.events
        WHERE xact = ANY (ARRAY(SELECT pg_snapshot_xip(seen)))
    ), placed AS (
        INSERT INTO wayhold.feed
        SELECT coalesce(last.position, 0) + row_number() OVER so_far, e.trip, e.seq,
            coalesce(last.digest, 0)
                # bit_xor(('x' || encode(substr(hash, 1, 8), 'hex'))::bit(64)::bigint) OVER so_far
        FROM since e
        LEFT JOIN (SELECT * FROM wayhold.feed ORDER BY position DESC LIMIT 1) last ON true
        WHERE NOT EXISTS (SELECT FROM wayhold.feed f WHERE (f.trip, f.seq) = (e.trip, e.seq))
        -- Time never runs backwards in a trip's stream.
        WINDOW so_far AS (ORDER BY time, e.trip, e.seq ROWS UNBOUNDED PRECEDING)
    )
    INSERT INTO wayhold.numbered (incarnation, snapshot)
    SELECT wayhold.incarnation(), pg_current_snapshot()
    WHERE seen IS NULL OR EXISTS (SELECT FROM since)  -- An idle follower writes nothing.
    ON CONFLICT (only_row) DO UPDATE SET incarnation = excluded.incarnation, snapshot = excluded.snapshot;
    COMMIT;
END $$;
