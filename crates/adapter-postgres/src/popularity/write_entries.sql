-- Brings the entries of some objects up to date in the ranking that was begun at $1. An entry that has not
-- changed stays as it is.
WITH new AS (
    SELECT * FROM unnest($2::uuid[], $3::int[], $4::int[], $5::int[]) AS new (property_object_id, window_days, viewers, views)
), replaced AS (
    UPDATE popularity.ranking_entries entry SET valid_until = $1 FROM new
    WHERE (entry.property_object_id, entry.window_days) = (new.property_object_id, new.window_days)
      AND entry.property_object_id = ANY($2) AND valid_until IS NULL AND (entry.viewers, entry.views) <> (new.viewers, new.views)
    RETURNING 1
)
INSERT INTO popularity.ranking_entries (property_object_id, window_days, viewers, views, valid_from)
-- The count makes the update finish first, so that only the unchanged entries conflict.
SELECT new.*, $1 FROM new WHERE views > 0 AND (SELECT count(*) FROM replaced) >= 0
ON CONFLICT (property_object_id, window_days) WHERE valid_until IS NULL DO NOTHING
