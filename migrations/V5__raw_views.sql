-- One row for each view that a page opened. It names the viewer, so the retention job deletes it.
CREATE TABLE user_activity.property_object_views (
    id                   uuid        PRIMARY KEY,
    property_object_id   uuid        NOT NULL,
    user_id              uuid,
    session_id           uuid,
    started_at           timestamptz NOT NULL,
    last_activity_at     timestamptz NOT NULL,
    engaged_microseconds bigint      NOT NULL CHECK (engaged_microseconds >= 0),
    closed_at            timestamptz
-- Each heartbeat leaves a dead row, however many closed views lie beside it.
) WITH (autovacuum_vacuum_scale_factor = 0.01);

-- The closer's. It holds open views only, so a step does not grow with the table.
CREATE INDEX ix_property_object_views_open
    ON user_activity.property_object_views (last_activity_at) WHERE closed_at IS NULL;

-- The retention job's.
CREATE INDEX ix_property_object_views_closed
    ON user_activity.property_object_views (last_activity_at) WHERE closed_at IS NOT NULL;

-- Both per-user reads are answered from this index alone.
CREATE INDEX ix_property_object_views_user
    ON user_activity.property_object_views (user_id, property_object_id)
    INCLUDE (engaged_microseconds, last_activity_at)
    WHERE closed_at IS NOT NULL AND user_id IS NOT NULL;
