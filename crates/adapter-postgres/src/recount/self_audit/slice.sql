-- The rows in the pages from $1 to before $2 that a snapshot saw. It did not see the transactions from $3 on, nor those
-- in $4.
--
-- `xmin` has 32 bits. Once the ids have wrapped around ($5), a very old row can look like one that was written after
-- the snapshot ($6). A view of the last day cannot be that old. Any other such row is doubtful.
WITH ledger AS NOT MATERIALIZED (
    SELECT * FROM (
        SELECT *,
               (xmin::text::bigint - $3::bigint) & 4294967295
                   < (SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint - $3::bigint)
               OR xmin::text::bigint = ANY($4::bigint[]) AS is_doubtful
        FROM user_activity.property_object_view_ledger
        WHERE ctid >= format('(%s,0)', $1::bigint)::tid AND ctid < format('(%s,0)', $2::bigint)::tid
    ) pages
    WHERE NOT is_doubtful OR $5::bool AND last_activity_at < $6::timestamptz - interval '1 day'
)
