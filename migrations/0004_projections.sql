-- How events change the projections. Nothing here reads the catalogue or the clock.

-- Counts reservations into (sign 1) or out of (sign -1) a version's money and the shared capacity.
CREATE FUNCTION wayhold.tally(e wayhold.events, moved wayhold.reservations[], sign integer)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE wayhold.versions v SET (transport, stay, meal, attraction, car_legs, other_legs) = (
        SELECT v.transport + sign * coalesce(sum(amount) FILTER (WHERE kind = 'transport'), 0),
            v.stay + sign * coalesce(sum(amount) FILTER (WHERE kind = 'stay'), 0),
            v.meal + sign * coalesce(sum(amount) FILTER (WHERE kind = 'meal'), 0),
            v.attraction + sign * coalesce(sum(amount) FILTER (WHERE kind = 'attraction'), 0),
            v.car_legs + sign * count(*) FILTER (WHERE mode = 'car'),
            v.other_legs + sign * count(*) FILTER (WHERE mode <> 'car')
        FROM unnest(moved))
    WHERE v.trip = e.trip AND v.version = e.version;

    -- In key order, so that trips sharing several offers can't deadlock.
    INSERT INTO wayhold.capacity AS c
    SELECT allotment, night, sign * sum(units) FROM unnest(moved), wayhold.dates(date, nights) night
    WHERE counted GROUP BY allotment, night ORDER BY allotment, night
    ON CONFLICT (allotment, date) DO UPDATE SET taken = c.taken + excluded.taken;
END $$;

CREATE FUNCTION wayhold.project_reservations(e wayhold.events) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    made wayhold.reservations[];
    wanted record;
BEGIN
    WITH inserted AS (
        INSERT INTO wayhold.reservations AS r
        SELECT e.trip, id, e.seq, (e.cause->>'day')::integer, 'reserved',
            coalesce(item->'offer'->>'allotment', item->'offer'->>'id'),
            item->'offer'->>'kind', item->'offer'->>'mode', date, nights, units,
            (item->'offer'->'price'->>'minor')::bigint * units * nights,
            item->'offer'->>'capacity' IS NOT NULL, item
        FROM jsonb_to_recordset(e.payload->'reservations') AS (id uuid, item jsonb),
            jsonb_to_record(item) AS i (date date, nights integer, units integer)
        RETURNING r)
    SELECT array_agg(r) INTO made FROM inserted;

    FOR wanted IN
        SELECT id, item->'offer' AS offer, claim, reason FROM unnest(made), LATERAL (
            SELECT 'slot ' || to_char(night, 'YYYY-MM-DD ') || (item->>'slot'), 'slot_taken'
            FROM wayhold.dates(date, nights) night
            UNION ALL
            SELECT kind || ' ' || (item->'offer'->>'venue'), 'venue_twice'
            WHERE item->'offer' ? 'venue'
        ) c (claim, reason)
    LOOP
        INSERT INTO wayhold.claims VALUES (e.trip, e.version, wanted.claim, wanted.id)
        ON CONFLICT DO NOTHING;
        IF NOT FOUND THEN
            PERFORM wayhold.refuse(wanted.reason,
                jsonb_build_object('offer', wanted.offer->'id', 'name', wanted.offer->'name'));
        END IF;
    END LOOP;

    PERFORM wayhold.tally(e, made, 1);
END $$;

CREATE FUNCTION wayhold.project_releases(e wayhold.events) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ids uuid[] := ARRAY(SELECT jsonb_array_elements_text(e.payload->'released'));
    freed wayhold.reservations[];
BEGIN
    WITH released AS (
        UPDATE wayhold.reservations r SET state = 'released' WHERE trip = e.trip AND id = ANY (ids)
        RETURNING r)
    SELECT array_agg(r) INTO freed FROM released;
    DELETE FROM wayhold.claims WHERE trip = e.trip AND version = e.version AND reservation = ANY (ids);
    PERFORM wayhold.tally(e, freed, -1);
END $$;

CREATE FUNCTION wayhold.project(e wayhold.events) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    outcome text := CASE e.type
        WHEN 'trip_held' THEN 'held'
        WHEN 'trip_infeasible' THEN 'infeasible'
        WHEN 'trip_failed' THEN 'failed'
    END;
BEGIN
    CASE e.type
    WHEN 'trip_opened' THEN
        INSERT INTO wayhold.trips (id, opened, updated) VALUES (e.trip, e.time, e.time);
        INSERT INTO wayhold.versions
            (trip, version, asked, first_day, last_day, travellers, currency, budget, caps)
        SELECT e.trip, e.version, e.seq, start, "end", travellers, currency,
            (budget->>'minor')::bigint, caps
        FROM jsonb_to_record(e.payload->'request')
            AS (start date, "end" date, travellers integer, currency text, budget jsonb, caps jsonb);
    WHEN 'goals_set' THEN
        UPDATE wayhold.versions SET planned = e.seq WHERE trip = e.trip AND version = e.version;
    WHEN 'day_reserved' THEN
        PERFORM wayhold.project_reservations(e);
    WHEN 'rolled_back', 'trip_infeasible', 'trip_failed' THEN
        PERFORM wayhold.project_releases(e);
    WHEN 'trip_held' THEN
        -- The built-in supplier's books are these tables, so its holds need no `holding` step.
        UPDATE wayhold.reservations SET state = 'held' WHERE trip = e.trip AND state = 'reserved';
    WHEN 'round_started', 'reservation_refused', 'day_infeasible', 'checkpoint', 'check_failed' THEN
        NULL;
    END CASE;

    IF outcome IS NOT NULL THEN
        UPDATE wayhold.versions SET settled = e.seq WHERE trip = e.trip AND version = e.version;
    END IF;
    UPDATE wayhold.trips SET
        seq = e.seq, hash = e.hash, updated = e.time,
        round = round + (e.type = 'round_started')::integer,
        status = coalesce(outcome, status),
        draft = CASE WHEN outcome IS NULL THEN draft END
    WHERE id = e.trip;
END $$;
