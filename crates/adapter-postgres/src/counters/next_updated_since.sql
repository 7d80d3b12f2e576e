-- A time that is not after the `updated_at` of any change that is still to be committed.
--
-- A writer locks the table before it takes the time. So a change either belongs to a transaction that has the lock
-- now, or gets a later time than this statement. If a writer belongs to another database user, we cannot see when it
-- began, and answer with $1, the time that the caller has passed.
SELECT least(statement_timestamp(), min(
    CASE WHEN state IS NULL OR state = 'disabled' THEN coalesce($1::timestamptz, 'epoch') ELSE xact_start END))
FROM pg_locks JOIN pg_stat_activity USING (pid)
WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
  AND relation = 'user_activity.property_object_view_stats'::regclass AND mode = 'RowExclusiveLock'
