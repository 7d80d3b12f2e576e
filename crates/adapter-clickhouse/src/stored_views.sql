-- Every fact and status. As bytes, ids are in the same order as in PostgreSQL. A fact has the version 0.
SELECT * FROM (
    SELECT * FROM view_standings
    UNION ALL
    SELECT property_object_id, last_activity_at, id, duration_microseconds, 'counted',
        property_object_id, last_activity_at, duration_microseconds, toInt64(0)
    FROM view_facts
)
ORDER BY UUIDToNum(id), property_object_id, last_activity_at, duration_microseconds, version
