-- A recount works in temporary tables, which go with its connection however that ends.
SET statement_timeout = 0;
SET work_mem = '64MB';
SET jit = off;
-- Otherwise a killed client's statement would run to its end, and keep the lock until then.
SET client_connection_check_interval = '100ms';

CREATE TEMPORARY TABLE staged (
    id                    uuid        NOT NULL,
    property_object_id    uuid        NOT NULL,
    duration_microseconds bigint      NOT NULL,
    last_activity_at      timestamptz NOT NULL,
    arrival               bigint      NOT NULL,
    from_topic            boolean     NOT NULL
);

-- The counters, with durations as numbers. A duration that no count could reach is cut to fit.
CREATE TEMPORARY VIEW counters AS
SELECT id, views_count AS views, least(extract(epoch FROM total_duration) * 1000000, 9e18)::bigint AS micros,
    nullif(last_viewed_at, '-infinity') AS latest
FROM user_activity.property_object_view_stats;
