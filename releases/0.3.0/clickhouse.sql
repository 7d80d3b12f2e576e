-- Read through the views at the end of this file. The tables hold repeats until ClickHouse merges their parts.

-- One row for each view, as the ledger has counted it. The sorting key is that whole row of the ledger, so a repeat
-- always has the same key.
--
-- A project's objects are scattered over the table, and a query looks for each of them in every part. So the granules
-- are small, and there are no partitions, which would multiply the parts. Removing expired rows then rewrites the
-- table, so that is done only once a week.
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
    version               Int64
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
    project_id         UUID,
    building_id        UUID,
    layout_id          UUID,
    imported_at        DateTime64(6, 'UTC')
)
ENGINE = ReplacingMergeTree(imported_at)
ORDER BY property_object_id
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE VIEW IF NOT EXISTS hierarchy AS
SELECT property_object_id, project_id, building_id, layout_id FROM placements FINAL;

CREATE VIEW IF NOT EXISTS selection_items AS
SELECT selection_item_id, property_object_id, added_at FROM item_facts FINAL WHERE added_at > now64(6) - INTERVAL 1096 DAY;

CREATE VIEW IF NOT EXISTS views AS
SELECT id, property_object_id, last_activity_at, duration_microseconds / 1e6 AS duration_seconds,
    nullIf(viewer_id, toUUID('00000000-0000-0000-0000-000000000000')) AS viewer_id,
    nullIf(session_id, toUUID('00000000-0000-0000-0000-000000000000')) AS session_id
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
    FROM (SELECT * FROM view_standings FINAL WHERE amended_object_id IS NOT NULL AND standing = 'amended') AS amended
    LEFT JOIN (
        SELECT property_object_id, last_activity_at, id, duration_microseconds, viewer_id, session_id, true AS has_fact
        FROM view_facts FINAL
        WHERE (property_object_id, last_activity_at) IN (
            SELECT property_object_id, last_activity_at FROM view_standings
            WHERE amended_object_id IS NOT NULL AND standing = 'amended')
    ) AS facts USING (property_object_id, last_activity_at, id, duration_microseconds)
    WHERE amended_at > now64(6) - INTERVAL 1096 DAY
);

INSERT INTO item_facts FORMAT JSONCompactEachRow
["00000000-0000-0000-0000-000000000001","01a2cd1a-ef96-734b-aa76-54970e6b4220","2026-12-31 17:17:04.278682",9223372035056038383]
["00000000-0000-0000-0000-000000000002","01a2cd1a-ef96-734b-aa76-5498173d2f69","2026-12-31 17:17:04.278682",9223372035056038383]
["00000000-0000-0000-0000-000000000001","01a2cd1a-ef96-734b-aa76-54970e6b4220","2026-12-31 17:17:04.278682",9223372035056038383]
["00000000-0000-0000-0000-000000000002","01a2cd1a-ef96-734b-aa76-5498173d2f69","2026-12-31 17:17:04.278682",9223372035056038383];

INSERT INTO placements FORMAT JSONCompactEachRow
["00000000-0000-0000-0000-000000000001","00000000-0000-0000-0000-000000000001","00000000-0000-0000-0000-000000000001","00000000-0000-0000-0000-000000000001","2026-12-31 17:17:22.462230"]
["00000000-0000-0000-0000-000000000001","00000000-0000-0000-0000-000000000001","00000000-0000-0000-0000-000000000001","00000000-0000-0000-0000-000000000001","2026-12-31 17:17:22.462230"];

