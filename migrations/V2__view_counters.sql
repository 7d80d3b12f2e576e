CREATE SCHEMA IF NOT EXISTS user_activity;

CREATE TABLE user_activity.property_object_view_stats (
    -- The property object (INV-LVS-001). There is no column for the average (INV-LVS-005).
    id             uuid        PRIMARY KEY,
    views_count    bigint      NOT NULL DEFAULT 0,
    total_duration interval    NOT NULL DEFAULT '0',
    last_viewed_at timestamptz NOT NULL,
    updated_at     timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT chk_property_object_view_stats_views_nonneg CHECK (views_count >= 0),
    CONSTRAINT chk_property_object_view_stats_duration_nonneg CHECK (total_duration >= '0')
-- The index below rules out heap-only updates, so almost every increment leaves a dead row.
) WITH (fillfactor = 70, autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0);

CREATE INDEX ix_property_object_view_stats_last_viewed
    ON user_activity.property_object_view_stats (last_viewed_at DESC);

-- One row for each view that was counted, kept for ever. The counters are a sum over this table.
CREATE TABLE user_activity.property_object_view_ledger (
    -- The view: the dedupe key (INV-LVS-003).
    id                    uuid        PRIMARY KEY,
    property_object_id    uuid        NOT NULL,
    duration_microseconds bigint      NOT NULL,
    last_activity_at      timestamptz NOT NULL
);
