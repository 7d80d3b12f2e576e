-- What is on its way to ClickHouse. Nothing is written here until the role `dev-stats` has first run.

-- It has one row from then on.
CREATE TABLE dev_stats.state (
    is_only_row       boolean     PRIMARY KEY DEFAULT true CHECK (is_only_row),
    started_at        timestamptz NOT NULL DEFAULT now(),
    -- It is set from when ClickHouse is found without its tables, until the consumers have been rewound.
    must_start_over   boolean     NOT NULL DEFAULT true,
    -- No instance begins a shipment before this time.
    next_turn_at      timestamptz NOT NULL DEFAULT '-infinity',
    -- These are set while the whole ledger is being compared with ClickHouse. That has got as far as this view.
    sync_requested_at timestamptz,
    synced_until      uuid
);

-- A row is one batch of the consumer. Its arrays run side by side.
CREATE TABLE dev_stats.staged_views (
    id                    bigint        GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queued_at             timestamptz   NOT NULL DEFAULT now(),
    size                  integer       NOT NULL,
    view_ids              uuid[]        NOT NULL,
    property_object_ids   uuid[]        NOT NULL,
    last_activity_times   timestamptz[] NOT NULL,
    duration_microseconds bigint[]      NOT NULL,
    viewer_ids            uuid[]        NOT NULL,
    session_ids           uuid[]        NOT NULL,
    precedences           bigint[]      NOT NULL,
    known_erasure_times   timestamptz[] NOT NULL
);

-- The rows live for a second, so compressing them would be wasted work.
ALTER TABLE dev_stats.staged_views
    ALTER view_ids SET STORAGE EXTERNAL,
    ALTER property_object_ids SET STORAGE EXTERNAL,
    ALTER last_activity_times SET STORAGE EXTERNAL,
    ALTER duration_microseconds SET STORAGE EXTERNAL,
    ALTER viewer_ids SET STORAGE EXTERNAL,
    ALTER session_ids SET STORAGE EXTERNAL,
    ALTER precedences SET STORAGE EXTERNAL;

CREATE TABLE dev_stats.staged_items (
    id                  bigint        GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queued_at           timestamptz   NOT NULL DEFAULT now(),
    size                integer       NOT NULL,
    item_ids            uuid[]        NOT NULL,
    property_object_ids uuid[]        NOT NULL,
    added_times         timestamptz[] NOT NULL
);

-- The views that an adjustment has touched.
CREATE TABLE dev_stats.queued_views (
    id        bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    view_ids  uuid[]      NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT now()
);

-- Where each object belongs. It is kept here too, so that a ClickHouse that has lost its data can be filled again.
CREATE TABLE dev_stats.placements (
    property_object_id uuid        PRIMARY KEY,
    project_id         uuid        NOT NULL,
    building_id        uuid        NOT NULL,
    layout_id          uuid        NOT NULL,
    imported_at        timestamptz NOT NULL,
    is_shipped         boolean     NOT NULL DEFAULT false
);

CREATE INDEX ix_placements_unshipped ON dev_stats.placements (imported_at) WHERE NOT is_shipped;

ALTER TABLE engagement.erasures
    -- The `erased_at` for which ClickHouse was found not to hold the person, and when that was.
    ADD shipped_erased_at timestamptz,
    ADD shipped_at        timestamptz;

CREATE INDEX ix_erasures_unshipped ON engagement.erasures (erased_at) WHERE shipped_erased_at IS DISTINCT FROM erased_at;
