-- What an event must pass. A refusal is raised as SQLSTATE WH001, with its figures as the detail.

CREATE OR REPLACE FUNCTION wayhold.refuse(reason text, figures jsonb DEFAULT '{}') RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    RAISE SQLSTATE 'WH001' USING
        MESSAGE = 'refused: ' || reason,
        DETAIL = figures || jsonb_build_object('reason', reason);
END $$;

-- Only the latest round may act, and only until planning ends or is asked for anew.
CREATE OR REPLACE FUNCTION wayhold.require_current_round(e wayhold.events, t wayhold.trips)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM wayhold.require(t.phase = 'planning' AND CASE e.type
        WHEN 'round_started' THEN (e.cause->>'round')::integer = t.round + 1
        ELSE t.in_round AND (e.cause->>'round')::integer = t.round
    END, t);
END $$;

-- The terms are the supplier's, not the caller's, and the item is for this trip and this day.
CREATE OR REPLACE FUNCTION wayhold.require_terms(e wayhold.events) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v wayhold.versions;
    item jsonb;
    quoted jsonb;
    offer record;
    named jsonb;
    nights integer;
    date date;
BEGIN
    SELECT * INTO STRICT v FROM wayhold.versions WHERE trip = e.trip AND version = e.version;
    FOR item IN SELECT r->'item' FROM jsonb_array_elements(e.payload->'reservations') r LOOP
        quoted := item->'offer';
        named := jsonb_build_object('offer', quoted->'id', 'name', quoted->'name');
        nights := item->'nights';
        date := item->>'date';
        IF quoted->>'capacity' IS NOT NULL THEN
            -- Takes turns with an import that is regrouping this offer by what trips have of it.
            PERFORM FROM wayhold.offer_terms WHERE id = quoted->>'id' FOR KEY SHARE;
        END IF;
        IF quoted->>'supplier' = 'inventory' THEN
            SELECT * INTO offer FROM wayhold.offer_terms WHERE id = quoted->>'id';
        ELSE
            -- A hold may have shown the price to be higher than the search said, but never lower.
            SELECT noted.* INTO offer FROM wayhold.notes n, jsonb_populate_record(
                NULL::wayhold.offer_terms, n.offer || jsonb_build_object(
                    'currency', n.offer->'price'->'currency',
                    'price', greatest(n.offer->'price'->'minor', quoted->'price'->'minor'))) noted
            WHERE (n.trip, n.id, n.supplier) = (e.trip, quoted->>'id', quoted->>'supplier');
        END IF;
        IF NOT FOUND OR EXISTS (SELECT FROM wayhold.closures(item)) THEN
            PERFORM wayhold.refuse('offer_changed', named);
        ELSIF (offer.revision, offer.kind, offer.price, offer.currency, offer.capacity,
               offer.serves, offer.min_nights, offer.mode, offer.venue, offer.allotment)
            IS DISTINCT FROM ((quoted->>'revision')::integer, quoted->>'kind',
                (quoted->'price'->>'minor')::bigint, quoted->'price'->>'currency',
                (quoted->>'capacity')::integer, (quoted->>'serves')::integer,
                (quoted->>'min_nights')::integer, quoted->>'mode', quoted->>'venue',
                quoted->>'allotment')
        THEN
            PERFORM wayhold.refuse('offer_changed',
                named || jsonb_build_object('price', wayhold.money(offer.price, offer.currency)));
        ELSIF offer.currency <> v.currency THEN
            PERFORM wayhold.refuse('wrong_currency',
                named || jsonb_build_object('currency', offer.currency));
        ELSIF nights < offer.min_nights THEN
            PERFORM wayhold.refuse('too_few_nights',
                named || jsonb_build_object('minimum', offer.min_nights));
        ELSIF (
            wayhold.fits(item, v, false)
            AND item->>'quoted' IS NULL
            AND date = v.first_day + (e.cause->>'day')::integer - 1
            AND (offer.kind = 'stay' OR nights = 1)
            AND offer.kind = CASE
                WHEN item->>'slot' IN ('breakfast', 'lunch', 'dinner') THEN 'meal'
                WHEN item->>'slot' IN ('morning', 'afternoon') THEN 'attraction'
                WHEN item->>'slot' IN ('transport', 'stay') THEN item->>'slot'
            END
        ) IS NOT TRUE THEN
            PERFORM wayhold.refuse('misfit', named);
        END IF;
    END LOOP;
