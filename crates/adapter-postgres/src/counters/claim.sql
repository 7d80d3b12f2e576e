-- INV-LVS-003: the first view with an id takes it, and only the ids returned here are added.
-- A rival transaction that holds one of the ids makes this wait for its outcome.
WITH claimed AS (
    INSERT INTO user_activity.property_object_view_ledger
        (id, property_object_id, duration_microseconds, last_activity_at)
    SELECT unnest($1::uuid[]), unnest($2::uuid[]), unnest($3::bigint[]), unnest($4::timestamptz[])
    ON CONFLICT (id) DO NOTHING
    RETURNING id
)
SELECT coalesce(array_agg(id), '{}') FROM claimed
