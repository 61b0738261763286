-- How events change a trip and its versions. Nothing here reads the catalogue or the clock.

CREATE OR REPLACE FUNCTION wayhold.project_request(e wayhold.events) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO wayhold.versions
        (trip, version, asked, first_day, last_day, travellers, currency, budget, caps)
    SELECT e.trip, e.version, e.seq, start, "end", travellers, currency,
        (budget->>'minor')::bigint, caps
    FROM jsonb_to_record(e.payload->'request')
        AS (start date, "end" date, travellers integer, currency text, budget jsonb, caps jsonb);
END $$;

-- The next version starts with all that the last one has. A booked version stands until the next
-- takes over, and so does a held one that is revised. One that needs repair is no valid trip.
CREATE OR REPLACE FUNCTION wayhold.project_next_version(e wayhold.events) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    t wayhold.trips;
    revised boolean := e.type = 'trip_revised';
BEGIN
    SELECT * INTO STRICT t FROM wayhold.trips WHERE id = e.trip;
    IF revised THEN
        PERFORM wayhold.project_request(e);
    ELSE
        INSERT INTO wayhold.versions
        SELECT trip, e.version, asked, planned, NULL, first_day, last_day, travellers, currency,
            budget, caps
        FROM wayhold.versions WHERE trip = e.trip AND version = t.version;
    END IF;
    UPDATE wayhold.trips SET version = e.version,
        attempt = CASE WHEN revised OR phase = 'booked' THEN e.seq ELSE attempt END,
        setback = CASE WHEN NOT revised THEN setback END,
        proposal = CASE WHEN revised AND fallback IS NOT NULL THEN version END
    WHERE id = e.trip;
    IF t.fallback IS NULL AND (t.phase = 'booked' OR (revised AND t.phase = 'held')) THEN
        UPDATE wayhold.trips SET fallback = t.version, fallback_phase = t.phase WHERE id = e.trip;
        PERFORM wayhold.recast(e.trip, '{own}', 'kept', '{}');
    END IF;
END $$;

-- The event has released whichever reservations lose by it: the fallback's or the change's.
CREATE OR REPLACE FUNCTION wayhold.end_change(e wayhold.events) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    dropped boolean := e.type = 'change_dropped';
BEGIN
    PERFORM wayhold.recast(e.trip, CASE WHEN dropped THEN '{kept,left}' ELSE '{kept}' END::text[], 'own', '{}');
    UPDATE wayhold.trips SET fallback = NULL, fallback_phase = NULL, spoilt = spoilt AND dropped,
        setback = CASE WHEN dropped THEN setback END
    WHERE id = e.trip;
END $$;

CREATE OR REPLACE FUNCTION wayhold.project(e wayhold.events) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    t wayhold.trips;
    becomes text := CASE e.type
        WHEN 'trip_held' THEN e.payload->>'becomes'
        WHEN 'change_dropped' THEN e.payload->>'becomes'
        WHEN 'trip_approved' THEN 'confirming'
        WHEN 'approval_lapsed' THEN 'held'
        WHEN 'trip_reopened' THEN 'planning'
        WHEN 'trip_revised' THEN 'planning'
        WHEN 'trip_resumed' THEN 'planning'
        WHEN 'trip_booked' THEN 'booked'
        WHEN 'trip_completed' THEN 'completed'
        WHEN 'trip_infeasible' THEN 'infeasible'
        WHEN 'trip_failed' THEN 'failed'
        WHEN 'trip_expired' THEN 'expired'
        WHEN 'trip_cancelled' THEN 'cancelled'
    END;
