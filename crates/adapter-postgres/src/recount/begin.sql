-- A comparison works in temporary tables, which are dropped when its connection ends for any reason.
SET statement_timeout = 0;
SET idle_session_timeout = 0;
SET work_mem = '64MB';
SET jit = off;
SET client_min_messages = warning;

-- The views that were read from the topic and from a file. `read_order` is the order of reading.
CREATE TEMPORARY TABLE staged (
    id                    uuid        NOT NULL,
    property_object_id    uuid        NOT NULL,
    duration_microseconds bigint      NOT NULL,
    last_activity_at      timestamptz NOT NULL,
    sent_order            bigint      NOT NULL,
    read_order            bigint      NOT NULL,
    from_topic            boolean     NOT NULL,
    names_viewer          boolean     NOT NULL
);

-- What the opening totals and the amended views add to each object. An object may have several rows.
CREATE TEMPORARY TABLE adjusted_sums (
    property_object_id uuid   NOT NULL,
    views              bigint NOT NULL,
    micros             bigint NOT NULL,
    last_view          timestamptz
);

-- The counters, with their durations in microseconds. A duration that is too large for a bigint is
-- capped. Counting could never produce such a value.
CREATE TEMPORARY VIEW counters AS
SELECT id AS property_object_id, views_count AS views,
    least(extract(epoch FROM total_duration) * 1000000, 9e18)::bigint AS micros,
    -- A counter that has fallen to zero has no last view.
    CASE WHEN (views_count, total_duration, last_viewed_at) <> (0, '0', 'epoch')
        THEN greatest(last_viewed_at, 'epoch')
    END AS last_view,
    xmin AS written_by
FROM user_activity.property_object_view_stats;
