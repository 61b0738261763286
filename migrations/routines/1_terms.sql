-- Small definitions that the checks, the projections and the queries share.

CREATE OR REPLACE FUNCTION wayhold.money(minor bigint, currency text) RETURNS jsonb
LANGUAGE sql STABLE
RETURN jsonb_build_object('minor', minor, 'currency', currency);

CREATE OR REPLACE FUNCTION wayhold.price(item jsonb) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN coalesce((item->'quoted'->>'minor')::bigint,
    (item->'offer'->'price'->>'minor')::bigint * (item->>'units')::integer * (item->>'nights')::integer);

-- A purchase has been made, or may have been.
CREATE OR REPLACE FUNCTION wayhold.is_bought(state text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN state IN ('confirming', 'confirmed', 'cancelling');

-- What a reservation takes from the budget. A hold that the version doesn't have can never be
-- bought, so it takes nothing. A purchase takes all that has not come back, unless a change to a
-- booked trip leaves it out: that takes only its fee, and the approval states the peak outlay.
CREATE OR REPLACE FUNCTION wayhold.outlay(r wayhold.reservations) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN r.state = 'cancelled' THEN least(
        greatest(0, r.amount - (r.progress->'refunded'->>'minor')::bigint),
        CASE WHEN r.exit_fee IS NOT NULL THEN (r.progress->'fee'->>'minor')::bigint END)
    WHEN r.progress->'forfeited' = 'true' THEN r.amount
    WHEN wayhold.is_bought(r.state) THEN coalesce(r.exit_fee, r.amount)
    WHEN r.wanted AND r.part <> 'left' AND wayhold.is_live(r.state) THEN r.amount
    ELSE 0
END;

-- What one trip's reservations take of shared rooms and seats. The travellers will use either what
-- a change leaves out or what replaces it, so the larger counts.
CREATE OR REPLACE FUNCTION wayhold.shares(of_one_trip wayhold.reservations[])
RETURNS TABLE (allotment text, date date, units bigint) LANGUAGE sql IMMUTABLE AS $$
    SELECT r.allotment, night,
        greatest(sum(r.units) FILTER (WHERE part <> 'left'), max(r.units) FILTER (WHERE part = 'left'))
    FROM unnest(of_one_trip) r, wayhold.dates(r.date, r.nights) night
    WHERE wayhold.is_live(r.state) GROUP BY r.allotment, night
$$;

-- The item is for that version's dates and party. One that is bought may have room to spare.
CREATE OR REPLACE FUNCTION wayhold.fits(item jsonb, v wayhold.versions, bought boolean) RETURNS boolean
LANGUAGE sql STABLE
RETURN sign((item->>'units')::integer - (v.travellers - 1) / (item->'offer'->>'serves')::integer - 1)
        IN (0, bought::integer)
    AND (item->>'date')::date >= v.first_day
    AND (item->>'date')::date
        + CASE item->>'slot' WHEN 'stay' THEN (item->>'nights')::integer ELSE 0 END <= v.last_day;

CREATE OR REPLACE FUNCTION wayhold.hits(d wayhold.disruptions, item jsonb) RETURNS boolean
LANGUAGE sql STABLE
RETURN d.city = item->'offer'->>'city'
    AND lower(btrim(d.name)) = lower(btrim(item->'offer'->>'name'))
    AND d.kind = item->'offer'->>'kind' AND d."to" IS NOT DISTINCT FROM item->'offer'->>'to'
    AND d.last_day >= (item->>'date')::date
    AND d.first_day < (item->>'date')::date + (item->>'nights')::integer;

CREATE OR REPLACE FUNCTION wayhold.closures(item jsonb) RETURNS SETOF wayhold.disruptions
LANGUAGE sql STABLE AS $$
    SELECT * FROM wayhold.disruptions d WHERE NOT lifted AND wayhold.hits(d, item)
$$;

-- Nothing stands at the supplier that a release would have to undo.
CREATE OR REPLACE FUNCTION wayhold.is_only_quoted(state text, progress jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN state IN ('reserved', 'holding', 'held')
    AND progress->'promises'->'holds' IS DISTINCT FROM 'true';

-- What is bought, apart from its price and terms. A stay's hours only follow the legs around it.
CREATE OR REPLACE FUNCTION wayhold.substance(item jsonb) RETURNS jsonb LANGUAGE sql STABLE
RETURN jsonb_build_array(
    (item->'offer') - ARRAY['price', 'cancellation', 'revision', 'rating', 'capacity', 'allotment',
        'first_day', 'last_day', 'weekdays', 'hours', 'source'],
    item->'offer'->'price'->'currency', item->'date', item->'slot', item->'nights', item->'units',
    CASE WHEN item->>'slot' <> 'stay' THEN item->'starts' END);

-- No dearer, and at no time dearer to cancel. No stated terms count as no refund.
CREATE OR REPLACE FUNCTION wayhold.no_worse(item jsonb, than jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN wayhold.price(item) <= wayhold.price(than)
    AND coalesce((item->'offer'->'cancellation'->>'fee_percent')::integer, 100)
        <= coalesce((than->'offer'->'cancellation'->>'fee_percent')::integer, 100)
    AND (item->'offer'->'cancellation'->>'fee_percent' = '0'
        OR than->'offer'->'cancellation'->>'free_hours' IS NULL
        OR (item->'offer'->'cancellation'->>'free_hours')::bigint
            <= (than->'offer'->'cancellation'->>'free_hours')::bigint) IS TRUE;

-- The step leaves the trip other than it was when it was checked.
CREATE OR REPLACE FUNCTION wayhold.upsets(e wayhold.events, r wayhold.reservations) RETURNS boolean
LANGUAGE sql STABLE
RETURN r.wanted AND (
    e.type IN ('item_disrupted', 'item_restored') OR e.payload->'progress'->>'loss' IS NOT NULL
    OR (e.payload->>'state' <> 'confirmed'
        AND NOT wayhold.no_worse(coalesce(nullif(e.payload->'item', 'null'), r.item), r.item)));

-- The purchases that a change is to cancel.
CREATE OR REPLACE VIEW wayhold.exits AS
SELECT * FROM wayhold.reservations WHERE wanted AND part = 'left' AND wayhold.is_bought(state);

-- Whether the approved items are the version's own, none of them worse now unless already bought,
-- and nothing is to be cancelled but at a fee that was approved.
CREATE OR REPLACE FUNCTION wayhold.covers(approval jsonb, of_trip text) RETURNS boolean
LANGUAGE sql STABLE
RETURN NOT EXISTS (
    SELECT FROM (SELECT * FROM wayhold.holdings WHERE trip = of_trip) h
    FULL JOIN jsonb_array_elements(approval->'items') shown
        ON wayhold.substance(shown) = wayhold.substance(h.item)
    WHERE (shown IS NOT NULL AND (h.state = 'confirmed' OR wayhold.no_worse(h.item, shown))) IS NOT TRUE
) AND NOT EXISTS (
    SELECT FROM wayhold.exits WHERE trip = of_trip
        AND (exit_fee <= (approval->'exit_fees'->id::text->>'minor')::bigint) IS NOT TRUE);

-- An import has changed or withdrawn the offer since the built-in supplier last quoted it.
CREATE OR REPLACE FUNCTION wayhold.is_outdated(r wayhold.reservations) RETURNS boolean
LANGUAGE sql STABLE
RETURN r.state = 'held' AND r.supplier = 'inventory'
    AND coalesce(r.progress->>'reference', 'revision ' || (r.item->'offer'->>'revision'))
        IS DISTINCT FROM (
            SELECT 'revision ' || revision FROM wayhold.offer_terms WHERE id = r.item->'offer'->>'id');

-- A restore from files or a failover starts the server anew, and one from a dump remakes the tables.
-- Neither can be told from inside the data, which is as it once truly was.
CREATE OR REPLACE FUNCTION wayhold.incarnation() RETURNS text LANGUAGE sql STABLE
RETURN extract(epoch FROM pg_postmaster_start_time()) || ' '
    || (SELECT oid FROM pg_database WHERE datname = current_database()) || ' '
    || pg_relation_filenode('wayhold.events');

CREATE OR REPLACE VIEW wayhold.reconciliation AS
SELECT (vouched = wayhold.incarnation()) IS TRUE AS reconciled,
    CASE WHEN tried_in = wayhold.incarnation() AND vouched IS DISTINCT FROM tried_in THEN obstacle END
        AS obstacle,
    first_tried
FROM wayhold.controls;

-- What keeps a trip from buying, as a refusal's figures. Null if nothing does.
CREATE OR REPLACE FUNCTION wayhold.bar(suppliers text[]) RETURNS jsonb LANGUAGE sql STABLE
RETURN (
    SELECT CASE
        WHEN stopped THEN jsonb_build_object('reason', 'spending_stopped')
        WHEN off IS NOT NULL THEN jsonb_build_object('reason', 'supplier_off', 'supplier', off)
        WHEN NOT r.reconciled THEN jsonb_build_object('reason', 'not_reconciled', 'obstacle', r.obstacle)
    END
    FROM wayhold.controls, wayhold.reconciliation r, LATERAL (
        SELECT min(name) FROM unnest(suppliers) name WHERE name <> ALL ('inventory'::text || allowed)
    ) s (off));

-- The reconciler needs nobody, unless it has met an obstacle.
CREATE OR REPLACE FUNCTION wayhold.lifts_itself(bar jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN bar = '{"reason": "not_reconciled", "obstacle": null}';

CREATE OR REPLACE FUNCTION wayhold.still_to_buy_from(of_trip text) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY(SELECT DISTINCT supplier FROM wayhold.holdings
    WHERE trip = of_trip AND state IN ('held', 'confirming'));

-- A reservation as `wayhold.trips.reservations.Reservation` reads it.
CREATE OR REPLACE FUNCTION wayhold.reservation(r wayhold.reservations) RETURNS jsonb
LANGUAGE sql STABLE
RETURN jsonb_build_object('id', r.id, 'item', r.item, 'state', r.state, 'wanted', r.wanted,
    'step', r.step, 'progress', r.progress, 'seq', r.seq, 'travellers', r.travellers, 'part', r.part,
    'exit_fee', CASE WHEN r.exit_fee IS NOT NULL
        THEN wayhold.money(r.exit_fee, r.item->'offer'->'price'->>'currency') END);
