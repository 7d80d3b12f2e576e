INSERT INTO named_views SELECT DISTINCT id FROM staged_amendments;

ANALYZE staged_amendments;

INSERT INTO selected_views
SELECT DISTINCT id, property_object_id, duration_microseconds, last_activity_at FROM staged_amendments
WHERE id IN (SELECT id FROM user_activity.property_object_view_ledger);
