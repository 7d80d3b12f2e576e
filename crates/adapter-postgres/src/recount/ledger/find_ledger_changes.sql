-- Finds the rows to add to the ledger, and the rows to replace in it. For a row to add, the `old_`
-- columns are NULL.
ANALYZE staged;

-- The consumer may have written a row after the rebuild had found the topic's end. Its event is then not staged.
CREATE TEMPORARY VIEW earlier_ledger AS
SELECT *, age(xmin) NOT BETWEEN 0 AND (SELECT age(transaction_id) FROM recount_start) AS is_earlier
FROM user_activity.property_object_view_ledger;

CREATE TEMPORARY TABLE ledger_changes AS
SELECT DISTINCT ON (id) staged.*, ledger.property_object_id AS old_object,
       ledger.duration_microseconds AS old_duration, ledger.last_activity_at AS old_time
FROM staged
LEFT JOIN earlier_ledger ledger USING (id)
WHERE ledger.id IS NULL OR (from_topic AND is_earlier
    AND (staged.property_object_id, staged.duration_microseconds, staged.last_activity_at)
        <> (ledger.property_object_id, ledger.duration_microseconds, ledger.last_activity_at))
ORDER BY id, from_topic DESC, sent_order, read_order;

ANALYZE ledger_changes;

-- Kafka keeps no order between partitions, so any event of a view may have been the first to arrive.
-- A ledger row that equals any of them is therefore correct, and stays.
DELETE FROM ledger_changes USING staged
WHERE old_object IS NOT NULL AND staged.from_topic
  AND (staged.id, staged.property_object_id, staged.duration_microseconds, staged.last_activity_at)
      = (ledger_changes.id, old_object, old_duration, old_time);

CREATE TEMPORARY TABLE views_without_source AS
SELECT property_object_id, count(*) AS views FROM earlier_ledger ledger
WHERE is_earlier AND NOT EXISTS (SELECT FROM staged WHERE staged.id = ledger.id)
GROUP BY property_object_id;
