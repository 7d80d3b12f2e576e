-- A row for each key, and one for the total. One of `period_start` and `group_id` is the same in all the keys.
WITH
    {none} AS nobody,
    -- The project's objects, each with its group. Unlike a table expression, a value is computed only once.
    (
        SELECT groupArray((property_object_id, {group_id})) FROM placements FINAL
        WHERE project_id = {project:UUID} AND notEmpty(project_id)
    ) AS objects,
    fromUnixTimestamp64Micro({start:Int64} * 1000000) AS start_time,
    fromUnixTimestamp64Micro({end:Int64} * 1000000) AS end_time
SELECT grouping(period_start, group_id) != 0 AS is_total, period_start, group_id,
    countIf(is_view) AS views, uniqExactIf(who, is_view AND who != nobody) AS viewers,
    sum(microseconds) AS duration_microseconds, uniqExactIf(who, NOT is_view) AS selections
FROM (
    -- The viewer of an anonymous view is its session. It gives way to the session's first user.
    SELECT property_object_id, roundDown(toInt64(last_activity_at), {period_starts:Array(Int64)}) AS period_start,
        true AS is_view, duration_microseconds AS microseconds,
        if(viewer_id = session_id AND first_user != nobody, first_user, viewer_id) AS who
    FROM (
        SELECT *, argMinIf(viewer_id, (last_activity_at, viewer_id), viewer_id != session_id AND session_id != nobody)
            OVER (PARTITION BY session_id) AS first_user
        FROM ({counting_views}) WHERE last_activity_at >= start_time AND last_activity_at < end_time
    )
    UNION ALL
    SELECT property_object_id, roundDown(toInt64(added_at), {period_starts:Array(Int64)}), false, 0, selection_item_id
    FROM item_facts FINAL
    WHERE property_object_id {is_wanted} AND added_at > now64(6) - {retention}
      AND added_at >= start_time AND added_at < end_time
) AS facts
ALL JOIN (SELECT arrayJoin(objects) AS object, object.1 AS property_object_id, object.2 AS group_id) AS placed
    USING (property_object_id)
GROUP BY GROUPING SETS ((period_start, group_id), ())
