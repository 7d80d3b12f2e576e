-- Stores the oldest lost adjustment whose parts have all arrived, and returns its id.
--
-- The database may have been lost while the relay was sending the parts. If the consumer has read all that Kafka had
-- at $1, and no part has come in the ten minutes before that, we store what there is, and say so in the reason.
WITH oldest AS (
    SELECT made_at, (array_agg(body - 'Items'))[1] AS head, sum(jsonb_array_length(body -> 'Items')) AS item_count
    FROM user_activity.lost_adjustments WHERE part > 0
    GROUP BY made_at
    HAVING sum(jsonb_array_length(body -> 'Items')) >= max((body ->> 'Selected')::bigint)
        OR max(received_at) < $1::timestamptz - interval '10 min'
    ORDER BY made_at LIMIT 1
), adjustment AS (
    INSERT INTO user_activity.view_adjustments (
        id, kind, reason, made_by, made_at, selected, counters_changed, views_change, microseconds_change,
        is_copied, awaits_recount)
    SELECT (SELECT coalesce(max(id), 0) + 1 FROM user_activity.view_adjustments), head ->> 'Kind',
           head ->> 'Reason' || CASE WHEN item_count < (head ->> 'Selected')::bigint
               THEN format(' (incomplete: its copy lacks some of its %s rows)', head ->> 'Selected') ELSE '' END,
           head ->> 'MadeBy', made_at, item_count, (head ->> 'CountersChanged')::bigint,
           (head ->> 'ViewsChange')::numeric, (head ->> 'MicrosecondsChange')::numeric, true, true
    FROM oldest
    RETURNING id, kind, made_at
), items AS (
    SELECT id, kind, item
    FROM adjustment JOIN user_activity.lost_adjustments USING (made_at), jsonb_array_elements(body -> 'Items') AS item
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
