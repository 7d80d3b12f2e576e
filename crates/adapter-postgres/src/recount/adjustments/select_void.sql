-- Resolves a void's filter. An operator sees an amended view under its new object and time, so those count.
-- It repeats from `adjusted_view` that the latest amendment wins. The property test in `adjustment_store.rs` checks both.
INSERT INTO selected_views (id)
SELECT id FROM user_activity.property_object_view_ledger ledger
LEFT JOIN (
    SELECT DISTINCT ON (view_id) * FROM user_activity.live_adjusted_views
    WHERE property_object_id IS NOT NULL ORDER BY view_id, made_at DESC
) amendment ON view_id = id
WHERE {is_named}
  AND ($1::uuid[] = '{}' OR coalesce(amendment.property_object_id, ledger.property_object_id) = ANY($1))
  AND ($2::timestamptz IS NULL OR coalesce(amendment.last_activity_at, ledger.last_activity_at) >= $2)
  AND ($3::timestamptz IS NULL OR coalesce(amendment.last_activity_at, ledger.last_activity_at) < $3)
