-- Describes the transaction's snapshot.
--
-- A consumer writes after a savepoint, so its rows carry the id of a subtransaction, which a snapshot does not list.
-- We ask for the state of each recent id instead. That answer comes a moment after the snapshot, so it is complete only
-- if all of the snapshot's transactions are still running afterwards.
WITH snapshot AS MATERIALIZED (
    SELECT pg_snapshot_xmin(taken)::text::bigint AS oldest, pg_snapshot_xmax(taken)::text::bigint AS first_unseen,
           ARRAY (SELECT pg_snapshot_xip(taken)::text::bigint) AS listed
    FROM pg_current_snapshot() taken
), asked AS MATERIALIZED (
    SELECT *, ARRAY (
        SELECT id FROM generate_series(greatest(oldest, first_unseen - 20000), first_unseen - 1) id
        WHERE pg_xact_status(id::text::xid8) = 'in progress'
    ) AS recent
    FROM snapshot
)
SELECT now() AS at, first_unseen,
       ARRAY (SELECT id & 4294967295 FROM unnest(listed || recent) id) AS running,
       NOT EXISTS (SELECT FROM unnest(listed) id WHERE pg_xact_status(id::text::xid8) <> 'in progress') AS is_complete,
       pg_relation_size('user_activity.property_object_view_ledger') / current_setting('block_size')::bigint AS pages
FROM asked
