    -- The views that count as their fact says.
    SELECT id, property_object_id, last_activity_at, duration_microseconds, viewer_id, session_id
    FROM view_facts FINAL
    WHERE property_object_id {is_wanted} AND last_activity_at > now64(6) - {retention}
      AND (property_object_id, last_activity_at, id, duration_microseconds) NOT IN (
        SELECT property_object_id, last_activity_at, id, duration_microseconds FROM view_standings FINAL
        WHERE property_object_id {is_wanted} AND standing != 'counted')
    UNION ALL
    -- The amended views, with the viewer from their fact. If that has expired, the view is its own viewer.
    SELECT id, amended_object_id, amended_at, amended_microseconds, if(has_fact, viewer_id, id), session_id
    FROM (
        SELECT * FROM view_standings FINAL
        WHERE {was_amended} AND amended_object_id {is_wanted} AND standing = 'amended'
    ) AS amended
    ALL LEFT JOIN (
        SELECT property_object_id, last_activity_at, id, duration_microseconds, viewer_id, session_id, true AS has_fact
        FROM view_facts FINAL WHERE {was_amended}
    ) AS facts USING (property_object_id, last_activity_at, id, duration_microseconds)
    WHERE amended_at > now64(6) - {retention}
