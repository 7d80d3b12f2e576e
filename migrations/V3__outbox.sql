-- Events that Kafka has not acknowledged yet. A row is deleted once it has.
CREATE TABLE engagement.outbox (
    -- Writers lock their aggregate first, so within one key this is the order of commits.
    id         bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic      text        NOT NULL,
    key        bytea,
    value      bytea,
    -- [[name, value], ...]
    headers    json        NOT NULL,
    -- ordered: waits for the earlier rows of its topic and key. copy: may shed its value to fit.
    handling   text        NOT NULL CHECK (handling IN ('ordered', 'unordered', 'copy')),
    created_at timestamptz NOT NULL DEFAULT now(),
    -- Set once Kafka has refused the row.
    attempts   integer     NOT NULL DEFAULT 0,
    refusal    text,
    retry_at   timestamptz
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000, autovacuum_vacuum_cost_delay = 0,
        -- Giving pages back takes a lock that would stall writers, and a queue soon needs them again.
        vacuum_truncate = false);

CREATE INDEX ix_outbox_waiting ON engagement.outbox (id) WHERE refusal IS NULL;
CREATE INDEX ix_outbox_due ON engagement.outbox (retry_at) WHERE refusal IS NOT NULL;
CREATE INDEX ix_outbox_holding ON engagement.outbox (topic, key) WHERE refusal IS NOT NULL AND handling = 'ordered';
