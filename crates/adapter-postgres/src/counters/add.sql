-- Adds one delta to each object's counter. The deltas arrive sorted by object.
INSERT INTO user_activity.property_object_view_stats AS counter
    (id, views_count, total_duration, last_viewed_at)
SELECT unnest($1::uuid[]), unnest($2::bigint[]), unnest($3::interval[]), unnest($4::timestamptz[])
-- INV-LVS-001
ON CONFLICT (id) DO UPDATE SET
    -- INV-LVS-002
    views_count = counter.views_count + excluded.views_count,
    total_duration = counter.total_duration + excluded.total_duration,
    -- INV-LVS-004
    last_viewed_at = greatest(counter.last_viewed_at, excluded.last_viewed_at),
    updated_at = now()
