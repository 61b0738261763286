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

CREATE OR REPLACE VIEW wayhold.heads AS
SELECT id, status, round, seq, coalesce(due > now(), true) AS resting,
    CASE status
        WHEN 'planning' THEN true
        WHEN 'confirming' THEN coalesce(wayhold.lifts_itself(wayhold.bar_of(t)), true)
        WHEN 'cancelling' THEN phase = 'cancelled' OR (
            (SELECT obstacle IS NULL FROM wayhold.reconciliation)
            AND NOT EXISTS (SELECT FROM wayhold.once_behind WHERE trip = t.id))
        ELSE false
    END AS moving
FROM wayhold.trips t;

CREATE OR REPLACE VIEW wayhold.standings (id, standing) AS
SELECT t.id, json_build_object(
    'id', t.id, 'version', t.version, 'status', t.status, 'phase', t.phase,
    'round', t.round, 'seq', t.seq, 'now', clock_timestamp(), 'opened', t.opened,
    'waiting_since', t.waiting_since, 'asked', asked.payload,
    'words', private.content::json, 'zones', v.zones,
    'cities', coalesce(planned.payload->'goals'->'cities', '[]'),
    'outcome', settled.payload || jsonb_build_object('type', settled.type),
    'approved_loss', approved.payload->'worst_case_loss', 'bar', wayhold.bar_of(t),
    'reconciled', (SELECT reconciled FROM wayhold.reconciliation),
    'once_behind', EXISTS (SELECT FROM wayhold.once_behind WHERE trip = t.id),
    'strays', ARRAY(SELECT json_build_object('supplier', supplier, 'booking', booking, 'found', found)
        FROM wayhold.strays WHERE trip = t.id AND stands ORDER BY found),
    'has_details', EXISTS (SELECT FROM wayhold.private WHERE trip = t.id AND seq > v.asked),
    'spent', wayhold.money(v.fees, v.currency),
    'over_budget', (v.outlay > v.budget) IS TRUE OR EXISTS (
        SELECT FROM jsonb_each(v.caps)
        WHERE (to_jsonb(v)->>key)::bigint > (value->>'minor')::bigint),
    'reservations', coalesce(r.shown, '[]'), 'dropped', coalesce(r.dropped, '[]'),
    'outdated', coalesce(r.outdated, '[]'))
FROM wayhold.trips t
JOIN wayhold.versions v ON (v.trip, v.version) = (t.id, t.version)
JOIN wayhold.events asked ON (asked.trip, asked.seq) = (t.id, v.asked)
LEFT JOIN wayhold.private ON (private.trip, private.seq) = (t.id, v.asked)
LEFT JOIN wayhold.events planned ON (planned.trip, planned.seq) = (t.id, v.planned)
LEFT JOIN wayhold.events settled ON (settled.trip, settled.seq) = (t.id, v.settled)
LEFT JOIN wayhold.events approved ON (approved.trip, approved.seq) = (t.id, t.approved),
LATERAL (
    SELECT json_agg(wayhold.reservation(r) ORDER BY seq, id) FILTER (WHERE shown) AS shown,
        json_agg(wayhold.reservation(r) ORDER BY seq, id)
            FILTER (WHERE NOT shown AND progress <> '{}') AS dropped,
        json_agg(id) FILTER (WHERE wayhold.is_outdated(r)) AS outdated
    FROM wayhold.reservations r, LATERAL (SELECT r.wanted OR r.id IN (
        SELECT reservation FROM wayhold.claims WHERE (trip, version) = (t.id, t.version)
    )) s (shown)
    WHERE r.trip = t.id) r;
