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
    INDEX viewer_hash reinterpretAsUInt64(SHA256(UUIDToNum(viewer_id))) TYPE bloom_filter(0.001) GRANULARITY 32
)
ENGINE = ReplacingMergeTree(precedence)
PRIMARY KEY (property_object_id, last_activity_at)
ORDER BY (property_object_id, last_activity_at, id, duration_microseconds)
TTL toDateTime(last_activity_at) + INTERVAL 1096 DAY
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
TTL toDateTime(intDiv(version, 1000000)) + INTERVAL 1 DAY + INTERVAL 1096 DAY
SETTINGS index_granularity = 1024, fsync_after_insert = 1, fsync_part_directory = 1;

CREATE TABLE IF NOT EXISTS item_facts (
    property_object_id UUID,
    selection_item_id  UUID,
    added_at           DateTime64(6, 'UTC'),
    precedence         Int64
)
ENGINE = ReplacingMergeTree(precedence)
ORDER BY (property_object_id, selection_item_id)
TTL toDateTime(added_at) + INTERVAL 1096 DAY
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
SELECT property_object_id, project_id, nullIf(building_id, defaultValueOfTypeName('UUID')) AS building_id, nullIf(layout_id, defaultValueOfTypeName('UUID')) AS layout_id
FROM placements FINAL WHERE notEmpty(project_id);

CREATE VIEW IF NOT EXISTS selection_items DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT selection_item_id, property_object_id, added_at FROM item_facts FINAL WHERE added_at > now64(6) - INTERVAL 1096 DAY;

CREATE VIEW IF NOT EXISTS views DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT id, property_object_id, last_activity_at, duration_microseconds / 1e6 AS duration_seconds,
    nullIf(viewer_id, defaultValueOfTypeName('UUID')) AS viewer_id, nullIf(session_id, defaultValueOfTypeName('UUID')) AS session_id
FROM (
    -- The views that count as their fact says.
    SELECT id, property_object_id, last_activity_at, duration_microseconds, viewer_id, session_id
    FROM view_facts FINAL
    WHERE property_object_id IS NOT NULL AND last_activity_at > now64(6) - INTERVAL 1096 DAY
      AND (property_object_id, last_activity_at, id, duration_microseconds) NOT IN (
        SELECT property_object_id, last_activity_at, id, duration_microseconds FROM view_standings FINAL
        WHERE property_object_id IS NOT NULL AND standing != 'counted')
    UNION ALL
    -- The amended views, with the viewer from their fact. If that has expired, the view is its own viewer.
    SELECT id, amended_object_id, amended_at, amended_microseconds, if(has_fact, viewer_id, id), session_id
    FROM (
        SELECT * FROM view_standings FINAL
        WHERE (property_object_id, last_activity_at) IN (
            SELECT property_object_id, last_activity_at FROM view_standings
            WHERE standing = 'amended' AND amended_object_id IS NOT NULL) AND amended_object_id IS NOT NULL AND standing = 'amended'
    ) AS amended
    ALL LEFT JOIN (
        SELECT property_object_id, last_activity_at, id, duration_microseconds, viewer_id, session_id, true AS has_fact
        FROM view_facts FINAL WHERE (property_object_id, last_activity_at) IN (
            SELECT property_object_id, last_activity_at FROM view_standings
            WHERE standing = 'amended' AND amended_object_id IS NOT NULL)
    ) AS facts USING (property_object_id, last_activity_at, id, duration_microseconds)
    WHERE amended_at > now64(6) - INTERVAL 1096 DAY
);

INSERT INTO item_facts FORMAT JSONCompactEachRow
["00000000-0000-0000-0000-000000000001","01a2d0f0-1f42-7392-b074-8953c326b15c","2027-01-01 11:08:47.298026",9223372035055974080]
["00000000-0000-0000-0000-000000000002","01a2d0f0-1f42-7392-b074-895472181502","2027-01-01 11:08:47.298026",9223372035055974080]
["00000000-0000-0000-0000-000000000001","01a2d0f0-1f42-7392-b074-8953c326b15c","2027-01-01 11:08:47.298026",9223372035055974080]
["00000000-0000-0000-0000-000000000002","01a2d0f0-1f42-7392-b074-895472181502","2027-01-01 11:08:47.298026",9223372035055974080];

INSERT INTO placements FORMAT JSONCompactEachRow
["00000000-0000-0000-0000-000000000001","00000000-0000-0000-0000-000000000001","00000000-0000-0000-0000-000000000001","00000000-0000-0000-0000-000000000001","2027-01-01 11:09:04.763273"];

INSERT INTO view_facts FORMAT JSONCompactEachRow
["00000000-0000-0000-0000-000000000001","2027-01-01 11:08:47.462643","01a2d0f0-1fe6-763a-8323-1f61c920a15b",0,"00000000-0000-0000-0000-0000000000d2","00000000-0000-0000-0000-0000000000d2",9223372036854775807,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000001","2027-01-01 11:08:47.491280","01a2d0f0-2003-73c6-aac0-288ad9f18f63",0,"00000000-0000-0000-0000-0000000000a2","00000000-0000-0000-0000-0000000000d2",9223372036854775806,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000001","2027-01-01 11:08:47.682734","00000000-0000-0000-0000-0000000000c1",0,"00000000-0000-0000-0000-0000000000a1","00000000-0000-0000-0000-0000000000d1",9223372036854775805,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000001","2027-01-01 11:08:54.213572","01a2d0f0-3a45-7703-b27f-150a23512469",0,"01a2d0f0-3a45-7703-b27f-150a23512469","00000000-0000-0000-0000-000000000000",9223372036854775804,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000002","2026-03-01 09:00:10.000000","012c318e-0f11-450f-8595-6e259878d820",40123456,"012c318e-0f11-450f-8595-6e259878d820","00000000-0000-0000-0000-000000000000",9223372036854775806,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000002","2026-03-01 09:00:10.000000","75a3e76e-8468-432d-8aef-9c03e9b3fe69",90000000000,"75a3e76e-8468-432d-8aef-9c03e9b3fe69","00000000-0000-0000-0000-000000000000",9223372036854775804,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000002","2026-03-01 09:00:10.000000","94575a69-ac81-4cad-ad06-2ba073fa7488",0,"94575a69-ac81-4cad-ad06-2ba073fa7488","00000000-0000-0000-0000-000000000000",9223372036854775805,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000002","2026-03-01 09:00:10.000000","a8ee2510-c2f1-4734-bcf1-b5c59c58e61f",7000000,"a8ee2510-c2f1-4734-bcf1-b5c59c58e61f","00000000-0000-0000-0000-000000000000",9223372036854775807,"1970-01-01 00:00:00.000000"];

INSERT INTO view_standings FORMAT JSONCompactEachRow
["00000000-0000-0000-0000-000000000001","2027-01-01 11:08:47.682734","00000000-0000-0000-0000-0000000000c1",0,"amended","00000000-0000-0000-0000-000000000001","2026-03-02 09:00:00.000000",12000000,1798801758882739]
["00000000-0000-0000-0000-000000000001","2027-01-01 11:08:47.682734","00000000-0000-0000-0000-0000000000c1",0,"amended","00000000-0000-0000-0000-000000000001","2026-03-02 09:00:00.000000",12000000,1798801745344607]
