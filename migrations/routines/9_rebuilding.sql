-- Rebuilding the projections with `wayhold.project`, while others append. All of it runs in READ
-- COMMITTED. Events that can't be built on are raised as SQLSTATE WH003.

-- The next trip that any event or projection names.
CREATE OR REPLACE FUNCTION wayhold.trip_after(id text) RETURNS text LANGUAGE sql STABLE
RETURN least(
    (SELECT min(trip) FROM wayhold.events WHERE trip > id),
    (SELECT min(t.id) FROM wayhold.trips t WHERE t.id > trip_after.id),
    (SELECT min(trip) FROM wayhold.versions WHERE trip > id),
    (SELECT min(trip) FROM wayhold.reservations WHERE trip > trip_after.id),
    (SELECT min(trip) FROM wayhold.claims WHERE trip > id));

-- A trip's projections, by table and key.
CREATE OR REPLACE FUNCTION wayhold.rows_of(of_trip text) RETURNS jsonb LANGUAGE sql STABLE
RETURN jsonb_build_object(
    'trips', (SELECT jsonb_object_agg(id, t) FROM wayhold.trips t WHERE id = of_trip),
    'versions', (SELECT jsonb_object_agg(version, v) FROM wayhold.versions v WHERE trip = of_trip),
    'reservations', (SELECT jsonb_object_agg(id, r) FROM wayhold.reservations r WHERE trip = of_trip),
    'claims', (SELECT jsonb_object_agg(claim, c) FROM wayhold.claims c WHERE trip = of_trip));

