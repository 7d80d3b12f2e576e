-- The facts and standings in a range of ids. As bytes, ids are in the same order as in PostgreSQL.
SELECT property_object_id, last_activity_at, id, duration_microseconds,
    argMax(standing, version) AS standing, argMax(amended_object_id, version) AS amended_object_id,
    argMax(amended_at, version) AS amended_at, argMax(amended_microseconds, version) AS amended_microseconds,
    min(version) AS version
FROM (
    SELECT property_object_id, last_activity_at, id, duration_microseconds, 'counted' AS standing,
        property_object_id AS amended_object_id, last_activity_at AS amended_at,
        duration_microseconds AS amended_microseconds, toInt64(0) AS version
    FROM view_facts
    UNION ALL
    SELECT * FROM view_standings
)
WHERE UUIDToNum(id) > UUIDToNum({after:UUID}) AND UUIDToNum(id) <= UUIDToNum({until:UUID})
GROUP BY property_object_id, last_activity_at, id, duration_microseconds
ORDER BY UUIDToNum(id)
SETTINGS prefer_column_name_to_alias = 1
