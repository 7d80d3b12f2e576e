-- The uses of all links of the selection $1.
--
-- A visitor is the first of these that is known: the user, the link's recipient, or the session. A user or recipient is
-- also known from another visit in the same session, and is then counted for that visit alone. A visit with none of
-- them is a visitor of its own.
--
-- The recipient comes before the session, because a session ends after half an hour. A client who looks again the next
-- day would otherwise be a second visitor.
SELECT count(*) AS visits, min(occurred_at) AS first_at, max(occurred_at) AS last_at, count(DISTINCT visitor) AS visitors,
    (SELECT count(*) FROM user_activity.link_uses WHERE selection_id = $1 AND type = 'CopySelectionLink') AS share_clicks
FROM (
    SELECT occurred_at,
        CASE WHEN bool_or(user_id IS NOT NULL) OVER session THEN user_id
             WHEN bool_or(recipient_id IS NOT NULL) OVER session THEN recipient_id
             ELSE coalesce(session_id, id) END AS visitor
    FROM user_activity.link_uses
    WHERE selection_id = $1 AND type = 'VisitSelectionLink'
    WINDOW session AS (PARTITION BY coalesce(session_id, id))
) visits
