-- One page of a user's actions and uses of links. Each row costs two index lookups: one for the latest name of its
-- selection, and one to see whether the selection was deleted.
--
-- Somebody else may have taken the id after a restore had lost the selection, so both count only its owner's actions.
-- With `=`, the planner could choose to go through all actions of that owner.
SELECT source_message_id, occurred_at, version, type, user_id, selection_id, selection_name, property_object_id,
    (SELECT selection_name FROM user_activity.user_actions named
     WHERE named.selection_id = action.selection_id AND selection_name IS NOT NULL AND occurred_at <= action.named_until
       AND named.user_id IS NOT DISTINCT FROM action.owner_id
     ORDER BY occurred_at DESC, version DESC, source_message_id DESC LIMIT 1) AS latest_name,
    -- With EXISTS, the planner could choose to build a hash table of all deletions.
    (SELECT true FROM user_activity.user_actions deletion
     WHERE deletion.selection_id = action.selection_id AND type = 'DeleteSelection'
       AND deletion.user_id IS NOT DISTINCT FROM action.owner_id LIMIT 1) IS NOT NULL AS deleted
FROM (
    (SELECT source_message_id, occurred_at, version, type, user_id, selection_id, selection_name, property_object_id,
        user_id AS owner_id, timestamptz 'infinity' AS named_until
     FROM user_activity.user_actions
     WHERE user_id = $1 AND (occurred_at, version, source_message_id) < ($2, $3, $4)
     ORDER BY occurred_at DESC, version DESC, source_message_id DESC LIMIT $5)
    UNION ALL
    -- The link may have been withdrawn since, so its user gets no later name.
    (SELECT id, occurred_at, 0, type, user_id, selection_id, NULL, NULL, owner_id, occurred_at
     FROM user_activity.link_uses
     WHERE user_id = $1 AND occurred_at <= $2 AND (occurred_at, 0, id) < ($2, $3, $4)
     ORDER BY occurred_at DESC, id DESC LIMIT $5)
) action
ORDER BY occurred_at DESC, version DESC, source_message_id DESC
LIMIT $5
