-- Undoes the adjustments whose undoing was lost, and returns their ids. If an adjustment was lost as well, the
-- counters have never shown it, and so need no recount.
UPDATE user_activity.view_adjustments adjustment
SET undone_at = (body ->> 'UndoneAt')::timestamptz, undone_by = body ->> 'UndoneBy', undo_reason = body ->> 'Reason',
    is_undo_copied = true, awaits_recount = NOT awaits_recount
FROM user_activity.lost_adjustments copy
WHERE copy.made_at = adjustment.made_at AND part = 0
RETURNING id