END $$;

-- Runs once the reservations are counted. A refusal undoes them with their event.
CREATE OR REPLACE FUNCTION wayhold.require_limits(e wayhold.events) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v record;
    over record;
BEGIN
    SELECT transport, stay, meal, attraction, outlay, car_legs, other_legs, currency, budget, caps
    INTO STRICT v FROM wayhold.trips t JOIN wayhold.versions USING (version)
    WHERE t.id = e.trip AND trip = e.trip;
    IF v.car_legs > 0 AND v.other_legs > 0 THEN
        PERFORM wayhold.refuse('mixed_modes');
    ELSIF v.outlay > v.budget THEN
        PERFORM wayhold.refuse('over_budget',
            jsonb_build_object('deficit', wayhold.money(v.outlay - v.budget, v.currency)));
    END IF;
    FOR over IN
        SELECT key AS kind, (to_jsonb(v)->>key)::bigint - (value->>'minor')::bigint AS deficit
        FROM jsonb_each(v.caps)
    LOOP
        CONTINUE WHEN over.deficit <= 0;
        PERFORM wayhold.refuse('over_cap', jsonb_build_object(
            'kind', over.kind, 'deficit', wayhold.money(over.deficit, v.currency)));
    END LOOP;
    FOR over IN
        SELECT item->'offer' AS offer, (item->>'units')::integer AS units, night
        FROM jsonb_path_query(e.payload, '$.reservations[*].item ? (@.offer.capacity != null)') item,
            wayhold.dates((item->>'date')::date, (item->>'nights')::integer) night
    LOOP
        PERFORM wayhold.refuse('sold_out', jsonb_build_object(
            'offer', over.offer->'id', 'name', over.offer->'name', 'date', over.night,
            'wanted', over.units,
            'left', greatest(0, (over.offer->>'capacity')::integer - sum(units) + over.units)))
        FROM wayhold.uptake
        WHERE allotment = coalesce(over.offer->>'allotment', over.offer->>'id') AND date = over.night
        HAVING sum(units) > (over.offer->>'capacity')::integer;
    END LOOP;
END $$;

-- A trip is held with exactly the reservations that the Checker saw, at their total, once their
-- suppliers have answered. What it keeps from an earlier version must fit this one, unless it is
-- too late to change: see `wayhold.ledger.standing.NOTICE`.
CREATE OR REPLACE FUNCTION wayhold.require_checked(e wayhold.events, t wayhold.trips) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM wayhold.holdings JOIN wayhold.versions v USING (trip)
    WHERE trip = e.trip AND version = e.version
    HAVING jsonb_agg(id) @> (e.payload->'reservations')
        AND jsonb_agg(id) <@ (e.payload->'reservations')
        AND sum(amount) = (e.payload->'total'->>'minor')::bigint
        AND bool_and(supplier = 'inventory' OR state NOT IN ('reserved', 'holding'))
        AND bool_and(progress->>'disruption' IS NULL AND (
            wayhold.fits(item, v, state = 'confirmed') OR (state = 'confirmed'
            AND (item->>'starts')::timestamp AT TIME ZONE (t.zones->>(item->'offer'->>'city'))
                < e.time + interval '30 minutes') IS TRUE));
    IF NOT FOUND THEN
        PERFORM wayhold.refuse('holdings_changed');
    END IF;
    PERFORM wayhold.require_limits(e);
END $$;