-- Whoever waits for the trip's row finds it gone, and so can't act on what it had read before.
CREATE OR REPLACE FUNCTION wayhold.put_rows(of_trip text, tables jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    part record;
BEGIN
    DELETE FROM wayhold.trips WHERE id = of_trip;
    DELETE FROM wayhold.versions WHERE trip = of_trip;
    DELETE FROM wayhold.reservations WHERE trip = of_trip;
    DELETE FROM wayhold.claims WHERE trip = of_trip;
    FOR part IN SELECT * FROM jsonb_each(tables) WHERE value <> 'null' LOOP
        EXECUTE format('INSERT INTO wayhold.%1$I (%2$s) SELECT %2$s FROM jsonb_populate_recordset(NULL::wayhold.%1$I, $1)',
            part.key, (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
                WHERE attrelid = format('wayhold.%I', part.key)::regclass
                    AND attnum > 0 AND attgenerated = '' AND NOT attisdropped))
        USING jsonb_path_query_array(part.value, '$.*');
    END LOOP;
END $$;

-- Gives the latest seq. A projection or the feed may be all that shows events to have been removed.
CREATE OR REPLACE FUNCTION wayhold.require_chain(of_trip text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    broken integer;
    last integer;
BEGIN
    SELECT min(place) FILTER (WHERE NOT sound), count(*) INTO broken, last FROM (
        SELECT row_number() OVER stream AS place, seq = row_number() OVER stream
            AND previous IS NOT DISTINCT FROM lag(hash) OVER stream
            AND hash = sha256(convert_to(wayhold.envelope(e)::text, 'UTF8')) AS sound
        FROM wayhold.events e WHERE trip = of_trip WINDOW stream AS (ORDER BY seq)) links;
    IF broken IS NOT NULL THEN
        RAISE SQLSTATE 'WH003' USING MESSAGE = 'its hash chain breaks at event ' || broken;
    ELSIF EXISTS (SELECT FROM wayhold.feed WHERE trip = of_trip AND seq > last)
        OR EXISTS (SELECT FROM wayhold.private WHERE trip = of_trip AND seq > last)
        OR EXISTS (SELECT FROM wayhold.trips t WHERE id = of_trip AND last > 0 AND seq > last
            AND NOT EXISTS (SELECT FROM wayhold.events WHERE trip = of_trip AND hash = t.hash))
    THEN
        RAISE SQLSTATE 'WH003' USING MESSAGE = format('its events from %s on are gone', last + 1);
    END IF;
    RETURN last;
END $$;

-- What the events make of the trip. It is all undone, so no one sees it and no capacity moves.
CREATE OR REPLACE FUNCTION wayhold.replayed(of_trip text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    -- A row keeps every version that one transaction makes, and each update reads through them.
    -- Undoing a stretch at a time keeps that linear, and lets go of the capacity rows.
    stretch CONSTANT integer := 200;
    built jsonb := '{}';
    e wayhold.events;
BEGIN
    FOR opening IN 1 .. wayhold.require_chain(of_trip) BY stretch LOOP
        BEGIN
            PERFORM wayhold.put_rows(of_trip, built);
            FOR e IN SELECT * FROM wayhold.events
                WHERE trip = of_trip AND seq >= opening AND seq < opening + stretch ORDER BY seq
            LOOP
                PERFORM wayhold.project(e);
            END LOOP;
            built := wayhold.rows_of(of_trip);
            RAISE SQLSTATE 'WH002';
        EXCEPTION
        WHEN SQLSTATE 'WH002' THEN
            NULL;
        WHEN SQLSTATE 'WH001' OR data_exception OR integrity_constraint_violation OR no_data_found
            OR case_not_found THEN
            RAISE SQLSTATE 'WH003' USING MESSAGE = format('event %s can''t be applied (%s)', e.seq, SQLERRM);
        END;
    END LOOP;
    RETURN built;
END $$;

-- No workflow has anything left to do for it. `wayhold.ledger.agenda` would say the same.
CREATE OR REPLACE FUNCTION wayhold.is_over(t wayhold.trips) RETURNS boolean LANGUAGE sql STABLE
RETURN t.status IN ('completed', 'infeasible', 'failed', 'expired', 'cancelled') AND t.undoing = 0
    AND NOT EXISTS (SELECT FROM wayhold.reservations WHERE trip = t.id
        AND (progress->>'trouble' IS NOT NULL OR (wanted AND (t.phase = 'failed' OR state <> 'confirmed'))));

-- The rows that differ from what the events make. With `repair`, they are replaced. It waits only
-- briefly for a lock, so that in a deadlock it gives way before any command does.
CREATE OR REPLACE FUNCTION wayhold.rebuild(of_trip text, repair boolean) RETURNS jsonb
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan
SET lock_timeout = '200ms' AS $$
DECLARE
    t wayhold.trips;
    had jsonb;
    built jsonb;
    differences jsonb;
    forgotten boolean;
BEGIN
    SELECT * INTO t FROM wayhold.trips WHERE id = of_trip FOR UPDATE;
    had := wayhold.rows_of(of_trip);
    built := wayhold.replayed(of_trip);
    -- Workflows set `due`, so the events don't give it. But a trip under way always has one.
    forgotten := t.due IS NULL AND t.status IN ('planning', 'held', 'confirming', 'booked', 'cancelling')
        AND NOT EXISTS (SELECT FROM wayhold.once_behind WHERE trip = of_trip);

    SELECT jsonb_agg(jsonb_build_object('trip', of_trip, 'table', name, 'key', key,
        'fault', CASE WHEN was IS NULL THEN 'missing' WHEN should IS NULL THEN 'invented' ELSE 'changed' END,
        'columns', coalesce(columns, '{}')) ORDER BY name DESC, key) INTO differences
    FROM jsonb_object_keys(had) name, LATERAL (
        SELECT * FROM jsonb_each(nullif(had->name, 'null')) a (key, was)
        FULL JOIN jsonb_each(nullif(built->name, 'null')) b (key, should) USING (key)) pairs,
    LATERAL (
        SELECT jsonb_object_agg(col, jsonb_build_array(value, should->col))
        FROM jsonb_each(was) c (col, value)
        WHERE was <> should AND value <> should->col AND (col <> 'due' OR forgotten)) c (columns)
    WHERE was IS NULL OR should IS NULL OR columns IS NOT NULL;

    IF repair AND differences IS NOT NULL THEN
        PERFORM wayhold.put_rows(of_trip, built);
        -- Its workflow may have been misled by the rows, so it looks again.
        UPDATE wayhold.trips fresh
        SET due = CASE WHEN NOT wayhold.is_over(fresh) THEN least(t.due, updated) END WHERE id = of_trip;
    END IF;
    RETURN coalesce(differences, '[]');
END $$;

-- Sets capacity to what the reservations take, for those allotments or, given null, for all. It
-- corrects by the difference, so that what others reserve meanwhile still counts.
CREATE OR REPLACE FUNCTION wayhold.recount(allotments text[]) RETURNS SETOF jsonb LANGUAGE sql AS $$
    WITH taken AS (
        SELECT allotment, date, sum(units) AS should FROM (
            SELECT array_agg(r) FROM wayhold.reservations r
            WHERE counted AND (allotments IS NULL OR allotment = ANY (allotments)) GROUP BY trip
        ) trips (reservations), wayhold.shares(reservations)
        GROUP BY allotment, date
    ), wrong AS (
        SELECT allotment, date, c.taken AS was, coalesce(should, 0) AS should
        FROM (SELECT * FROM wayhold.capacity WHERE allotments IS NULL OR allotment = ANY (allotments)) c
        FULL JOIN taken USING (allotment, date)
        WHERE coalesce(c.taken, 0) <> coalesce(should, 0)
    ), corrected AS (
        INSERT INTO wayhold.capacity AS c
        SELECT allotment, date, should - coalesce(was, 0) FROM wrong ORDER BY allotment, date
        ON CONFLICT (allotment, date) DO UPDATE SET taken = c.taken + excluded.taken
    )
    SELECT jsonb_build_object('trip', NULL, 'table', 'capacity', 'key', allotment || ' ' || to_char(date, 'YYYY-MM-DD'),
        'fault', CASE WHEN was IS NULL THEN 'missing' WHEN should = 0 THEN 'invented' ELSE 'changed' END,
        'columns', jsonb_build_object('taken', jsonb_build_array(was, should)))
    FROM wrong ORDER BY allotment, date
$$;

-- Compares one trip and changes nothing, in one round trip.
CREATE OR REPLACE PROCEDURE wayhold.survey(
    of_trip text, INOUT differs boolean DEFAULT NULL, INOUT events integer DEFAULT NULL,
    INOUT next text DEFAULT NULL
) LANGUAGE plpgsql AS $$
BEGIN
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    differs := wayhold.rebuild(of_trip, false) <> '[]';
    SELECT coalesce(max(seq), 0) INTO events FROM wayhold.events WHERE trip = of_trip;
    next := wayhold.trip_after(of_trip);
    ROLLBACK;
END $$;
