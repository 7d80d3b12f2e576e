-- Adds the views of the users $2 in the sessions $3 to the list $1.
--
-- Only the event that has counted names a view's viewer. That is the first one which equals the ledger's row. A view
-- that the ledger does not hold is added too, so that the report can name it.
INSERT INTO staged_ids
SELECT $1::int, id FROM (
    SELECT DISTINCT ON (id) id, names_viewer
    FROM staged LEFT JOIN user_activity.property_object_view_ledger ledger USING (id)
    WHERE id IN (SELECT id FROM staged WHERE names_viewer)
      AND (ledger.id IS NULL OR (staged.property_object_id, staged.duration_microseconds, staged.last_activity_at)
                                = (ledger.property_object_id, ledger.duration_microseconds, ledger.last_activity_at))
    ORDER BY id, sent_order, read_order
) first_events
WHERE names_viewer
UNION ALL
SELECT $1, id FROM user_activity.property_object_views
WHERE ($2::uuid[] = '{}' OR user_id = ANY($2)) AND ($3::uuid[] = '{}' OR session_id = ANY($3))
