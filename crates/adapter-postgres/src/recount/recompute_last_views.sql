-- Raises the last view of each marked correction to the latest one in the ledger. The ledger has no index by object,
-- so this reads all of it, and must not run while counters are locked.
UPDATE {corrections} correction SET recompute_last_view = false, new_last_view = greatest(new_last_view, found.last_view)
FROM (
    SELECT marked.id, max(ledger.last_activity_at) AS last_view
    FROM {corrections} marked
    LEFT JOIN user_activity.property_object_view_ledger ledger ON ledger.property_object_id = marked.id
        AND NOT EXISTS (SELECT FROM user_activity.live_adjusted_views WHERE view_id = ledger.id)
    WHERE marked.recompute_last_view
    GROUP BY marked.id
) found
WHERE found.id = correction.id AND EXISTS (SELECT FROM {corrections} WHERE recompute_last_view);
