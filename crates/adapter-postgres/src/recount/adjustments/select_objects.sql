-- Finds every object whose counter the decision may change. A selected view may count for its object in the
-- ledger, for that of an earlier amendment, or for that of the new one.
ANALYZE named_views, selected_views, staged_totals;

CREATE TEMPORARY TABLE selected_objects AS
SELECT ledger.property_object_id AS id FROM selected_views JOIN user_activity.property_object_view_ledger ledger USING (id)
UNION
SELECT adjusted.property_object_id FROM selected_views JOIN user_activity.live_adjusted_views adjusted ON view_id = id
UNION
SELECT property_object_id FROM selected_views
UNION
SELECT property_object_id FROM staged_totals;

ANALYZE selected_objects;
