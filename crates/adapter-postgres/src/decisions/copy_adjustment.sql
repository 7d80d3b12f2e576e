-- The parts of the adjustment $1 and its undoing, as far as they have no copy yet. The files `restore_*.sql` read
-- them, also in later releases, so a field must never change.
--
-- The topic is kept for ever, and cannot be erased. So any id in the operator's words is left out.
WITH adjustment AS (
    SELECT * FROM user_activity.view_adjustments,
    LATERAL (
        SELECT array_agg(regexp_replace(words, '[0-9a-f]{8}(-?[0-9a-f]{4}){4}[0-9a-f]{8}', '(an id)', 'gi') ORDER BY position)
        FROM unnest(ARRAY[reason, made_by, undo_reason, undone_by]) WITH ORDINALITY AS typed (words, position)
    ) cleaned (notes)
    WHERE id = $1
), items AS (
    SELECT view_id AS id, json_build_array(view_id, property_object_id, duration_microseconds, last_activity_at) AS item
    FROM user_activity.adjusted_views WHERE adjustment_id = $1
    UNION ALL
    SELECT property_object_id, json_build_array(property_object_id, views_count, duration_microseconds, last_viewed_at)
    FROM user_activity.opening_totals WHERE adjustment_id = $1
), parts AS (
    SELECT part, json_agg(item) AS items
    FROM (SELECT item, ((row_number() OVER (ORDER BY id) - 1) / 2000 + 1)::int AS part FROM items) numbered
    WHERE NOT (SELECT is_copied FROM adjustment)
    GROUP BY part ORDER BY part
)
SELECT made_at, part, json_build_object(
    'Kind', kind, 'Reason', notes[1], 'MadeBy', notes[2], 'Selected', selected, 'CountersChanged', counters_changed,
    'ViewsChange', views_change, 'MicrosecondsChange', microseconds_change, 'Items', items)::text AS body
FROM adjustment, parts
UNION ALL
SELECT made_at, 0, json_build_object('Reason', notes[3], 'UndoneBy', notes[4], 'UndoneAt', undone_at)::text
FROM adjustment WHERE undone_at IS NOT NULL AND NOT is_undo_copied
