-- Adds one delta to each object's counter. The deltas arrive sorted by object.
--
-- `committed_until.sql` relies on `updated_at` being taken after the table's lock.
INSERT INTO user_activity.property_object_view_stats AS counter
    (id, views_count, total_duration, last_viewed_at, updated_at)
SELECT unnest($1::uuid[]), unnest($2::bigint[]), unnest($3::interval[]), unnest($4::timestamptz[]), (SELECT clock_timestamp())
-- INV-LVS-001
ON CONFLICT (id) DO UPDATE SET
    -- INV-LVS-002
    views_count = counter.views_count + excluded.views_count,
    total_duration = counter.total_duration + excluded.total_duration,
    -- INV-LVS-004
    last_viewed_at = greatest(counter.last_viewed_at, excluded.last_viewed_at),
    updated_at = excluded.updated_at
