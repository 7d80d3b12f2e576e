-- Writes the corrections. A counter that falls to zero keeps its row, so that an export shows the change.
UPDATE user_activity.property_object_view_stats counter
SET views_count = new.views_count, total_duration = new.total_duration, last_viewed_at = new.last_viewed_at,
    updated_at = clock_timestamp()
FROM corrected_counters new
WHERE new.id = counter.id
  AND (counter.views_count, counter.total_duration, counter.last_viewed_at)
   <> (new.views_count, new.total_duration, new.last_viewed_at);
