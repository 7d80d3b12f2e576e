-- Finds the counters that differ from their recount. The caller fills in the condition on objects, and the
-- table of views: the ledger as it is, or as it will be after a rebuild.
--
-- An object with a view that we will add to the ledger or replace in it is included even if its counter
-- is right. The live consumer may count that view before we do.
DROP TABLE IF EXISTS pg_temp.corrections;

CREATE TEMPORARY TABLE corrections AS
SELECT * FROM (
    SELECT property_object_id AS id,
        coalesce(old.views, 0) AS old_views, coalesce(old.micros, 0) AS old_micros, old.last_view AS old_last_view,
        coalesce(new.views, 0) AS new_views, coalesce(new.micros, 0) AS new_micros, new.last_view AS new_last_view,
        changed,
        -- Later steps set this if the time of the last view must be recomputed from the ledger.
        false AS recompute_last_view
    FROM (SELECT * FROM ({counters}) counters WHERE {objects}) old
    FULL JOIN (
        SELECT property_object_id, sum(views)::bigint AS views, sum(micros)::bigint AS micros,
            max(last_view) AS last_view, bool_or(changed) AS changed
        FROM (
            SELECT property_object_id, count(*) AS views, sum(duration_microseconds)::bigint AS micros,
                max(last_activity_at) AS last_view, bool_or(changed) AS changed
            FROM {views} ledger
            WHERE {objects} AND NOT EXISTS (SELECT FROM user_activity.live_adjusted_views WHERE view_id = ledger.id)
            GROUP BY property_object_id
            UNION ALL
            SELECT *, false FROM adjusted_sums WHERE {objects}
        ) parts
        GROUP BY property_object_id
    ) new USING (property_object_id)
) compared
WHERE changed OR (old_views, old_micros, old_last_view) IS DISTINCT FROM (new_views, new_micros, new_last_view)
-- Later steps go through the table in this order.
ORDER BY id;

ALTER TABLE corrections ADD PRIMARY KEY (id);
ANALYZE corrections;
