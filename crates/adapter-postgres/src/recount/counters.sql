-- The counters, with their durations in microseconds. A duration or a time that is too large for us is
-- capped. Counting could never produce such a value.
SELECT id AS property_object_id, views_count AS views,
       least(extract(epoch FROM total_duration) * 1000000, 9e18)::bigint AS micros,
       -- A counter that has fallen to zero has no last view.
       CASE WHEN (views_count, total_duration, last_viewed_at) <> (0, '0', 'epoch')
           THEN least(greatest(last_viewed_at, 'epoch'), '9999-01-01 UTC')
       END AS last_view,
       xmin AS written_by
FROM user_activity.property_object_view_stats
