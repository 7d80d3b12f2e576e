-- Whose turn it is, and which roles are alive. A role's lease has its name, and all instances share it.
CREATE TABLE engagement.leases (
    name       text        PRIMARY KEY,
    holder     uuid        NOT NULL,
    expires_at timestamptz NOT NULL
);

DROP TABLE engagement.worker_activity;

-- What is missing, until a rebuild has mended it or an operator has accepted it. Records have `expired` on Kafka before
-- the consumer read them, or views were `deleted` from the counters.
CREATE TABLE engagement.losses (
    consumer text   NOT NULL,
    cause    text   NOT NULL CHECK (cause IN ('expired', 'deleted')),
    count    bigint NOT NULL,
    PRIMARY KEY (consumer, cause)
);

-- The size of such a loss was not stored.
INSERT INTO engagement.losses SELECT 'views', 'deleted', 1 FROM user_activity.counter_proof WHERE lost_at IS NOT NULL;

-- `views` is the sum of the counters at the last look, less what corrections have taken from them since.
ALTER TABLE user_activity.counter_proof
    DROP lost_at,
    DROP auditor,
    DROP turn_ends_at,
    ALTER views TYPE bigint USING 0,
    ALTER ledger_bytes TYPE bigint USING 0,
    ADD next_audit_at timestamptz NOT NULL DEFAULT now() + interval '20s';

-- Every decision, as its copy on Kafka has it. It names no user and no code.
CREATE TABLE engagement.decisions (
    kind       text        NOT NULL,
    -- The person's hash, the share or the selection. Other kinds have the all-zero id.
    subject    uuid        NOT NULL,
    made_at    timestamptz NOT NULL,
    -- Only a large adjustment has more than one.
    part       integer     NOT NULL,
    copy       json        NOT NULL,
    -- Whether the copy has been put into the outbox.
    is_copied  boolean     NOT NULL,
    -- When it has returned from its copy. It is NULL once the database has applied it.
    lost_since timestamptz,
    PRIMARY KEY (kind, subject, made_at, part)
);

CREATE INDEX ix_decisions_uncopied ON engagement.decisions (made_at, part) WHERE NOT is_copied;
CREATE INDEX ix_decisions_lost ON engagement.decisions (made_at) WHERE lost_since IS NOT NULL;

SET LOCAL TimeZone = 'UTC';

INSERT INTO engagement.decisions
SELECT 'Erasure', person_hash, erased_at, 1,
    json_build_object('Erasure', json_build_object('PersonHash', person_hash, 'ErasedAt', erased_at, 'TopicEnds', topic_ends)),
    copied_erased_at IS NOT DISTINCT FROM erased_at
FROM engagement.erasures
UNION ALL
SELECT 'WithdrawnLink', id, link_withdrawn_at, 1,
    json_build_object('WithdrawnLink', json_build_object('SelectionId', selection_id, 'ShareId', id, 'At', link_withdrawn_at)),
    false
FROM selections.shares WHERE link_withdrawn_at IS NOT NULL
UNION ALL
SELECT 'DeletedSelection', id, updated_at, 1,
    json_build_object('DeletedSelection', json_build_object('SelectionId', id, 'Version', version, 'At', updated_at)),
    false
FROM selections.selections WHERE deleted;

WITH adjustments AS (
    SELECT * FROM user_activity.view_adjustments,
    LATERAL (
        SELECT array_agg(regexp_replace(words, '[0-9a-f]{8}(-?[0-9a-f]{4}){4}[0-9a-f]{8}', '(an id)', 'gi') ORDER BY position)
        FROM unnest(ARRAY[reason, made_by, undo_reason, undone_by]) WITH ORDINALITY AS typed (words, position)
    ) cleaned (notes)
), items AS (
    SELECT adjustment_id, view_id AS id,
        json_build_array(view_id, property_object_id, duration_microseconds, last_activity_at) AS item
    FROM user_activity.adjusted_views
    UNION ALL
    SELECT adjustment_id, property_object_id,
        json_build_array(property_object_id, views_count, duration_microseconds, last_viewed_at)
    FROM user_activity.opening_totals
), parts AS (
    SELECT adjustment_id, part, json_agg(item) AS items
    FROM (SELECT *, ((row_number() OVER (PARTITION BY adjustment_id ORDER BY id) - 1) / 2000 + 1)::int AS part FROM items) numbered
    GROUP BY adjustment_id, part
), bodies AS (
    SELECT made_at, part, is_copied, NULL::timestamptz AS lost_since, json_build_object(
        'Kind', kind, 'Reason', notes[1], 'MadeBy', notes[2], 'Selected', selected, 'CountersChanged', counters_changed,
        'ViewsChange', views_change, 'MicrosecondsChange', microseconds_change, 'Items', items) AS body
    FROM adjustments JOIN parts ON adjustment_id = id
    UNION ALL
    SELECT made_at, 0, is_undo_copied, NULL, json_build_object('Reason', notes[3], 'UndoneBy', notes[4], 'UndoneAt', undone_at)
    FROM adjustments WHERE undone_at IS NOT NULL
    UNION ALL
    SELECT made_at, part, true, received_at, body::json FROM user_activity.lost_adjustments
)
INSERT INTO engagement.decisions
SELECT CASE part WHEN 0 THEN 'Undoing' ELSE 'Adjustment' END, '00000000-0000-0000-0000-000000000000', made_at, greatest(part, 1),
    CASE part
        WHEN 0 THEN json_build_object('Undoing', body::jsonb || jsonb_build_object('MadeAt', made_at))
        ELSE json_build_object('Adjustment', json_build_object('MadeAt', made_at, 'Part', part, 'Body', body))
    END,
    is_copied, lost_since
FROM bodies ORDER BY lost_since NULLS FIRST
ON CONFLICT DO NOTHING;

DROP TABLE user_activity.lost_adjustments;
ALTER TABLE user_activity.view_adjustments DROP is_copied, DROP is_undo_copied;

-- An erasure is unfinished while it has `begun_at`. Until then it keeps the person's id, unless it has returned from its copy.
ALTER TABLE engagement.erasures RENAME restored_at TO begun_at;
ALTER TABLE engagement.erasures DROP copied_erased_at, ADD person_id uuid;
