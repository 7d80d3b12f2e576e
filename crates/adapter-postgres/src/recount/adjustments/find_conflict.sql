-- The first row of a file that contradicts an earlier one. An export may hold a view twice with equal values.
SELECT min(line) AS first_line, (array_agg(line ORDER BY line))[2] AS line
FROM (
    SELECT id, min(line) AS line FROM staged_amendments
    GROUP BY id, property_object_id, duration_microseconds, last_activity_at
    UNION ALL
    SELECT property_object_id, line FROM staged_totals
) versions
GROUP BY id HAVING count(*) > 1
ORDER BY 2 LIMIT 1
