-- Stores the adjustment that was made at $1 with the items of its copy, and returns its new id.
WITH adjustment AS (
    INSERT INTO user_activity.view_adjustments (
        id, made_at, kind, reason, made_by, selected, counters_changed, views_change, microseconds_change, awaits_recount)
    SELECT coalesce(max(id), 0) + 1, $1, $2, $3, $4, $5, $6, $7::bigint, $8::float8, true
    FROM user_activity.view_adjustments HAVING count(*) FILTER (WHERE made_at = $1) = 0
    RETURNING id, kind
), items AS (
    SELECT id, adjustment.kind, item
    FROM adjustment, engagement.decisions, jsonb_array_elements((copy #> '{Adjustment,Body,Items}')::jsonb) AS item
    WHERE decisions.kind = 'Adjustment' AND made_at = $1
), views AS (
    INSERT INTO user_activity.adjusted_views
    SELECT (item ->> 0)::uuid, id, (item ->> 1)::uuid, (item ->> 2)::bigint, (item ->> 3)::timestamptz
    FROM items WHERE kind <> 'import-totals'
), totals AS (
    INSERT INTO user_activity.opening_totals
    SELECT (item ->> 0)::uuid, id, (item ->> 1)::bigint, (item ->> 2)::bigint, (item ->> 3)::timestamptz
    FROM items WHERE kind = 'import-totals'
)
SELECT id FROM adjustment
