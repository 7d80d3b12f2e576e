SELECT state.*, must_fill, waiting_erasures,
    must_fill OR next_audit_at <= now() OR audited_database <> {fingerprint} AS is_audit_due
FROM dev_stats.state, (
    SELECT count(*) FILTER (WHERE subject = 'fills') > 0 AS must_fill,
        coalesce(sum(size) FILTER (WHERE subject = 'erasures'), 0) AS waiting_erasures
    FROM engagement.changes WHERE consumer = 'dev-stats' AND subject IN ('fills', 'erasures')
) waiting
