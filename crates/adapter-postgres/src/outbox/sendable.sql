-- The rows that a relay may send now: refused ones whose retry is due, and the oldest of the rest.
--
-- It always starts from the lowest id, because a cursor would skip a row that commits late.
-- A refused row is the first of its key, so it needs no check of its own.
SELECT id, topic, key, value, headers::text, handling, created_at, attempts
FROM (
    SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS bytes_before
    FROM (
        (SELECT * FROM engagement.outbox
         WHERE refusal IS NOT NULL AND retry_at <= now()
         ORDER BY retry_at LIMIT 500)
        UNION ALL
        (SELECT * FROM engagement.outbox waiting
         WHERE refusal IS NULL AND NOT EXISTS (
            SELECT FROM engagement.outbox holder
            WHERE holder.refusal IS NOT NULL AND holder.handling = 'ordered'
              AND (holder.topic, holder.key) = (waiting.topic, waiting.key)
            -- Keeps this a probe for each row, so that the scan stays in the order of ids.
            OFFSET 0)
         ORDER BY id LIMIT 40000)
    ) candidate, LATERAL (SELECT coalesce(length(key), 0) + coalesce(length(value), 0)) AS measured (size)
) counted
WHERE bytes_before < 16000000
