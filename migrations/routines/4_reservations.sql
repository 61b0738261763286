-- How events change reservations, and what is counted from them. Nothing here reads the catalogue or
-- the clock.

-- Counts reservations out as they were and in as they are: money, duties and shared capacity.
CREATE OR REPLACE FUNCTION wayhold.tally(
    of_trip text, were wayhold.reservations[], are wayhold.reservations[]
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    changed boolean;
    finite text[];
BEGIN
    WITH moved AS (
        SELECT sign, wayhold.outlay(r) AS outlay, wanted AND part <> 'left' AS has, r.*
        FROM (VALUES (-1, were), (1, are)) side (sign, members), unnest(members) r)
    UPDATE wayhold.trips t
    SET (transport, stay, meal, attraction, fees, car_legs, other_legs, flagged, undoing) = (
        SELECT t.transport + coalesce(sum(sign * outlay) FILTER (WHERE has AND kind = 'transport'), 0),
            t.stay + coalesce(sum(sign * outlay) FILTER (WHERE has AND kind = 'stay'), 0),
            t.meal + coalesce(sum(sign * outlay) FILTER (WHERE has AND kind = 'meal'), 0),
            t.attraction + coalesce(sum(sign * outlay) FILTER (WHERE has AND kind = 'attraction'), 0),
            t.fees + coalesce(sum(sign * outlay) FILTER (WHERE NOT has), 0),
            t.car_legs + coalesce(sum(sign) FILTER (WHERE has AND mode = 'car'), 0),
            t.other_legs + coalesce(sum(sign) FILTER (WHERE has AND mode <> 'car'), 0),
            t.flagged + coalesce(sum(sign) FILTER (WHERE progress->>'concern' IS NOT NULL), 0),
            t.undoing + coalesce(sum(sign) FILTER (WHERE NOT wanted AND wayhold.is_live(state)
                AND progress->'forfeited' IS DISTINCT FROM 'true'), 0)
        FROM moved)
    WHERE t.id = of_trip
    RETURNING t.attempt > 1, ARRAY(SELECT allotment FROM moved WHERE counted) INTO changed, finite;
    IF finite = '{}' THEN
        RETURN;
    END IF;

    -- The trip's other reservations matter only once it has been changed. A first plan is spared the
    -- read, which would make unrelated trips conflict.
    IF changed THEN
        SELECT were || array_agg(r), are || array_agg(r) INTO were, are FROM wayhold.reservations r
        WHERE trip = of_trip AND allotment = ANY (finite) AND id NOT IN (SELECT id FROM unnest(are));
    END IF;
    -- In key order, so that trips sharing several offers can't deadlock.
    INSERT INTO wayhold.capacity AS c
    SELECT allotment, date, sum(sign * units)
    FROM (VALUES (-1, were), (1, are)) side (sign, members),
        wayhold.shares(ARRAY(SELECT r FROM unnest(members) r WHERE counted))
    GROUP BY allotment, date HAVING sum(sign * units) <> 0 ORDER BY allotment, date
    ON CONFLICT (allotment, date) DO UPDATE SET taken = c.taken + excluded.taken;
END $$;

CREATE OR REPLACE FUNCTION wayhold.claims_of(r wayhold.reservations)
RETURNS TABLE (claim text, reason text) LANGUAGE sql STABLE AS $$
    SELECT 'slot ' || night || ' ' || (r.item->>'slot'), 'slot_taken'
    FROM wayhold.dates(r.date, r.nights) date, to_char(date, 'YYYY-MM-DD') night
    WHERE (r.progress->'closed' ? night) IS NOT TRUE
    UNION ALL
    SELECT r.kind || ' ' || (r.item->'offer'->>'venue'), 'venue_twice' WHERE r.item->'offer' ? 'venue'
$$;

CREATE OR REPLACE FUNCTION wayhold.claim(claimants wayhold.reservations[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    asked record;
BEGIN
    FOR asked IN
        SELECT trip, id, item->'offer' AS offer, claim, reason
        FROM unnest(claimants) r, wayhold.claims_of(r)
    LOOP
        INSERT INTO wayhold.claims VALUES (asked.trip, asked.claim, asked.id) ON CONFLICT DO NOTHING;
        IF NOT FOUND THEN
            PERFORM wayhold.refuse(asked.reason,
                jsonb_build_object('offer', asked.offer->'id', 'name', asked.offer->'name'));
        END IF;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION wayhold.project_reservations(e wayhold.events) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    made wayhold.reservations[];
BEGIN
    WITH inserted AS (
        INSERT INTO wayhold.reservations AS r
        SELECT e.trip, id, e.seq, 'reserved',
            coalesce(item->'offer'->>'allotment', item->'offer'->>'id'),
            item->'offer'->>'kind', item->'offer'->>'mode', date, nights, units,
            wayhold.price(item), item->'offer'->>'capacity' IS NOT NULL, item,
            item->'offer'->>'supplier',
            (SELECT travellers FROM wayhold.versions WHERE trip = e.trip AND version = e.version)
        FROM jsonb_to_recordset(e.payload->'reservations') AS (id uuid, item jsonb),
            jsonb_to_record(item) AS i (date date, nights integer, units integer)
        RETURNING r)
    SELECT array_agg(r) INTO made FROM inserted;
    PERFORM wayhold.claim(made);
    PERFORM wayhold.tally(e.trip, '{}', made);
END $$;

-- What a supplier holds or has sold keeps its state, and the trip has the duty to undo it.
CREATE OR REPLACE FUNCTION wayhold.project_releases(e wayhold.events) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    ids uuid[] := ARRAY(SELECT jsonb_array_elements_text(e.payload->'released'));
    were wayhold.reservations[];
    are wayhold.reservations[];
    by_change boolean;
BEGIN
    IF ids = '{}' THEN
        RETURN;
    END IF;
    -- What a change gives up must not count on top of the fallback's rooms, which may come back.
    by_change := e.type IN ('rolled_back', 'change_dropped')
        AND (SELECT fallback IS NOT NULL FROM wayhold.trips WHERE id = e.trip);
    were := ARRAY(SELECT r FROM wayhold.reservations r WHERE trip = e.trip AND id = ANY (ids));
    WITH released AS (
        UPDATE wayhold.reservations r SET wanted = false, step = step + 1,
            state = CASE
                WHEN NOT wayhold.is_only_quoted(state, progress) THEN state
                WHEN e.type IN ('trip_expired', 'holds_expired') THEN 'expired'
                ELSE 'released' END,
            progress = CASE
                WHEN wayhold.is_only_quoted(state, progress) THEN progress - ARRAY['trouble', 'concern']
                ELSE progress END,
            part = CASE WHEN by_change THEN 'left' ELSE part END
        WHERE trip = e.trip AND id = ANY (ids)
        RETURNING r)
    SELECT array_agg(r) INTO are FROM released;
    -- A trip that was cancelled or has expired still shows what it was.
    IF e.type NOT IN ('trip_cancelled', 'trip_expired') THEN
        DELETE FROM wayhold.claims WHERE trip = e.trip AND reservation = ANY (ids);
    END IF;
    PERFORM wayhold.tally(e.trip, were, are);
END $$;

-- Gives the wanted reservations that have one of `parts` a new part: `left` for those that
-- `left_out` has, by id, with their exit fees, and `others` for the rest. What is still being undone
-- when a change begins is left out too, or dropping the change could raise the trip's share.
CREATE OR REPLACE FUNCTION wayhold.recast(of_trip text, parts text[], others text, left_out jsonb)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    were wayhold.reservations[] := ARRAY(
        SELECT r FROM wayhold.reservations r WHERE trip = of_trip AND part = ANY (parts)
            AND (wanted OR (part = 'own' AND wayhold.is_live(state))));
    ids uuid[] := ARRAY(SELECT id FROM unnest(were));
    are wayhold.reservations[];
BEGIN
    WITH recast AS (
        UPDATE wayhold.reservations r SET exit_fee = (left_out->id::text->>'minor')::bigint,
            part = CASE WHEN left_out ? id::text OR NOT wanted THEN 'left' ELSE others END
        WHERE trip = of_trip AND id = ANY (ids)
        RETURNING r)
    SELECT array_agg(r) INTO are FROM recast;
    DELETE FROM wayhold.claims WHERE trip = of_trip AND left_out ? reservation::text;
    PERFORM wayhold.claim(ARRAY(
        SELECT r FROM unnest(were) r WHERE part = 'left' AND NOT left_out ? id::text));
    -- A stay gets back here the nights that a lifted disruption had closed.
    INSERT INTO wayhold.claims SELECT trip, claim, id FROM unnest(are) r, wayhold.claims_of(r)
    WHERE kind = 'stay' AND part <> 'left' ON CONFLICT DO NOTHING;
    PERFORM wayhold.tally(of_trip, were, are);
END $$;

-- A call, its answer, a disruption or an operator's word. The event states where the reservation
-- then stands.
CREATE OR REPLACE FUNCTION wayhold.project_step(e wayhold.events) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    was wayhold.reservations;
    r wayhold.reservations;
    t wayhold.trips;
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

    IF wayhold.upsets(e, was) THEN
        UPDATE wayhold.trips SET spoilt = spoilt OR phase = 'booked' OR was.part <> 'own'
        WHERE id = e.trip RETURNING * INTO t;
        IF NOT r.wanted AND (t.phase = 'booked' OR t.fallback IS NOT NULL) THEN
            r.part := 'left';
            -- A booked trip's repair doesn't wait for the refund of what it has lost.
            r.exit_fee := CASE
                WHEN t.phase = 'booked' OR (t.fallback_phase = 'booked' AND was.part <> 'own') THEN 0 END;
        END IF;
        -- A trip that is over goes on showing what it has lost.
        DELETE FROM wayhold.claims
        WHERE t.phase NOT IN ('completed', 'expired', 'cancelled') AND trip = e.trip AND reservation = r.id
            AND NOT (r.wanted AND claim IN (SELECT c.claim FROM wayhold.claims_of(r) c));
    END IF;
    UPDATE wayhold.reservations
    SET (state, progress, item, wanted, part, exit_fee, amount, step) = (r.state, r.progress,
        r.item, r.wanted, r.part, r.exit_fee, wayhold.price(r.item), step + 1)
    WHERE trip = e.trip AND id = r.id RETURNING * INTO r;
    PERFORM wayhold.tally(e.trip, ARRAY[was], ARRAY[r]);
END $$;
