-- Appending. Triggers number, chain, check and project every event, however it is inserted.

-- The event as it is exported. Its hash is the SHA-256 of this value's text.
CREATE OR REPLACE FUNCTION wayhold.envelope(e wayhold.events) RETURNS jsonb LANGUAGE sql STABLE
RETURN jsonb_build_object(
    'trip', e.trip, 'seq', e.seq, 'version', e.version, 'type', e.type, 'schema', e.schema,
    'time', to_char(e.time AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'),
    'actor', e.actor, 'cause', e.cause, 'key', e.key, 'payload', e.payload,
    'previous', encode(e.previous, 'hex'));

-- The ledger, not the caller, says what is standing, what is let go and what is approved.
CREATE OR REPLACE FUNCTION wayhold.consequences(e wayhold.events, t wayhold.trips) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    parts text[] := '{own,kept,left}';
    said jsonb := '{}';
BEGIN
    CASE e.type
    WHEN 'checkpoint' THEN
        RETURN (SELECT jsonb_build_object('days', coalesce(jsonb_agg(DISTINCT day ORDER BY day), '[]'))
            FROM wayhold.holdings JOIN wayhold.versions USING (trip), LATERAL (SELECT date - first_day + 1) d (day)
            WHERE trip = e.trip AND version = e.version);
    WHEN 'trip_held' THEN
        said := jsonb_build_object('becomes', CASE
            WHEN t.approved IS NOT NULL AND EXISTS (SELECT FROM wayhold.events
                WHERE (trip, seq) = (e.trip, t.approved) AND wayhold.covers(payload, e.trip))
                THEN 'confirming'
            -- With nothing to buy and nothing to cancel, there is nothing to approve.
            WHEN t.fallback_phase = 'booked' AND NOT EXISTS (SELECT FROM wayhold.reservations
                WHERE trip = e.trip AND wanted AND (part = 'left' OR state <> 'confirmed'))
                THEN 'booked'
            ELSE 'held' END);
        parts := CASE WHEN t.fallback_phase = 'held' THEN '{left}' ELSE '{}' END;
    WHEN 'change_dropped' THEN
        IF t.proposal IS NOT NULL AND e.payload->>'after' IS NULL THEN
            said := jsonb_build_object('back_to', t.proposal, 'becomes', 'held');
            parts := '{}';
        ELSE
            said := jsonb_build_object('back_to', t.fallback, 'becomes', t.fallback_phase);
            parts := '{own}';
        END IF;
    WHEN 'trip_failed' THEN
        parts := CASE WHEN e.payload->'undoes' = 'true' THEN parts ELSE '{}' END;
    WHEN 'trip_booked' THEN
        parts := '{left}';
    WHEN 'rolled_back' THEN
        parts := '{own}';
    WHEN 'trip_infeasible', 'trip_expired', 'holds_expired', 'trip_cancelled' THEN
        NULL;
    ELSE
        RETURN said;
    END CASE;
    RETURN said || jsonb_build_object('released', ARRAY(
        SELECT id FROM wayhold.reservations JOIN wayhold.versions USING (trip)
        WHERE parts <> '{}' AND trip = e.trip AND version = e.version AND wanted AND part = ANY (parts)
            AND NOT coalesce(e.payload->'keep' ? id::text, false)
            AND (e.type <> 'rolled_back' OR (NOT wayhold.is_bought(state)
                AND seq > (e.payload->>'to')::integer
                AND e.payload->'days' @> to_jsonb(date - first_day + 1)))
        ORDER BY seq, id));
END $$;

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
    NEW.version := coalesce(t.version, 1);
    NEW.time := greatest(clock_timestamp(), t.updated);
    NEW.previous := t.hash;
    IF NEW.type IN ('trip_revised', 'trip_reopened') THEN
        SELECT max(version) + 1 INTO NEW.version FROM wayhold.versions WHERE trip = NEW.trip;
    END IF;
    NEW.payload := (NEW.payload - 'released') || wayhold.consequences(NEW, t);
    NEW.hash := sha256(convert_to(wayhold.envelope(NEW)::text, 'UTF8'));
    RETURN NEW;
END $$;

CREATE OR REPLACE FUNCTION wayhold.reopen(e wayhold.events) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO wayhold.events (trip, type, schema, actor, cause, key, payload)
    VALUES (e.trip, 'trip_reopened', e.schema, 'ledger', e.cause, e.key || '/reopen',
        jsonb_build_object('after', e.seq));
END $$;

-- A reservation's next step. Losing an item, or a turn for the worse, reopens the trip at once, so
-- that no trip is ever shown as held or booked, or is bought, on terms that have not been checked.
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
    IF t.phase IN ('held', 'confirming', 'booked') AND wayhold.upsets(e, r) THEN
        PERFORM wayhold.reopen(e);
    END IF;
END $$;

-- The version that stands again is repaired if it has suffered meanwhile, unless the change that
-- is dropped was that very repair.
CREATE OR REPLACE FUNCTION wayhold.admit_drop(e wayhold.events, t wayhold.trips) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    back_to integer := e.payload->'back_to';
    asked integer := (SELECT asked FROM wayhold.versions WHERE (trip, version) = (e.trip, e.version));
BEGIN
    PERFORM wayhold.project(e);
    IF (CASE back_to
        WHEN t.fallback THEN t.spoilt AND asked <> (
            SELECT v.asked FROM wayhold.versions v WHERE (trip, version) = (e.trip, back_to))
        ELSE EXISTS (SELECT FROM wayhold.events WHERE trip = e.trip AND seq > asked
            AND type NOT IN ('round_started', 'trip_resumed', 'change_dropped'))
    END) THEN
        PERFORM wayhold.reopen(e);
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
    WHEN 'supplier_called', 'supplier_answered', 'operator_resolved', 'item_disrupted', 'item_restored'
    THEN
        PERFORM wayhold.admit_step(NEW, t);
        RETURN NULL;
    WHEN 'change_dropped' THEN
        IF NEW.payload->>'after' IS NULL THEN
            PERFORM wayhold.require_current_round(NEW, t);
        END IF;
        PERFORM wayhold.require_move(NEW, t);
        PERFORM wayhold.admit_drop(NEW, t);
        RETURN NULL;
    WHEN 'trip_approved' THEN
        PERFORM wayhold.require_approvable(NEW, t);
    WHEN 'trip_revised', 'trip_resumed', 'trip_reopened', 'trip_expired', 'holds_expired',
        'approval_lapsed', 'trip_booked', 'trip_completed', 'trip_cancelled', 'details_erased' THEN
        PERFORM wayhold.require_move(NEW, t);
    ELSE
        PERFORM wayhold.require_current_round(NEW, t);
    END CASE;
    IF NEW.type = 'day_reserved' THEN
        PERFORM wayhold.require_terms(NEW);
    ELSIF NEW.type = 'trip_held' THEN
        PERFORM wayhold.require_checked(NEW, t);
    ELSIF NEW.type IN ('trip_infeasible', 'trip_failed') THEN
        PERFORM wayhold.require(t.fallback IS NULL, t);  -- A change that fails is dropped instead.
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
    is_new boolean;
BEGIN
    INSERT INTO wayhold.events (trip, type, schema, actor, cause, key, payload)
    VALUES (command->>'trip', command->>'type', (command->>'schema')::integer, command->>'actor',
        command->'cause', command->>'key', command->'payload')
    ON CONFLICT DO NOTHING RETURNING * INTO e;
    is_new := FOUND;
    IF NOT is_new THEN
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
        'seq', e.seq, 'is_new', is_new, 'states', states,
        'body', e.payload || jsonb_build_object('type', e.type));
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
