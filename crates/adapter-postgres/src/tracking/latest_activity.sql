-- For each investor in $2, in that order: the time of their latest view, or of the latest visit through a link that
-- the agent $1 has sent them. $3 is the type of a visit.
--
-- Only the closed views need a look-up for each investor. The other two tables have few rows for one agent.
SELECT ARRAY (
    SELECT greatest(
        (SELECT max(last_activity_at) FROM user_activity.property_object_views
         WHERE user_id = lead.investor_id AND closed_at IS NOT NULL),
        recent.latest_at)
    FROM unnest($2::uuid[]) WITH ORDINALITY AS lead (investor_id, position)
    LEFT JOIN (
        SELECT investor_id, max(at) AS latest_at FROM (
            SELECT recipient_id, occurred_at FROM user_activity.link_uses
            WHERE owner_id = $1 AND recipient_id IS NOT NULL AND type = $3
            UNION ALL
            SELECT user_id, last_activity_at FROM user_activity.property_object_views
            WHERE closed_at IS NULL AND user_id = ANY (ARRAY (SELECT unnest($2::uuid[])))
        ) activity (investor_id, at)
        GROUP BY investor_id
    ) recent USING (investor_id)
    ORDER BY position
) AS latest_times
