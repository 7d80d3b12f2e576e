-- Read through the views at the end of this file. The tables hold repeats until ClickHouse merges their parts.

-- One row for each view, as the ledger has counted it. The sorting key is that whole row of the ledger, so a repeat
-- always has the same key.
--
-- The key has no project, because an object may change its project. So a query looks for each object in every part.
-- The granules are therefore small, and there are no partitions, which would multiply the parts. Removing expired rows
-- then rewrites the table, so that is done only once a week.
CREATE TABLE IF NOT EXISTS view_facts (
    property_object_id    UUID,
    last_activity_at      DateTime64(6, 'UTC'),
    id                    UUID,
    duration_microseconds Int64,
    -- All zeros stand for none.
    viewer_id             UUID,
    session_id            UUID,
    precedence            Int64,
    known_erasure_at      DateTime64(6, 'UTC'),
    INDEX viewer_hash {viewer_hash} TYPE bloom_filter(0.001) GRANULARITY 32
)
ENGINE = ReplacingMergeTree(precedence)
PRIMARY KEY (property_object_id, last_activity_at)
ORDER BY (property_object_id, last_activity_at, id, duration_microseconds)
TTL toDateTime(last_activity_at) + {retention}
SETTINGS index_granularity = 256, min_compress_block_size = 4096, merge_with_ttl_timeout = 604800,
    fsync_after_insert = 1, fsync_part_directory = 1;

-- How a view counts today, if that has ever differed from its fact.
CREATE TABLE IF NOT EXISTS view_standings (
    property_object_id    UUID,
    last_activity_at      DateTime64(6, 'UTC'),
    id                    UUID,
    duration_microseconds Int64,
    standing              LowCardinality(String),
    -- The values of an amendment, or else the fact's own.
    amended_object_id     UUID,
    amended_at            DateTime64(6, 'UTC'),
    amended_microseconds  Int64,
    -- When the ledger was read, in microseconds. So a standing outlives its fact and every earlier standing.
    version               Int64,
    -- A funnel looks for amendments among all objects, because one may have moved a view into its project.
    INDEX amendments standing TYPE set(0) GRANULARITY 1
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (property_object_id, last_activity_at, id, duration_microseconds)
TTL toDateTime(intDiv(version, 1000000)) + INTERVAL 1 DAY + {retention}
SETTINGS index_granularity = 1024, fsync_after_insert = 1, fsync_part_directory = 1;

CREATE TABLE IF NOT EXISTS item_facts (
    property_object_id UUID,
    selection_item_id  UUID,
    added_at           DateTime64(6, 'UTC'),
    precedence         Int64
)
ENGINE = ReplacingMergeTree(precedence)
ORDER BY (property_object_id, selection_item_id)
TTL toDateTime(added_at) + {retention}
SETTINGS index_granularity = 256, min_compress_block_size = 4096, fsync_after_insert = 1, fsync_part_directory = 1;

CREATE TABLE IF NOT EXISTS placements (
    property_object_id UUID,
    -- All zeros stand for none.
    project_id         UUID,
    building_id        UUID,
    layout_id          UUID,
    imported_at        DateTime64(6, 'UTC')
)
ENGINE = ReplacingMergeTree(imported_at)
ORDER BY property_object_id
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The views read with the rights of the user who has created them, so an analyst needs no grant on a table.
CREATE VIEW IF NOT EXISTS hierarchy DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT property_object_id, project_id, nullIf(building_id, {none}) AS building_id, nullIf(layout_id, {none}) AS layout_id
FROM placements FINAL WHERE notEmpty(project_id);

CREATE VIEW IF NOT EXISTS selection_items DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT selection_item_id, property_object_id, added_at FROM item_facts FINAL WHERE added_at > now64(6) - {retention};

CREATE VIEW IF NOT EXISTS views DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT id, property_object_id, last_activity_at, duration_microseconds / 1e6 AS duration_seconds,
    nullIf(viewer_id, {none}) AS viewer_id, nullIf(session_id, {none}) AS session_id
FROM ({counting_views})
