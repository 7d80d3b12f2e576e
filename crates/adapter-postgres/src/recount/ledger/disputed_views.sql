-- Every staged version of the views whose versions disagree, each with the ledger's row.
SELECT id, staged.property_object_id, staged.duration_microseconds, staged.last_activity_at,
    old_object, old_duration, old_time, staged.from_topic, is_recent, gap.views IS NOT NULL AS has_gap
FROM staged
JOIN ledger_changes change USING (id)
LEFT JOIN views_without_source gap ON gap.property_object_id = old_object
WHERE id IN (
    SELECT id FROM staged JOIN ledger_changes change USING (id)
    WHERE old_object IS NOT NULL OR (staged.property_object_id, staged.duration_microseconds, staged.last_activity_at)
                                 <> (change.property_object_id, change.duration_microseconds, change.last_activity_at))
ORDER BY id, staged.sent_order, staged.read_order
