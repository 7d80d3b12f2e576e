-- Since a correction was calculated, the live consumer has added the same views to the counter and to the ledger.
-- So we add what each counter has gained to its correction. A counter that this transaction has inserted has
-- gained nothing.
UPDATE {corrections} correction SET
    old_views = live.views, new_views = new_views + (live.views - old_views),
    old_micros = live.micros, new_micros = new_micros + (live.micros - old_micros),
    old_last_view = live.last_view,
    new_last_view = CASE
        WHEN live.last_view IS DISTINCT FROM old_last_view THEN greatest(live.last_view, new_last_view)
        ELSE new_last_view
    END,
    -- If the stored time was wrongly high, `greatest()` ignored later views, and only the ledger has their times.
    recompute_last_view = recompute_last_view OR coalesce(
        live.views <> old_views AND live.last_view = old_last_view AND old_last_view > coalesce(new_last_view, '-infinity'), false)
FROM ({counters}) live
WHERE {page} AND live.property_object_id = correction.id AND live.written_by <> pg_current_xact_id()::xid
  AND (live.views, live.micros, live.last_view) IS DISTINCT FROM (old_views, old_micros, old_last_view);
