-- Moves a consumer's offsets, and lists the partitions where the database does not hold everything
-- before the batch. The caller rolls back if there are any. The SELECT sees the rows as they were
-- before the INSERT.
--
-- The new offset is assigned, not raised: any committed value is true, and a stale member that lowers
-- one only makes the partition's owner read a little again.
WITH span AS (
    SELECT * FROM unnest($2::text[], $3::int[], $4::bigint[], $5::bigint[])
        AS span (topic, partition, from_offset, next_offset)
), moved AS (
    INSERT INTO engagement.consumer_offsets (consumer, topic, partition, next_offset)
    SELECT $1, topic, partition, next_offset FROM span WHERE next_offset <> from_offset
    ON CONFLICT (consumer, topic, partition) DO UPDATE SET next_offset = excluded.next_offset
)
SELECT span.topic, span.partition, coalesce(stored.next_offset, 0)
FROM span
LEFT JOIN engagement.consumer_offsets stored
    ON (stored.consumer, stored.topic, stored.partition) = ($1, span.topic, span.partition)
WHERE coalesce(stored.next_offset, 0) < span.from_offset
