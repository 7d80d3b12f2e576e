-- An instance of the release before fails from here on wherever it would queue or stage something.
LOCK popularity.queued_views, popularity.queued_sessions, dev_stats.queued_views, dev_stats.staged_views,
    dev_stats.staged_items, dev_stats.placements, dev_stats.state, engagement.erasures;

-- What has changed other than through a topic, for each consumer that has yet to follow it.
CREATE TABLE engagement.changes (
    id        bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    consumer  text        NOT NULL,
    -- What the ids stand for, such as `views`.
    subject   text        NOT NULL,
    ids       uuid[]      NOT NULL,
    size      integer     NOT NULL GENERATED ALWAYS AS (greatest(cardinality(ids), 1)) STORED,
    -- A row is not due before this time.
    queued_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX ix_changes_queue ON engagement.changes (consumer, subject, id);

-- What the ledger cannot tell about a queued id: the viewer of a retried letter, an addition to a selection, or a fact in
-- ClickHouse that is no longer a row of the ledger. The fact of a view that the ledger has lost stays until that returns.
CREATE TABLE dev_stats.queued_facts (
    row_id                bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id                    uuid        NOT NULL,
    property_object_id    uuid        NOT NULL,
    occurred_at           timestamptz NOT NULL,
    -- It is NULL for an addition to a selection.
    duration_microseconds bigint,
    viewer_id             uuid,
    session_id            uuid,
    precedence            bigint      NOT NULL DEFAULT 0,
    known_erasure_at      timestamptz
);

INSERT INTO dev_stats.queued_facts
    (id, property_object_id, occurred_at, duration_microseconds, viewer_id, session_id, precedence, known_erasure_at)
SELECT fact.* FROM dev_stats.staged_views, unnest(view_ids, property_object_ids, last_activity_times,
    duration_microseconds, viewer_ids, session_ids, precedences, known_erasure_times) fact;

INSERT INTO dev_stats.queued_facts (id, property_object_id, occurred_at)
SELECT fact.* FROM dev_stats.staged_items, unnest(item_ids, property_object_ids, added_times) fact;

CREATE INDEX ix_queued_facts_id ON dev_stats.queued_facts (id);
CREATE INDEX ix_queued_facts_viewer ON dev_stats.queued_facts (viewer_id);

INSERT INTO engagement.changes (consumer, subject, ids, queued_at)
SELECT consumer, subject, array_agg(id), least(min(queued_at), now())
FROM (
    SELECT *, (row_number() OVER () - 1) / 250 AS part FROM (
        SELECT 'popularity', 'views', unnest(view_ids), queued_at FROM popularity.queued_views
        UNION ALL SELECT 'popularity', 'sessions', unnest(session_ids), queued_at FROM popularity.queued_sessions
        UNION ALL SELECT 'dev-stats', 'views', unnest(view_ids), queued_at FROM dev_stats.queued_views
        UNION ALL SELECT 'dev-stats', 'views', id, now() FROM dev_stats.queued_facts
        UNION ALL SELECT 'dev-stats', 'placements', property_object_id, now() FROM dev_stats.placements WHERE NOT is_shipped
        UNION ALL SELECT 'dev-stats', 'erasures', person_hash, now() FROM engagement.erasures
            WHERE shipped_erased_at IS DISTINCT FROM erased_at OR shipped_at > now() - interval '1 hour'
    ) waiting (consumer, subject, id, queued_at)
    WHERE consumer = 'popularity' OR EXISTS (TABLE dev_stats.state)
) numbered
GROUP BY consumer, subject, part;

INSERT INTO engagement.changes (consumer, subject, ids)
SELECT 'dev-stats', 'fills', '{}' FROM dev_stats.state WHERE must_start_over OR sync_requested_at IS NOT NULL;

UPDATE engagement.consumer_offsets SET next_offset = 0
WHERE consumer IN ('dev-stats', 'dev-stats-items') AND EXISTS (SELECT FROM dev_stats.state WHERE must_start_over);

DROP TABLE popularity.queued_views, popularity.queued_sessions, dev_stats.queued_views, dev_stats.staged_views,
    dev_stats.staged_items;
ALTER TABLE dev_stats.placements DROP is_shipped;
ALTER TABLE engagement.erasures DROP shipped_erased_at, DROP shipped_at;

ALTER TABLE dev_stats.state
    DROP started_at, DROP must_start_over, DROP next_turn_at, DROP sync_requested_at, DROP synced_until,
    -- Once it is true, a host without replicated tables is a problem.
    ADD is_replicated    boolean     NOT NULL DEFAULT false,
    ADD next_audit_at    timestamptz NOT NULL DEFAULT now(),
    -- What the latest audit has found, and a value that changes when the database is restored.
    ADD differences      bigint      NOT NULL DEFAULT 0,
    ADD audited_database text        NOT NULL DEFAULT '';
