-- Finds the staged views that the ledger lacks, or holds with other values. For one that it lacks, the `old_` columns
-- are NULL. If the versions of a view disagree, the domain then chooses among them.
ANALYZE staged;

-- The consumer may have written a row after the rebuild had found the topic's end. Its event is then not staged.
CREATE TEMPORARY VIEW dated_ledger AS
SELECT *, age(xmin) BETWEEN 0 AND (SELECT age(transaction_id) FROM recount_start) AS is_recent
FROM user_activity.property_object_view_ledger;

CREATE TEMPORARY TABLE ledger_changes AS
SELECT DISTINCT ON (id) staged.*, ledger.property_object_id AS old_object,
       ledger.duration_microseconds AS old_duration, ledger.last_activity_at AS old_time, is_recent
FROM staged
LEFT JOIN dated_ledger ledger USING (id)
WHERE ledger.id IS NULL OR (staged.property_object_id, staged.duration_microseconds, staged.last_activity_at)
                        <> (ledger.property_object_id, ledger.duration_microseconds, ledger.last_activity_at)
ORDER BY id, from_topic DESC, sent_order, read_order;

CREATE TEMPORARY TABLE views_without_source AS
SELECT property_object_id, count(*) AS views FROM dated_ledger ledger
WHERE NOT is_recent AND NOT EXISTS (SELECT FROM staged WHERE staged.id = ledger.id)
GROUP BY property_object_id;

ANALYZE ledger_changes, views_without_source;

-- The domain's choices. Where the ledger's row stays, the values are NULL.
CREATE TEMPORARY TABLE choices (
    id                    uuid NOT NULL,
    property_object_id    uuid,
    duration_microseconds bigint,
    last_activity_at      timestamptz,
    from_topic            boolean
);
