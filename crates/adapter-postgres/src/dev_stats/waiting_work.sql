SELECT consumer, count, greatest(since, started_at) AS since FROM dev_stats.state, LATERAL (
    SELECT 'dev-stats', sum(size), min(queued_at) FROM dev_stats.staged_views
    UNION ALL SELECT 'dev-stats-items', sum(size), min(queued_at) FROM dev_stats.staged_items
    UNION ALL SELECT 'dev-stats', sum(cardinality(view_ids)), min(queued_at) FROM dev_stats.queued_views
    UNION ALL SELECT 'dev-stats', count(*), min(imported_at) FROM dev_stats.placements WHERE NOT is_shipped
    UNION ALL SELECT 'dev-stats', count(*), min(erased_at) FROM engagement.erasures
        WHERE shipped_erased_at IS DISTINCT FROM erased_at
    UNION ALL SELECT 'dev-stats', 1, sync_requested_at WHERE sync_requested_at IS NOT NULL OR must_start_over
) work (consumer, count, since)
