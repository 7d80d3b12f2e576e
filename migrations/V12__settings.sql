-- The settings that every instance and command must agree on. An instance stores those that it was given.
CREATE TABLE engagement.settings (
    name      text        PRIMARY KEY,
    value     text        NOT NULL,
    -- When the instance that has stored the value started. The one that started last wins.
    chosen_at timestamptz NOT NULL
);

-- A retry may have counted views that are longer than the service's limit. A rebuild must count them too.
INSERT INTO engagement.settings
SELECT 'highest_view_max_duration_seconds',
       ceil(max(substring(detail FROM '^DurationSeconds is ([0-9.]+),')::numeric)), now()
FROM engagement.dead_letters
WHERE state = 'retried' AND code = 'VIEW_DURATION_TOO_LONG' AND detail <> ''
HAVING count(*) > 0;
