-- What must hold before money moves. These refuse intents. A fact is refused only where its writer
-- hadn't seen the reservation's latest step, and is then worked out again and recorded.

CREATE OR REPLACE FUNCTION wayhold.require(holds boolean, t wayhold.trips) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF holds IS NOT TRUE THEN
        PERFORM wayhold.refuse('fenced', jsonb_build_object('round', t.round, 'status', t.status));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION wayhold.require_no_bar(bar jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF bar IS NOT NULL THEN
        PERFORM wayhold.refuse(bar->>'reason', bar);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION wayhold.require_approvable(e wayhold.events, t wayhold.trips)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    bar jsonb := wayhold.bar(wayhold.still_to_buy_from(e.trip));
BEGIN
    PERFORM wayhold.require(t.phase = 'held' AND t.version = (e.payload->>'version')::integer
        AND wayhold.covers(e.payload, e.trip), t);
    PERFORM wayhold.require((e.payload->>'accepts_unmet')::boolean OR asked.payload->'unmet' = '0', t)
    FROM wayhold.versions v JOIN wayhold.events asked ON (asked.trip, asked.seq) = (v.trip, v.asked)
    WHERE (v.trip, v.version) = (e.trip, t.version);
    IF NOT wayhold.lifts_itself(bar) THEN
        PERFORM wayhold.require_no_bar(bar);
    END IF;
END $$;

-- A trip is `confirming` only while its approval covers it: whatever worsens an item reopens it.
CREATE OR REPLACE FUNCTION wayhold.require_callable(
    e wayhold.events, t wayhold.trips, r wayhold.reservations
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    move text := r.state || ' > ' || (e.payload->>'state');
    deduplicates boolean := r.progress->'promises'->'deduplicates' = 'true'
        AND e.payload->'progress'->'promises'->'deduplicates' = 'true';
BEGIN
    PERFORM wayhold.require(CASE e.payload->>'call'
        WHEN 'hold' THEN r.wanted AND move IN ('reserved > holding', 'holding > holding')
        WHEN 'confirm' THEN r.wanted AND (
            (move = 'held > confirming' AND t.phase = 'confirming' AND r.part = 'own'
                AND NOT EXISTS (SELECT FROM wayhold.closures(r.item)))
            OR (move = 'confirming > confirming' AND deduplicates))
        WHEN 'release' THEN move = 'confirming > confirming' OR (NOT r.wanted
            AND move IN ('holding > releasing', 'held > releasing', 'releasing > releasing'))
        WHEN 'cancel' THEN NOT r.wanted AND move IN ('confirmed > cancelling', 'cancelling > cancelling')
    END, t);
    IF e.payload->>'call' = 'confirm' THEN
        PERFORM wayhold.require_no_bar(wayhold.bar(ARRAY[r.supplier]));
        IF r.state = 'held' THEN
            PERFORM wayhold.require_limits(e);
        END IF;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION wayhold.require_move(e wayhold.events, t wayhold.trips) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    -- Such a move follows from what its sender read, so nothing may have happened since.
    IF e.payload->>'after' IS NOT NULL THEN
        PERFORM wayhold.require((e.payload->>'after')::integer = t.seq, t);
    END IF;
    PERFORM wayhold.require(CASE e.type
        WHEN 'trip_revised' THEN t.phase IN ('held', 'booked', 'infeasible', 'failed')
            AND t.version = (e.payload->>'of')::integer
            AND e.payload->'request'->>'currency' = (
                SELECT currency FROM wayhold.versions WHERE (trip, version) = (t.id, t.version))
        WHEN 'trip_resumed' THEN t.phase IN ('planning', 'failed', 'infeasible')
        WHEN 'trip_reopened' THEN t.phase IN ('held', 'confirming') OR (t.phase = 'booked' AND t.spoilt)
        WHEN 'change_dropped' THEN t.fallback IS NOT NULL
        WHEN 'trip_expired' THEN t.phase IN ('held', 'confirming') AND t.fallback IS NULL
        WHEN 'holds_expired' THEN t.phase = 'failed'
        WHEN 'approval_lapsed' THEN t.phase = 'confirming'
        WHEN 'trip_booked' THEN t.phase = 'confirming' AND NOT EXISTS (
            SELECT FROM wayhold.holdings WHERE trip = e.trip AND state <> 'confirmed')
        WHEN 'trip_completed' THEN t.phase = 'booked'
        -- No purchase is cancelled whose fee was not shown.
        WHEN 'trip_cancelled' THEN t.phase NOT IN ('cancelled', 'completed') AND NOT EXISTS (
            SELECT FROM wayhold.reservations
            WHERE trip = e.trip AND wanted AND wayhold.is_bought(state)
                AND NOT (e.payload->'shown' ? id::text OR e.payload->'keep' ? id::text))
        -- A purchase that may yet be sent needs the travellers' details.
        WHEN 'details_erased' THEN t.approved IS NULL AND NOT EXISTS (
            SELECT FROM wayhold.reservations WHERE trip = e.trip AND wanted AND state = 'confirming')
    END, t);
END $$;
