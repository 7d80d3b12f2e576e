-- The views that we meant to add, but that the live consumer has counted since the snapshot.
CREATE TEMPORARY TABLE already_counted (id uuid);

-- Inserts the new views in the order of their ids, as the live consumer does.
WITH claimed AS (
    INSERT INTO user_activity.property_object_view_ledger (id, property_object_id, duration_microseconds, last_activity_at)
    SELECT id, property_object_id, duration_microseconds, last_activity_at FROM ledger_changes
    WHERE old_object IS NULL ORDER BY id
    ON CONFLICT (id) DO NOTHING
    RETURNING id
)
INSERT INTO already_counted
SELECT id FROM ledger_changes WHERE old_object IS NULL EXCEPT ALL SELECT id FROM claimed;

ANALYZE already_counted;

-- A view that is already counted would count twice, so it is subtracted from the corrections. The live
-- consumer's version of it stays, unless an adjustment says how it counts.
INSERT INTO corrections AS correction (id, old_views, old_micros, new_views, new_micros, recompute_last_view)
SELECT surplus.property_object_id, 0, 0, -count(*), -sum(surplus.duration_microseconds),
    bool_or(is_adjusted OR (ours.property_object_id, ours.last_activity_at) <> (theirs.property_object_id, theirs.last_activity_at))
FROM already_counted
JOIN ledger_changes ours USING (id)
JOIN user_activity.property_object_view_ledger theirs USING (id),
LATERAL (SELECT EXISTS (SELECT FROM user_activity.live_adjusted_views WHERE view_id = ours.id)) adjusted (is_adjusted),
LATERAL (
    SELECT ours.property_object_id, ours.duration_microseconds WHERE NOT is_adjusted
    UNION ALL
    SELECT theirs.property_object_id, theirs.duration_microseconds WHERE is_adjusted
) surplus
GROUP BY surplus.property_object_id
ON CONFLICT (id) DO UPDATE SET
    new_views = correction.new_views + excluded.new_views,
    new_micros = correction.new_micros + excluded.new_micros,
    recompute_last_view = excluded.recompute_last_view;

-- Replaces the ledger rows that differ from the topic.
UPDATE user_activity.property_object_view_ledger ledger
SET (property_object_id, duration_microseconds, last_activity_at)
  = (new.property_object_id, new.duration_microseconds, new.last_activity_at)
FROM ledger_changes new WHERE new.id = ledger.id AND old_object IS NOT NULL;
