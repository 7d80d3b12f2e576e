-- Stores a new adjustment. The lock lets only one run at a time, so the ids have no gaps. Its time is
-- the latest even if the clock was set back.
WITH adjustment AS (
    INSERT INTO user_activity.view_adjustments (id, kind, reason, made_by, made_at, selected)
    SELECT coalesce(max(id), 0) + 1, $1, $2, coalesce($3, session_user::text),
        greatest(now(), max(made_at) + interval '1 microsecond'),
        (SELECT count(*) FROM selected_views) + (SELECT count(*) FROM staged_totals)
    FROM user_activity.view_adjustments
    RETURNING id
), views AS (
    INSERT INTO user_activity.adjusted_views
    SELECT id, (SELECT id FROM adjustment), property_object_id, duration_microseconds, last_activity_at
    FROM selected_views ORDER BY selected_views.id
), totals AS (
    INSERT INTO user_activity.opening_totals
    SELECT property_object_id, (SELECT id FROM adjustment), views_count, duration_microseconds, last_viewed_at
    FROM staged_totals
)
SELECT id FROM adjustment
