-- Appending. Triggers number, chain, check and project every event, however it is inserted.

-- The event as it is exported. Its hash is the SHA-256 of this value's text.
CREATE OR REPLACE FUNCTION wayhold.envelope(e wayhold.events) RETURNS jsonb LANGUAGE sql STABLE
RETURN jsonb_build_object(
    'trip', e.trip, 'seq', e.seq, 'version', e.version, 'type', e.type, 'schema', e.schema,
    'time', to_char(e.time AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'),
    'actor', e.actor, 'cause', e.cause, 'key', e.key, 'payload', e.payload,
    'previous', encode(e.previous, 'hex'));

CREATE OR REPLACE FUNCTION wayhold.chain() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    t wayhold.trips;
BEGIN
    IF current_setting('transaction_isolation') <> 'serializable' THEN
        RAISE invalid_transaction_state USING MESSAGE = 'ledger events need SERIALIZABLE';
    END IF;
    IF NEW.type <> 'trip_opened' THEN
        SELECT * INTO t FROM wayhold.trips WHERE id = NEW.trip FOR UPDATE;
        IF NOT FOUND THEN
            RAISE no_data_found USING MESSAGE = 'no such trip';
        END IF;
    END IF;
    NEW.seq := coalesce(t.seq, 0) + 1;
    NEW.version := coalesce(t.draft, t.version, 1);
    NEW.time := greatest(clock_timestamp(), t.updated);
    NEW.previous := t.hash;

    -- The ledger, not the caller, says what is standing, what is let go and what is approved.
    IF NEW.type IN ('rolled_back', 'trip_infeasible', 'trip_failed', 'trip_expired', 'trip_cancelled')
    THEN
        SELECT NEW.payload || jsonb_build_object('released', coalesce(jsonb_agg(id ORDER BY seq, id), '[]'))
        INTO NEW.payload FROM wayhold.holdings
        WHERE trip = NEW.trip AND version = NEW.version AND wanted
            AND NOT coalesce(NEW.payload->'keep' ? id::text, false)
            AND (NEW.type <> 'rolled_back' OR (NOT wayhold.is_bought(state)
                AND seq > (NEW.payload->>'to')::integer AND NEW.payload->'days' @> to_jsonb(day)));
    ELSIF NEW.type = 'trip_held' THEN
        NEW.payload := NEW.payload || jsonb_build_object('approved', t.approved IS NOT NULL AND EXISTS (
            SELECT FROM wayhold.events WHERE (trip, seq) = (NEW.trip, t.approved)
                AND wayhold.covers(payload->'items', NEW.trip, NEW.version)));
    ELSIF NEW.type = 'checkpoint' THEN
        SELECT jsonb_build_object('days', coalesce(jsonb_agg(DISTINCT day ORDER BY day), '[]'))
        INTO NEW.payload FROM wayhold.holdings WHERE trip = NEW.trip AND version = NEW.version;
    END IF;

    NEW.hash := sha256(convert_to(wayhold.envelope(NEW)::text, 'UTF8'));
    RETURN NEW;
END $$;

-- A reservation's next step. Losing an item, or a turn for the worse, reopens the trip at once, so
-- that no trip is ever shown as held, or is bought, on terms that have not been checked.
CREATE OR REPLACE FUNCTION wayhold.admit_step(e wayhold.events, t wayhold.trips) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    r wayhold.reservations;
    item jsonb := nullif(e.payload->'item', 'null');
BEGIN
    SELECT * INTO r FROM wayhold.reservations
    WHERE trip = e.trip AND id = (e.payload->>'reservation')::uuid;
    PERFORM wayhold.require(r.step + 1 = (e.payload->>'step')::integer
        AND (item IS NULL OR wayhold.substance(item) = wayhold.substance(r.item)), t);
    IF e.type = 'supplier_called' THEN
        PERFORM wayhold.require(item IS NULL, t);
        PERFORM wayhold.require_callable(e, t, r);
    END IF;
    PERFORM wayhold.project(e);
    IF r.wanted AND t.phase IN ('held', 'confirming') AND (
        e.payload->'progress'->>'loss' IS NOT NULL
        OR (e.payload->>'state' <> 'confirmed' AND NOT wayhold.no_worse(coalesce(item, r.item), r.item)))
    THEN
        INSERT INTO wayhold.events (trip, type, schema, actor, cause, key, payload)
        VALUES (e.trip, 'trip_reopened', e.schema, 'ledger', e.cause, e.key || '/reopen',
            jsonb_build_object('after', e.seq));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION wayhold.admit() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    t wayhold.trips;
BEGIN
    IF NEW.type <> 'trip_opened' THEN
        SELECT * INTO STRICT t FROM wayhold.trips WHERE id = NEW.trip;
    END IF;
    CASE NEW.type
    WHEN 'trip_opened', 'reservation_refused' THEN
        NULL;  -- A refusal is a fact, and facts pass the fence.
    WHEN 'supplier_called', 'supplier_answered', 'operator_resolved' THEN
        PERFORM wayhold.admit_step(NEW, t);
        RETURN NULL;
    WHEN 'trip_approved' THEN
        PERFORM wayhold.require_approvable(NEW, t);
    WHEN 'trip_reopened', 'trip_expired', 'approval_lapsed', 'trip_booked', 'trip_completed',
        'trip_cancelled', 'details_erased' THEN
        PERFORM wayhold.require_move(NEW, t);
    ELSE
        PERFORM wayhold.require_current_round(NEW, t);
    END CASE;
    IF NEW.type = 'day_reserved' THEN
        PERFORM wayhold.require_terms(NEW);
    ELSIF NEW.type = 'trip_held' THEN
        PERFORM wayhold.require_checked(NEW);
    END IF;
    PERFORM wayhold.project(NEW);
    IF NEW.type = 'day_reserved' THEN
        PERFORM wayhold.require_limits(NEW);
    ELSIF NEW.type = 'details_erased' THEN
        DELETE FROM wayhold.private WHERE trip = NEW.trip;
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER chain BEFORE INSERT ON wayhold.events FOR EACH ROW EXECUTE FUNCTION wayhold.chain();
CREATE OR REPLACE TRIGGER admit AFTER INSERT ON wayhold.events FOR EACH ROW EXECUTE FUNCTION wayhold.admit();

-- Appends the event, or gives back the one that has its key. The insert comes first because
-- reading for a key that isn't there makes unrelated trips conflict.
CREATE OR REPLACE FUNCTION wayhold.append(command jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    e wayhold.events;
    states jsonb := '{}';
    moved jsonb := '{}';
BEGIN
    INSERT INTO wayhold.events (trip, type, schema, actor, cause, key, payload)
    VALUES (command->>'trip', command->>'type', (command->>'schema')::integer, command->>'actor',
        command->'cause', command->>'key', command->'payload')
    ON CONFLICT DO NOTHING RETURNING * INTO e;
    IF NOT FOUND THEN
        SELECT * INTO STRICT e FROM wayhold.events
        WHERE trip = command->>'trip' AND key = command->>'key';
        SELECT coalesce(jsonb_object_agg(id, state), '{}') INTO states
        FROM wayhold.reservations WHERE trip = e.trip AND seq = e.seq;
    ELSIF command->>'private' IS NOT NULL THEN
        INSERT INTO wayhold.private VALUES (e.trip, e.seq,
            decode(command->'private'->>'salt', 'hex'), command->'private'->>'content');
    END IF;
    IF e.payload ? 'reservation' THEN
        SELECT jsonb_build_object('reservation', wayhold.reservation(r), 'head', t.seq) INTO moved
        FROM wayhold.reservations r JOIN wayhold.trips t ON t.id = r.trip
        WHERE r.trip = e.trip AND r.id = (e.payload->>'reservation')::uuid;
    END IF;
    RETURN moved || jsonb_build_object(
        'seq', e.seq, 'body', e.payload || jsonb_build_object('type', e.type), 'states', states);
END $$;

-- Turns a refusal into a value. On small tables a sequential scan would lock them whole.
CREATE OR REPLACE FUNCTION wayhold.attempt(command jsonb, dry_run boolean) RETURNS jsonb
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    receipt jsonb;
    refusal text;
BEGIN
    receipt := wayhold.append(command);
    IF dry_run THEN
        RAISE SQLSTATE 'WH002';
    END IF;
    RETURN receipt;
EXCEPTION
WHEN SQLSTATE 'WH002' THEN
    RETURN receipt;
WHEN SQLSTATE 'WH001' THEN
    GET STACKED DIAGNOSTICS refusal = PG_EXCEPTION_DETAIL;
    command := command || jsonb_build_object('payload', jsonb_build_object('refusal', refusal::jsonb));
    IF command->>'type' = 'day_reserved' AND NOT dry_run THEN
        RETURN wayhold.append(command || '{"type": "reservation_refused"}');
    END IF;
    RETURN jsonb_build_object('body', command->'payload' || '{"type": "reservation_refused"}');
END $$;

-- One command as one SERIALIZABLE transaction, in one round trip and with no session state.
CREATE OR REPLACE PROCEDURE wayhold.command(command jsonb, dry_run boolean, INOUT receipt jsonb DEFAULT NULL)
LANGUAGE plpgsql AS $$
BEGIN
    COMMIT;  -- The call's own transaction is too old to change its isolation level.
    SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
    receipt := wayhold.attempt(command, dry_run);
    COMMIT;
END $$;
