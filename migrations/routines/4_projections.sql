-- How events change the projections. Nothing here reads the catalogue or the clock.

-- Counts reservations out as they were and in as they are: money, duties and shared capacity.
CREATE OR REPLACE FUNCTION wayhold.tally(
    e wayhold.events, were wayhold.reservations[], are wayhold.reservations[]
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH moved AS (
        SELECT -1 AS sign, wayhold.outlay(r) AS outlay, r.* FROM unnest(were) r
        UNION ALL
        SELECT 1, wayhold.outlay(r), r.* FROM unnest(are) r
    ), money AS (
        UPDATE wayhold.versions v
        SET (transport, stay, meal, attraction, fees, car_legs, other_legs) = (
            SELECT v.transport + coalesce(sum(sign * outlay) FILTER (WHERE wanted AND kind = 'transport'), 0),
                v.stay + coalesce(sum(sign * outlay) FILTER (WHERE wanted AND kind = 'stay'), 0),
                v.meal + coalesce(sum(sign * outlay) FILTER (WHERE wanted AND kind = 'meal'), 0),
                v.attraction + coalesce(sum(sign * outlay) FILTER (WHERE wanted AND kind = 'attraction'), 0),
                v.fees + coalesce(sum(sign * outlay) FILTER (WHERE NOT wanted), 0),
                v.car_legs + coalesce(sum(sign) FILTER (WHERE wanted AND mode = 'car'), 0),
                v.other_legs + coalesce(sum(sign) FILTER (WHERE wanted AND mode <> 'car'), 0)
            FROM moved)
        WHERE v.trip = e.trip AND v.version = e.version
    ), duties AS (
        UPDATE wayhold.trips t SET flagged = t.flagged + d.flagged, undoing = t.undoing + d.undoing
        FROM (
            SELECT coalesce(sum(sign) FILTER (WHERE progress->>'concern' IS NOT NULL), 0),
                coalesce(sum(sign) FILTER (WHERE NOT wanted AND wayhold.is_live(state)
                    AND progress->'forfeited' IS DISTINCT FROM 'true'), 0)
            FROM moved
        ) d (flagged, undoing)
        WHERE t.id = e.trip AND (d.flagged, d.undoing) <> (0, 0)
    )
    -- In key order, so that trips sharing several offers can't deadlock.
    INSERT INTO wayhold.capacity AS c
    SELECT allotment, night, sum(sign * units) FROM moved, wayhold.dates(date, nights) night
    WHERE counted AND wayhold.is_live(state)
    GROUP BY allotment, night HAVING sum(sign * units) <> 0 ORDER BY allotment, night
    ON CONFLICT (allotment, date) DO UPDATE SET taken = c.taken + excluded.taken;
END $$;

CREATE OR REPLACE FUNCTION wayhold.project_reservations(e wayhold.events) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    made wayhold.reservations[];
    asked record;
BEGIN
    WITH inserted AS (
        INSERT INTO wayhold.reservations AS r
        SELECT e.trip, id, e.seq, (e.cause->>'day')::integer, 'reserved',
            coalesce(item->'offer'->>'allotment', item->'offer'->>'id'),
            item->'offer'->>'kind', item->'offer'->>'mode', date, nights, units,
            wayhold.price(item), item->'offer'->>'capacity' IS NOT NULL, item,
            item->'offer'->>'supplier'
        FROM jsonb_to_recordset(e.payload->'reservations') AS (id uuid, item jsonb),
            jsonb_to_record(item) AS i (date date, nights integer, units integer)
        RETURNING r)
    SELECT array_agg(r) INTO made FROM inserted;

    FOR asked IN
        SELECT id, item->'offer' AS offer, claim, reason FROM unnest(made), LATERAL (
            SELECT 'slot ' || to_char(night, 'YYYY-MM-DD ') || (item->>'slot'), 'slot_taken'
            FROM wayhold.dates(date, nights) night
            UNION ALL
            SELECT kind || ' ' || (item->'offer'->>'venue'), 'venue_twice'
            WHERE item->'offer' ? 'venue'
        ) c (claim, reason)
    LOOP
        INSERT INTO wayhold.claims VALUES (e.trip, e.version, asked.claim, asked.id)
        ON CONFLICT DO NOTHING;
        IF NOT FOUND THEN
            PERFORM wayhold.refuse(asked.reason,
                jsonb_build_object('offer', asked.offer->'id', 'name', asked.offer->'name'));
        END IF;
    END LOOP;

    PERFORM wayhold.tally(e, '{}', made);
END $$;

-- What a supplier holds or has sold keeps its state, and the trip has the duty to undo it.
CREATE OR REPLACE FUNCTION wayhold.project_releases(e wayhold.events) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    ids uuid[] := ARRAY(SELECT jsonb_array_elements_text(e.payload->'released'));
    were wayhold.reservations[] := ARRAY(
        SELECT r FROM wayhold.reservations r WHERE trip = e.trip AND id = ANY (ids));
    are wayhold.reservations[];
BEGIN
    WITH released AS (
        UPDATE wayhold.reservations r SET wanted = false, step = step + 1,
            state = CASE
                WHEN NOT wayhold.is_only_quoted(state, progress) THEN state
                WHEN e.type = 'trip_expired' THEN 'expired'
                ELSE 'released' END,
            progress = CASE
                WHEN wayhold.is_only_quoted(state, progress) THEN progress - ARRAY['trouble', 'concern']
                ELSE progress END
        WHERE trip = e.trip AND id = ANY (ids)
        RETURNING r)
    SELECT array_agg(r) INTO are FROM released;
    -- A trip that was cancelled or has expired still shows what it was.
    IF e.type NOT IN ('trip_cancelled', 'trip_expired') THEN
        DELETE FROM wayhold.claims WHERE trip = e.trip AND version = e.version AND reservation = ANY (ids);
    END IF;
    PERFORM wayhold.tally(e, were, are);
END $$;

-- A call, its answer or an operator's word. The event states where the reservation then stands.
CREATE OR REPLACE FUNCTION wayhold.project_step(e wayhold.events) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    was wayhold.reservations;
    r wayhold.reservations;
BEGIN
    SELECT * INTO STRICT was FROM wayhold.reservations
    WHERE trip = e.trip AND id = (e.payload->>'reservation')::uuid;
    r := was;
    r.state := e.payload->>'state';
    r.progress := e.payload->'progress';
    r.item := coalesce(nullif(e.payload->'item', 'null'), r.item);
    r.wanted := r.wanted AND r.progress->>'loss' IS NULL;
    IF NOT r.wanted AND wayhold.is_only_quoted(r.state, r.progress) THEN
        r.state := 'released';
        r.progress := r.progress - ARRAY['trouble', 'concern'];
    END IF;
    UPDATE wayhold.reservations
    SET (state, progress, item, wanted, amount, step)
        = (r.state, r.progress, r.item, r.wanted, wayhold.price(r.item), step + 1)
    WHERE trip = e.trip AND id = r.id RETURNING * INTO r;
    -- A booked trip goes on showing what it has lost.
    IF was.wanted AND NOT r.wanted THEN
        DELETE FROM wayhold.claims USING wayhold.trips t
        WHERE trip = e.trip AND claims.version = e.version AND reservation = r.id
            AND t.id = e.trip AND t.phase IN ('planning', 'held', 'confirming');
    END IF;
    PERFORM wayhold.tally(e, ARRAY[was], ARRAY[r]);
END $$;

-- The next version starts with all that the last one has, which is no longer a valid trip.
CREATE OR REPLACE FUNCTION wayhold.project_reopening(e wayhold.events) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO wayhold.versions (trip, version, asked, planned, first_day, last_day, travellers,
        currency, budget, caps, zones, transport, stay, meal, attraction, fees, car_legs, other_legs)
    SELECT trip, version + 1, asked, planned, first_day, last_day, travellers,
        currency, budget, caps, zones, transport, stay, meal, attraction, fees, car_legs, other_legs
    FROM wayhold.versions WHERE trip = e.trip AND version = e.version;
    UPDATE wayhold.claims SET version = version + 1 WHERE trip = e.trip AND version = e.version;
    UPDATE wayhold.trips SET version = e.version + 1, draft = e.version + 1 WHERE id = e.trip;
END $$;

CREATE OR REPLACE FUNCTION wayhold.project(e wayhold.events) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    becomes text := CASE e.type
        WHEN 'trip_held' THEN CASE WHEN e.payload->'approved' = 'true' THEN 'confirming' ELSE 'held' END
        WHEN 'trip_approved' THEN 'confirming'
        WHEN 'approval_lapsed' THEN 'held'
        WHEN 'trip_reopened' THEN 'planning'
        WHEN 'trip_booked' THEN 'booked'
        WHEN 'trip_completed' THEN 'completed'
        WHEN 'trip_infeasible' THEN 'infeasible'
        WHEN 'trip_failed' THEN 'failed'
        WHEN 'trip_expired' THEN 'expired'
        WHEN 'trip_cancelled' THEN 'cancelled'
    END;
BEGIN
    CASE e.type
    WHEN 'trip_opened' THEN
        INSERT INTO wayhold.trips (id, opened, updated, due) VALUES (e.trip, e.time, e.time, e.time);
        INSERT INTO wayhold.versions
            (trip, version, asked, first_day, last_day, travellers, currency, budget, caps)
        SELECT e.trip, e.version, e.seq, start, "end", travellers, currency,
            (budget->>'minor')::bigint, caps
        FROM jsonb_to_record(e.payload->'request')
            AS (start date, "end" date, travellers integer, currency text, budget jsonb, caps jsonb);
    WHEN 'goals_set' THEN
        UPDATE wayhold.versions SET planned = e.seq, zones = zones || (
            SELECT coalesce(jsonb_object_agg(city->>'name', city->'timezone'), '{}')
            FROM jsonb_array_elements(e.payload->'goals'->'cities') city)
        WHERE trip = e.trip AND version = e.version;
    WHEN 'day_reserved' THEN
        PERFORM wayhold.project_reservations(e);
    WHEN 'rolled_back', 'trip_infeasible', 'trip_failed', 'trip_expired', 'trip_cancelled' THEN
        PERFORM wayhold.project_releases(e);
    WHEN 'trip_held' THEN
        -- The built-in supplier's capacity is these tables, so its holds need no `holding` step.
        UPDATE wayhold.reservations SET state = 'held' WHERE trip = e.trip AND state = 'reserved';
    WHEN 'supplier_called', 'supplier_answered', 'operator_resolved' THEN
        PERFORM wayhold.project_step(e);
    WHEN 'trip_reopened' THEN
        PERFORM wayhold.project_reopening(e);
    WHEN 'round_started', 'reservation_refused', 'day_infeasible', 'checkpoint', 'check_failed',
        'trip_approved', 'approval_lapsed', 'trip_booked', 'trip_completed', 'details_erased' THEN
        NULL;
    END CASE;

    IF e.type IN ('trip_held', 'trip_infeasible', 'trip_failed') THEN
        UPDATE wayhold.versions SET settled = e.seq WHERE trip = e.trip AND version = e.version;
    END IF;
    UPDATE wayhold.trips SET
        seq = e.seq, hash = e.hash, updated = e.time, due = least(due, e.time),
        round = round + (e.type = 'round_started')::integer,
        phase = coalesce(becomes, phase),
        draft = CASE WHEN coalesce(becomes, 'planning') = 'planning' THEN draft END,
        approved = CASE
            WHEN e.type = 'trip_approved' THEN e.seq
            WHEN coalesce(becomes, 'planning') IN ('planning', 'confirming') THEN approved END,
        -- A repair doesn't give the travellers longer to approve. Being asked again does.
        waiting_since = CASE
            WHEN e.type = 'trip_approved' OR (becomes = 'held' AND approved IS NOT NULL) THEN e.time
            WHEN becomes = 'held' THEN coalesce(waiting_since, e.time)
            ELSE waiting_since END
    WHERE id = e.trip;
END $$;
