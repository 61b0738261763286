-- A trip as `wayhold.ledger.queries` reads it, at one moment.

-- A first plan buys nothing, and is spared the look.
CREATE OR REPLACE FUNCTION wayhold.bar_of(t wayhold.trips) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF t.phase = 'confirming' OR (t.phase IN ('planning', 'held') AND t.version > 1) THEN
        RETURN wayhold.bar(wayhold.still_to_buy_from(t.id));
    END IF;
    RETURN NULL;
END $$;

-- Trips with purchases that the ledger once didn't know of. Their travellers may think them booked.
CREATE OR REPLACE VIEW wayhold.once_behind AS
SELECT trip FROM wayhold.strays WHERE stands AND trip IS NOT NULL
UNION ALL
SELECT trip FROM wayhold.reservations WHERE progress->'unasked' = 'true' AND wayhold.is_bought(state);

CREATE OR REPLACE FUNCTION wayhold.may_undo(of_trip text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT obstacle IS NULL FROM wayhold.reconciliation)
        AND NOT EXISTS (SELECT FROM wayhold.once_behind WHERE trip = of_trip);
END $$;

-- A trip that is planned or bought isn't held up by an operator's case about what it has given up.
CREATE OR REPLACE FUNCTION wayhold.goes_on(t wayhold.trips) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN t.phase IN ('planning', 'confirming') AND NOT EXISTS (
        SELECT FROM wayhold.reservations, LATERAL (SELECT progress->>'concern') p (concern)
        WHERE trip = t.id AND concern NOT IN ('refund_owed', 'not_released')
            AND NOT (concern = 'not_cancelled' AND (t.phase = 'planning' OR exit_fee IS NOT NULL)));
END $$;

CREATE OR REPLACE VIEW wayhold.heads AS
SELECT id, status, round, seq, coalesce(due > now(), true) AS resting,
    CASE CASE WHEN flagged > 0 AND wayhold.goes_on(t) THEN phase ELSE status END
        WHEN 'planning' THEN true
        WHEN 'confirming' THEN coalesce(wayhold.lifts_itself(wayhold.bar_of(t)), true)
        WHEN 'cancelling' THEN phase = 'cancelled' OR wayhold.may_undo(t.id)
        -- What a change has replaced, or has bought in vain, is still being cancelled.
        WHEN 'booked' THEN undoing > 0 AND wayhold.may_undo(t.id) AND EXISTS (
            SELECT FROM wayhold.reservations WHERE trip = t.id AND part = 'left'
                AND wayhold.is_bought(state) AND progress->'forfeited' IS DISTINCT FROM 'true')
        ELSE false
    END AS moving
FROM wayhold.trips t;

-- These lookups are functions so that a trip with nothing to look up doesn't pay for planning them.
CREATE OR REPLACE FUNCTION wayhold.event(of_trip text, of_seq integer) RETURNS wayhold.events
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN (SELECT e FROM wayhold.events e WHERE trip = of_trip AND seq = of_seq);
END $$;

CREATE OR REPLACE FUNCTION wayhold.request(of_trip text, of_version integer) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN (SELECT (wayhold.event(trip, asked)).payload->'request' FROM wayhold.versions
        WHERE trip = of_trip AND version = of_version);
END $$;

CREATE OR REPLACE VIEW wayhold.standings (id, standing) AS
SELECT t.id, json_build_object(
    'id', t.id, 'version', t.version, 'status', t.status, 'phase', t.phase,
    'round', t.round, 'seq', t.seq, 'now', clock_timestamp(), 'opened', t.opened,
    'waiting_since', t.waiting_since, 'asked', asked.payload - 'of',
    'is_repair', asked.version < t.version, 'words', private.content::json, 'zones', t.zones,
    'attempt', json_build_object('seq', t.attempt, 'time', attempt.time, 'type', attempt.type,
        'in_round', t.in_round, 'run', (SELECT cause->'run' FROM wayhold.events
            WHERE t.in_round AND trip = t.id AND key = 'round-' || t.round || '/start')),
    'fallback', CASE WHEN t.fallback IS NOT NULL THEN json_build_object('version', t.fallback,
        'phase', t.fallback_phase, 'request', wayhold.request(t.id, t.fallback)) END,
    'spoilt', t.spoilt,
    'setback', CASE WHEN t.setback IS NOT NULL THEN json_build_object('version', setback.version,
        'request', wayhold.request(t.id, setback.version), 'outcome', setback.payload->'outcome',
        'why_not', setback.payload->'why_not', 'failure', setback.payload->'failure') END,
    'cities', coalesce((wayhold.event(t.id, v.planned)).payload->'goals'->'cities', '[]'),
    'outcome', settled.payload || jsonb_build_object('type', settled.type),
    'approved_loss', (wayhold.event(t.id, t.approved)).payload->'worst_case_loss',
    'bar', wayhold.bar_of(t), 'reconciled', (SELECT reconciled FROM wayhold.reconciliation),
    'once_behind', EXISTS (SELECT FROM wayhold.once_behind WHERE trip = t.id),
    'strays', ARRAY(SELECT json_build_object('supplier', supplier, 'booking', booking, 'found', found)
        FROM wayhold.strays WHERE trip = t.id AND stands ORDER BY found),
    'has_details', EXISTS (SELECT FROM wayhold.private
        WHERE trip = t.id AND (wayhold.event(trip, seq)).type = 'trip_approved'),
    'spent', wayhold.money(t.fees - coalesce(r.leaving, 0), v.currency),
    'over_budget', (t.outlay > v.budget) IS TRUE OR EXISTS (
        SELECT FROM jsonb_each(v.caps)
        WHERE (to_jsonb(t)->>key)::bigint > (value->>'minor')::bigint),
    'reservations', coalesce(r.shown, '[]'), 'left', coalesce(r.left_out, '[]'),
    'dropped', coalesce(r.dropped, '[]'), 'outdated', coalesce(r.outdated, '[]'),
    'closures', ARRAY(SELECT json_build_array(r.id, to_jsonb(d) - 'swept')
        FROM wayhold.reservations r, wayhold.closures(r.item) d
        WHERE EXISTS (SELECT FROM wayhold.disruptions WHERE NOT lifted) AND r.trip = t.id AND r.wanted
        ORDER BY d.first_day, d.reported))
FROM wayhold.trips t
JOIN wayhold.versions v ON (v.trip, v.version) = (t.id, t.version)
LEFT JOIN wayhold.private ON (private.trip, private.seq) = (t.id, v.asked),
wayhold.event(t.id, v.asked) asked, wayhold.event(t.id, t.attempt) attempt,
wayhold.event(t.id, v.settled) settled, wayhold.event(t.id, t.setback) setback,
LATERAL (
    SELECT json_agg(wayhold.reservation(r) ORDER BY seq, id) FILTER (WHERE shown) AS shown,
        json_agg(wayhold.reservation(r) ORDER BY seq, id) FILTER (WHERE wanted AND NOT shown) AS left_out,
        json_agg(wayhold.reservation(r) ORDER BY seq, id)
            FILTER (WHERE NOT (wanted OR shown) AND progress <> '{}') AS dropped,
        json_agg(id) FILTER (WHERE wayhold.is_outdated(r)) AS outdated,
        sum(wayhold.outlay(r)) FILTER (WHERE wanted AND NOT shown)::bigint AS leaving
    FROM wayhold.reservations r, LATERAL (SELECT r.part <> 'left' AND (r.wanted OR r.id IN (
        SELECT reservation FROM wayhold.claims WHERE trip = t.id))) s (shown)
    WHERE r.trip = t.id) r;