BEGIN
    IF e.payload ? 'released' THEN
        PERFORM wayhold.project_releases(e);
    END IF;
    CASE e.type
    WHEN 'trip_opened' THEN
        INSERT INTO wayhold.trips (id, opened, updated, due) VALUES (e.trip, e.time, e.time, e.time);
        PERFORM wayhold.project_request(e);
    WHEN 'trip_revised', 'trip_reopened' THEN
        PERFORM wayhold.project_next_version(e);
    WHEN 'trip_resumed' THEN
        UPDATE wayhold.trips SET attempt = e.seq WHERE id = e.trip;
        UPDATE wayhold.versions SET settled = NULL WHERE trip = e.trip AND version = e.version;
    WHEN 'goals_set' THEN
        UPDATE wayhold.versions SET planned = e.seq WHERE trip = e.trip AND version = e.version;
        UPDATE wayhold.trips SET zones = zones || (
            SELECT coalesce(jsonb_object_agg(city->>'name', city->'timezone'), '{}')
            FROM jsonb_array_elements(e.payload->'goals'->'cities') city)
        WHERE id = e.trip;
    WHEN 'items_carried' THEN
        PERFORM wayhold.recast(e.trip, '{kept,left}', 'kept', e.payload->'left');
    WHEN 'day_reserved' THEN
        PERFORM wayhold.project_reservations(e);
    WHEN 'trip_held' THEN
        -- The built-in supplier's capacity is these tables, so its holds need no `holding` step.
        UPDATE wayhold.reservations SET state = 'held' WHERE trip = e.trip AND state = 'reserved';
    WHEN 'change_dropped' THEN
        UPDATE wayhold.trips SET version = (e.payload->>'back_to')::integer, setback = e.seq
        WHERE id = e.trip;
    WHEN 'supplier_called', 'supplier_answered', 'operator_resolved', 'item_disrupted', 'item_restored'
    THEN
        PERFORM wayhold.project_step(e);
    WHEN 'round_started', 'reservation_refused', 'day_infeasible', 'checkpoint', 'rolled_back',
        'check_failed', 'trip_infeasible', 'trip_failed', 'holds_expired', 'trip_approved',
        'approval_lapsed', 'trip_booked', 'trip_completed', 'trip_expired', 'trip_cancelled',
        'details_erased' THEN
        NULL;
    END CASE;

    IF becomes IS NOT NULL THEN
        SELECT * INTO STRICT t FROM wayhold.trips WHERE id = e.trip;
        IF e.type IN ('trip_held', 'trip_infeasible', 'trip_failed') THEN
            UPDATE wayhold.versions SET settled = e.seq WHERE trip = e.trip AND version = e.version;
        END IF;
        IF t.fallback IS NOT NULL AND becomes IN (t.fallback_phase, 'cancelled') THEN
            PERFORM wayhold.end_change(e);
        END IF;
        UPDATE wayhold.trips SET phase = becomes, in_round = false,
            proposal = CASE WHEN becomes = 'planning' THEN proposal END,
            -- A held version that is spoilt is repaired where it stands.
            spoilt = spoilt AND (fallback IS NOT NULL OR e.type = 'change_dropped'),
            approved = CASE
                WHEN e.type = 'trip_approved' THEN e.seq
                WHEN becomes IN ('planning', 'confirming') THEN approved END,
            -- A repair doesn't give the travellers longer to approve. Being asked again does.
            waiting_since = CASE
                WHEN becomes = 'booked' OR (becomes = 'planning' AND phase IN ('infeasible', 'failed'))
                    THEN NULL
                WHEN e.type = 'trip_approved' OR (becomes = 'held' AND approved IS NOT NULL)
                    OR (e.type = 'trip_held' AND (t.fallback_phase = 'held' OR proposal IS NOT NULL))
                    THEN e.time
                WHEN becomes IN ('held', 'failed') THEN coalesce(waiting_since, e.time)
                ELSE waiting_since END
        WHERE id = e.trip;
    END IF;
    UPDATE wayhold.trips SET seq = e.seq, hash = e.hash, updated = e.time, due = least(due, e.time),
        round = round + (e.type = 'round_started')::integer,
        in_round = in_round OR e.type = 'round_started'
    WHERE id = e.trip;
END $$;