INSERT INTO view_facts FORMAT JSONCompactEachRow
["00000000-0000-0000-0000-000000000001","2026-12-31 17:17:04.469097","01a2cd1a-f055-7494-b88d-2884236727de",0,"00000000-0000-0000-0000-0000000000d2","00000000-0000-0000-0000-0000000000d2",9223372036854775807,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000001","2026-12-31 17:17:04.628440","01a2cd1a-f0f4-76f8-9a28-502bc572eba7",0,"00000000-0000-0000-0000-0000000000a2","00000000-0000-0000-0000-0000000000d2",9223372036854775806,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000001","2026-12-31 17:17:04.977749","00000000-0000-0000-0000-0000000000c1",0,"00000000-0000-0000-0000-0000000000a1","00000000-0000-0000-0000-0000000000d1",9223372036854775805,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000001","2026-12-31 17:17:12.276398","01a2cd1b-0ed4-72f3-acf1-67f8a9d4dc67",0,"01a2cd1b-0ed4-72f3-acf1-67f8a9d4dc67","00000000-0000-0000-0000-000000000000",9223372036854775804,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000002","2026-03-01 09:00:10.000000","c76e681b-4104-4977-88ef-5e9df9fee325",40123456,"c76e681b-4104-4977-88ef-5e9df9fee325","00000000-0000-0000-0000-000000000000",9223372036854775806,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000002","2026-03-01 09:00:10.000000","16352f76-de54-440e-ad40-e6f2eff96e43",7000000,"16352f76-de54-440e-ad40-e6f2eff96e43","00000000-0000-0000-0000-000000000000",9223372036854775807,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000002","2026-03-01 09:00:10.000000","3b44502d-a078-473b-b3f2-717cf47b5d68",0,"3b44502d-a078-473b-b3f2-717cf47b5d68","00000000-0000-0000-0000-000000000000",9223372036854775805,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000002","2026-03-01 09:00:10.000000","ce025e78-3156-4794-b85d-b3f79420f6c9",90000000000,"ce025e78-3156-4794-b85d-b3f79420f6c9","00000000-0000-0000-0000-000000000000",9223372036854775804,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000001","2026-12-31 17:17:04.469097","01a2cd1a-f055-7494-b88d-2884236727de",0,"00000000-0000-0000-0000-0000000000d2","00000000-0000-0000-0000-0000000000d2",9223372036854775807,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000001","2026-12-31 17:17:04.628440","01a2cd1a-f0f4-76f8-9a28-502bc572eba7",0,"00000000-0000-0000-0000-0000000000a2","00000000-0000-0000-0000-0000000000d2",9223372036854775806,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000001","2026-12-31 17:17:04.977749","00000000-0000-0000-0000-0000000000c1",0,"00000000-0000-0000-0000-0000000000a1","00000000-0000-0000-0000-0000000000d1",9223372036854775805,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000001","2026-12-31 17:17:12.276398","01a2cd1b-0ed4-72f3-acf1-67f8a9d4dc67",0,"01a2cd1b-0ed4-72f3-acf1-67f8a9d4dc67","00000000-0000-0000-0000-000000000000",9223372036854775804,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000002","2026-03-01 09:00:10.000000","c76e681b-4104-4977-88ef-5e9df9fee325",40123456,"c76e681b-4104-4977-88ef-5e9df9fee325","00000000-0000-0000-0000-000000000000",9223372036854775806,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000002","2026-03-01 09:00:10.000000","16352f76-de54-440e-ad40-e6f2eff96e43",7000000,"16352f76-de54-440e-ad40-e6f2eff96e43","00000000-0000-0000-0000-000000000000",9223372036854775807,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000002","2026-03-01 09:00:10.000000","3b44502d-a078-473b-b3f2-717cf47b5d68",0,"3b44502d-a078-473b-b3f2-717cf47b5d68","00000000-0000-0000-0000-000000000000",9223372036854775805,"1970-01-01 00:00:00.000000"]
["00000000-0000-0000-0000-000000000002","2026-03-01 09:00:10.000000","ce025e78-3156-4794-b85d-b3f79420f6c9",90000000000,"ce025e78-3156-4794-b85d-b3f79420f6c9","00000000-0000-0000-0000-000000000000",9223372036854775804,"1970-01-01 00:00:00.000000"];

INSERT INTO view_standings FORMAT JSONCompactEachRow
["00000000-0000-0000-0000-000000000001","2026-12-31 17:17:04.977749","00000000-0000-0000-0000-0000000000c1",0,"amended","00000000-0000-0000-0000-000000000001","2026-03-02 09:00:00.000000",12000000,1798737443246597]
