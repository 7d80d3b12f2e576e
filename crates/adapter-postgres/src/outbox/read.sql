-- Reads the queues of topic $1 that have the ids $2 and the keys $3, one after another and each from its
-- first row. It ends after $4 rows, or with the row that reaches $5 bytes.
--
-- It never starts from a remembered id, because that would skip a row that commits late.
SELECT position, id, key, value, headers::text, handling, created_at, attempts,
    refusal IS NOT NULL AS is_refused, retry_at > now() AS is_delayed, bytes_so_far
FROM (
    SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) AS bytes_so_far
    FROM (
        SELECT wanted.position, found.*
        FROM unnest($2::bigint[], $3::bytea[]) WITH ORDINALITY AS wanted (queue, short_key, position),
        LATERAL (
            SELECT id, key, value, headers, handling, created_at, attempts, refusal, retry_at,
                coalesce(length(key), 0) + coalesce(length(value), 0) + pg_column_size(headers) AS size
            FROM outbox
            -- Two keys can have the same hash. With `queue =`, the primary key would give this order too, and be chosen.
            WHERE queue BETWEEN wanted.queue AND wanted.queue AND topic = $1 AND short_key = wanted.short_key
            ORDER BY queue, id LIMIT $4
        ) found
        LIMIT $4
    ) page
) measured
WHERE bytes_so_far - size < $5::bigint
