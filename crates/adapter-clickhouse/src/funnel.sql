-- A row for each key, and one for the total. Exactly one of `period_start` and `group_id` is used.
WITH
    objects AS (SELECT property_object_id FROM hierarchy WHERE project_id = {project:UUID}),
    project_views AS (
        SELECT * FROM ({counting_views})
        WHERE last_activity_at >= fromUnixTimestamp64Second({start:Int64})
          AND last_activity_at < fromUnixTimestamp64Second({end:Int64})
    ),
    toUUID('00000000-0000-0000-0000-000000000000') AS nobody
SELECT grouping(period_start, group_id) != 0 AS is_total, {period_start} AS period_start, {group_id} AS group_id,
    countIf(is_view) AS views, uniqExactIf(who, is_view AND who != nobody) AS viewers,
    sum(microseconds) AS duration_microseconds, uniqExactIf(who, NOT is_view) AS selections
FROM (
    -- The viewer of an anonymous view is its session. It gives way to the session's first user.
    SELECT property_object_id, last_activity_at AS at, true AS is_view, duration_microseconds AS microseconds,
        if(viewer_id = session_id AND first_user != nobody, first_user, viewer_id) AS who
    FROM (
        SELECT *, argMinIf(viewer_id, (last_activity_at, viewer_id), viewer_id != session_id AND session_id != nobody)
            OVER (PARTITION BY session_id) AS first_user
        FROM project_views
    )
    UNION ALL
    SELECT property_object_id, added_at, false, 0, selection_item_id FROM item_facts FINAL
    WHERE property_object_id IN objects AND added_at > now64(6) - {retention}
      AND added_at >= fromUnixTimestamp64Second({start:Int64}) AND added_at < fromUnixTimestamp64Second({end:Int64})
) AS facts
JOIN (SELECT * FROM hierarchy WHERE project_id = {project:UUID}) AS placed USING (property_object_id)
GROUP BY GROUPING SETS ((period_start, group_id), ())
