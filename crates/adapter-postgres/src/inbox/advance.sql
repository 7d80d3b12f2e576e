-- Stores a consumer's new offsets. Returns the partitions whose stored offset was lower than the offset
-- at which the batch starts. If there are any, the caller rolls back. The final SELECT sees the rows as
-- they were before the INSERT.
--
-- The new offset replaces the stored one, even if it is lower. That is safe, because every committed
-- offset is correct. If a consumer that has lost the partition lowers it, the new owner only reads a
-- few records again.
--
-- A partition that has not moved only gets a new `attended_at`. The offset 0 stands for that.
WITH batch AS (
    SELECT * FROM unnest($2::text[], $3::int[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[], $8::bool[])
        AS batch (topic, partition, from_offset, next_offset, last_record_offset, last_record_hash, log_has_changed)
), moved AS (
    INSERT INTO engagement.consumer_offsets
        AS old (consumer, topic, partition, next_offset, last_record_offset, last_record_hash, log_has_changed, attended_at)
    SELECT $1, topic, partition, coalesce(nullif(next_offset, from_offset), 0),
        CASE WHEN next_offset <> from_offset THEN last_record_offset END,
        CASE WHEN next_offset <> from_offset THEN last_record_hash END, log_has_changed, now()
    FROM batch
    ON CONFLICT (consumer, topic, partition) DO UPDATE SET attended_at = now(),
        log_has_changed = old.log_has_changed OR excluded.log_has_changed,
        next_offset = coalesce(nullif(excluded.next_offset, 0), old.next_offset),
        last_record_offset = CASE excluded.next_offset WHEN 0 THEN old.last_record_offset ELSE excluded.last_record_offset END,
        last_record_hash = CASE excluded.next_offset WHEN 0 THEN old.last_record_hash ELSE excluded.last_record_hash END
)
SELECT batch.topic, batch.partition, coalesce(stored.next_offset, 0) AS stored_offset
FROM batch
LEFT JOIN engagement.consumer_offsets stored
    ON (stored.consumer, stored.topic, stored.partition) = ($1, batch.topic, batch.partition)
WHERE coalesce(stored.next_offset, 0) < batch.from_offset
   -- A follower has seen its upstream, $9, commit these records. But the database may have been restored since.
   OR ($9::text IS NOT NULL AND batch.next_offset <> batch.from_offset AND NOT EXISTS (
       SELECT FROM engagement.consumer_offsets upstream
       WHERE (upstream.consumer, upstream.topic, upstream.partition) = ($9, batch.topic, batch.partition)
         AND upstream.next_offset >= batch.next_offset))
