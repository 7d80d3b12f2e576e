-- Locks the counters in the order of their ids, as the live consumer does. A missing counter is inserted
-- with its corrected values.
INSERT INTO user_activity.property_object_view_stats (id, views_count, total_duration, last_viewed_at, updated_at)
SELECT *, clock_timestamp() FROM (SELECT * FROM corrected_counters ORDER BY id) sorted
ON CONFLICT (id) DO UPDATE SET id = excluded.id WHERE false;

-- Since the snapshot, the live consumer has added the same views to the counters and to the ledger.
-- So we add what each counter has gained to its correction.
UPDATE corrections SET
    old_views = live.views, new_views = new_views + (live.views - old_views),
    old_micros = live.micros, new_micros = new_micros + (live.micros - old_micros),
    old_last_view = live.last_view,
    new_last_view = CASE
        WHEN live.last_view IS DISTINCT FROM old_last_view THEN greatest(live.last_view, new_last_view)
        ELSE new_last_view
    END,
    -- If the stored time was wrongly high, `greatest()` ignored later views. Recompute it from the ledger.
    recompute_last_view = recompute_last_view OR coalesce(
        live.views <> old_views AND live.last_view = old_last_view AND old_last_view > coalesce(new_last_view, '-infinity'), false)
FROM counters live
WHERE live.property_object_id = corrections.id AND live.written_by <> pg_current_xact_id()::xid
  AND (live.views, live.micros, live.last_view) IS DISTINCT FROM (old_views, old_micros, old_last_view);

-- This is the only statement that reads the whole ledger while the counters are locked. It does so only
-- if some time must be recomputed.
UPDATE corrections SET new_last_view = found.last_view
FROM (
    SELECT flagged.id, max(last_view) AS last_view FROM corrections flagged
    LEFT JOIN (
        SELECT property_object_id, max(last_activity_at) AS last_view FROM user_activity.property_object_view_ledger ledger
        WHERE property_object_id IN (SELECT id FROM corrections WHERE recompute_last_view)
          AND NOT EXISTS (SELECT FROM user_activity.live_adjusted_views WHERE view_id = ledger.id)
        GROUP BY property_object_id
        UNION ALL
        SELECT property_object_id, last_view FROM adjusted_sums
    ) parts ON property_object_id = flagged.id
    WHERE recompute_last_view GROUP BY flagged.id
) found
WHERE found.id = corrections.id AND EXISTS (SELECT FROM corrections WHERE recompute_last_view);
