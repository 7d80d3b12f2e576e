-- The staged totals whose object has views in the ledger that the total may include. Adjustments are not applied,
-- because the older system has counted those views as they were sent.
SELECT property_object_id, views_count, duration_microseconds, last_viewed_at, ledger_views, ledger_micros, ledger_last_view
FROM staged_totals JOIN (
    SELECT property_object_id, count(*) AS ledger_views, sum(ledger.duration_microseconds)::bigint AS ledger_micros,
           max(last_activity_at) AS ledger_last_view
    FROM user_activity.property_object_view_ledger ledger JOIN staged_totals USING (property_object_id)
    WHERE last_activity_at <= included_until AND last_activity_at <= (SELECT max(included_until) FROM staged_totals)
    GROUP BY property_object_id
) in_ledger USING (property_object_id)
ORDER BY property_object_id
