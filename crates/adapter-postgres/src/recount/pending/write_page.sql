-- Locks the counters in the order of their ids, as the live consumer does. A missing counter is inserted
-- with its corrected values.
INSERT INTO user_activity.property_object_view_stats (id, views_count, total_duration, last_viewed_at, updated_at)
SELECT *, clock_timestamp() FROM ({corrected_counters} ORDER BY id) sorted
ON CONFLICT (id) DO UPDATE SET id = excluded.id WHERE false;

{catch_up}

-- A counter that falls to zero keeps its row, so that an export shows the change.
UPDATE user_activity.property_object_view_stats counter
SET views_count = new.views_count, total_duration = new.total_duration, last_viewed_at = new.last_viewed_at,
    updated_at = clock_timestamp()
FROM ({corrected_counters}) new
WHERE new.id = counter.id
  AND (counter.views_count, counter.total_duration, counter.last_viewed_at)
   <> (new.views_count, new.total_duration, new.last_viewed_at);

-- The sum of the counters may fall only here. Any other fall is a loss.
UPDATE user_activity.counter_proof SET views = greatest(views - lowered, -9e18)
FROM (SELECT sum(old_views - new_views) AS lowered FROM user_activity.pending_corrections correction
      WHERE {page} AND new_views < old_views) page
WHERE lowered > 0;

DELETE FROM user_activity.pending_corrections correction WHERE {page} AND NOT recompute_last_view;

-- The rows that stay have only their last view left to correct.
UPDATE user_activity.pending_corrections correction
SET (old_views, old_micros, old_last_view) = (new_views, new_micros, new_last_view) WHERE {page};
