ALTER TABLE popularity.queued_views ADD queued_at timestamptz NOT NULL DEFAULT now();

-- No running consumer may date a view by the old zone once the views below have been read.
SELECT pg_advisory_xact_lock(hashtextextended('pin-engagement popularity', 0));

-- A stored zone such as UTC+3 is read by the rules of POSIX, as three hours west. It is replaced by the offset that
-- was meant, and every view is queued, so that it moves to its right day.
WITH misread AS (
    UPDATE popularity.state SET time_zone = parts[1] || lpad(parts[2], 2, '0') || ':' || coalesce(parts[3], '00')
    FROM (
        SELECT regexp_match(time_zone, '^(?:UTC|GMT)([+-])(\d\d?)(?::(\d\d))?$', 'i') FROM popularity.state
    ) parsed (parts)
    -- The time zone database has these two names.
    WHERE parts IS NOT NULL AND time_zone NOT IN ('GMT+0', 'GMT-0')
    RETURNING 1
)
INSERT INTO popularity.queued_views (view_ids)
SELECT array_agg(id)
FROM (SELECT id, row_number() OVER () / 10000 AS part FROM popularity.views WHERE EXISTS (SELECT FROM misread)) numbered
GROUP BY part;
