WITH never_counted AS (
    SELECT id FROM named_views
    WHERE NOT EXISTS (SELECT FROM user_activity.property_object_view_ledger ledger WHERE ledger.id = named_views.id)
)
SELECT (SELECT count(*) FROM selected_views) + (SELECT count(*) FROM staged_totals) AS selected,
    (SELECT count(*) FROM never_counted) AS never_counted,
    ARRAY (SELECT id FROM never_counted ORDER BY id LIMIT 100000) AS never_counted_ids
