-- One page of the ranking that was computed at $2, or of the latest one. It has no row if there is no such
-- ranking, and one row without an object if the page is empty.
SELECT computed_at, entry.*
FROM (
    SELECT computed_at FROM popularity.rankings
    WHERE is_published AND computed_at = coalesce($2, computed_at) ORDER BY computed_at DESC LIMIT 1
) ranking
LEFT JOIN LATERAL (
    SELECT property_object_id, viewers, views FROM popularity.ranking_entries
    WHERE window_days = $1 AND ({key}, property_object_id) > ({after_key}, $5::uuid)
      AND valid_from <= computed_at AND (valid_until IS NULL OR valid_until > computed_at)
    ORDER BY {key}, property_object_id LIMIT $6
) entry ON true
ORDER BY {key}, property_object_id
