-- The windows of some objects, and how many viewers each has now. The subqueries hide the ids from the
-- planner, which would otherwise make a new plan for every request.
SELECT property_object_id, first_day, audiences, coalesce(viewing_now, 0) AS viewing_now,
    (SELECT time_zone FROM popularity.state) AS time_zone
FROM (SELECT * FROM popularity.windows WHERE property_object_id = ANY((SELECT $1::uuid[])::uuid[])) windows
FULL JOIN (
    -- This repeats `Viewer::of` and `SessionUsers`. A test in `sessions.rs` holds it to them.
    SELECT property_object_id, count(DISTINCT coalesce(
        user_id,
        (SELECT user_id FROM popularity.sign_ins WHERE session_id = viewing.session_id ORDER BY first_view_at, user_id LIMIT 1),
        (SELECT user_id FROM user_activity.open_views
         WHERE session_id = viewing.session_id AND user_id IS NOT NULL ORDER BY started_at, user_id LIMIT 1),
        session_id, id)) AS viewing_now
    FROM user_activity.open_views viewing
    WHERE property_object_id = ANY((SELECT $1::uuid[])::uuid[]) AND last_activity_at >= (SELECT $2::timestamptz)
    GROUP BY property_object_id
) open_views USING (property_object_id)
