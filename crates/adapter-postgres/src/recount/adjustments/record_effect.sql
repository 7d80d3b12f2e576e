-- Stores what the adjustment does to the counters.
WITH counters AS (
    INSERT INTO user_activity.adjusted_counters
    SELECT $1, id, old_views, old_micros, old_last_view, new_views, new_micros, new_last_view FROM corrections
)
UPDATE user_activity.view_adjustments SET (counters_changed, views_change, microseconds_change) = (
    SELECT count(*), coalesce(sum(new_views - old_views), 0), coalesce(sum(new_micros - old_micros), 0) FROM corrections)
WHERE id = $1
