-- A time that is not after the time of any change to the tables $1 that is still to be committed.
--
-- A writer locks the table before it takes the time. So a change either belongs to a transaction that has the lock
-- now, or gets a later time than this statement. If a writer belongs to another database user, we cannot see when it
-- began, and answer with $2 or, without that, the epoch.
SELECT statement_timestamp() AS now, least(statement_timestamp(), min(
    CASE WHEN state IS NULL OR state = 'disabled' THEN coalesce($2::timestamptz, 'epoch') ELSE xact_start END)) AS until
FROM pg_locks JOIN pg_stat_activity USING (pid)
WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
  AND relation = ANY ($1::text[]::regclass[]) AND mode = 'RowExclusiveLock'
