SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA crm;
CREATE SCHEMA dev_stats;
CREATE SCHEMA engagement;
CREATE SCHEMA selections;
CREATE SCHEMA user_activity;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE crm.selection_attachments (
    source_message_id uuid NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    version bigint NOT NULL,
    agent_id uuid NOT NULL,
    investor_id uuid NOT NULL,
    selection_id uuid NOT NULL,
    selection_name text NOT NULL
);
CREATE TABLE dev_stats.selection_additions (
    source_message_id uuid NOT NULL,
    selection_item_id uuid NOT NULL,
    property_object_id uuid NOT NULL
);
CREATE TABLE engagement.consumer_offsets (
    consumer text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    next_offset bigint NOT NULL
)
WITH (fillfactor='20');
CREATE TABLE engagement.dead_letters (
    id bigint NOT NULL,
    consumer text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    record_offset bigint NOT NULL,
    record_timestamp bigint NOT NULL,
    code text NOT NULL,
    detail text NOT NULL,
    key bytea,
    value bytea,
    header_names bytea[] NOT NULL,
    header_values bytea[] NOT NULL,
    state text DEFAULT 'open'::text NOT NULL,
    recorded_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT dead_letters_state_check CHECK ((state = ANY (ARRAY['open'::text, 'retried'::text, 'discarded'::text])))
);
ALTER TABLE engagement.dead_letters ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME engagement.dead_letters_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE engagement.outbox (
    id bigint NOT NULL,
    topic text NOT NULL,
    key bytea,
    value bytea,
    headers json NOT NULL,
    handling text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    refusal text,
    retry_at timestamp with time zone,
    CONSTRAINT outbox_handling_check CHECK ((handling = ANY (ARRAY['ordered'::text, 'unordered'::text, 'copy'::text])))
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='2000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
ALTER TABLE engagement.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME engagement.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE engagement.schema_history (
    version integer NOT NULL,
    name character varying(255),
    applied_on character varying(255),
    checksum character varying(255)
);
CREATE TABLE selections.selections (
    id uuid NOT NULL,
    owner_id uuid NOT NULL,
    name text NOT NULL,
    description text,
    public_code text NOT NULL,
    version bigint NOT NULL,
    item_ids uuid[] NOT NULL,
    item_objects uuid[] NOT NULL,
    item_added_at timestamp with time zone[] NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    deleted boolean NOT NULL,
    CONSTRAINT chk_selections_items_side_by_side CHECK (((cardinality(item_ids) = cardinality(item_objects)) AND (cardinality(item_ids) = cardinality(item_added_at))))
);
CREATE TABLE selections.shares (
    id uuid NOT NULL,
    selection_id uuid NOT NULL,
    investor_id uuid NOT NULL,
    shared_at timestamp with time zone NOT NULL
);
CREATE TABLE selections.snapshots (
    snapshot_id uuid NOT NULL,
    taken_at timestamp with time zone NOT NULL,
    taken_by text NOT NULL,
    id uuid NOT NULL,
    owner_id uuid NOT NULL,
    name text NOT NULL,
    description text,
    public_code text NOT NULL,
    version bigint NOT NULL,
    item_ids uuid[] NOT NULL,
    item_objects uuid[] NOT NULL,
    item_added_at timestamp with time zone[] NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    deleted boolean NOT NULL
);
CREATE TABLE user_activity.property_object_view_ledger (
    id uuid NOT NULL,
    property_object_id uuid NOT NULL,
    duration_microseconds bigint NOT NULL,
    last_activity_at timestamp with time zone NOT NULL
);
CREATE TABLE user_activity.property_object_view_stats (
    id uuid NOT NULL,
    views_count bigint DEFAULT 0 NOT NULL,
    total_duration interval DEFAULT '00:00:00'::interval NOT NULL,
    last_viewed_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT chk_property_object_view_stats_duration_nonneg CHECK ((total_duration >= '00:00:00'::interval)),
    CONSTRAINT chk_property_object_view_stats_views_nonneg CHECK ((views_count >= 0))
)
WITH (fillfactor='70', autovacuum_vacuum_scale_factor='0.05', autovacuum_vacuum_cost_delay='0');
CREATE TABLE user_activity.property_object_views (
    id uuid NOT NULL,
    property_object_id uuid NOT NULL,
    user_id uuid,
    session_id uuid,
    started_at timestamp with time zone NOT NULL,
    last_activity_at timestamp with time zone NOT NULL,
    engaged_microseconds bigint NOT NULL,
    closed_at timestamp with time zone,
    CONSTRAINT property_object_views_engaged_microseconds_check CHECK ((engaged_microseconds >= 0))
)
WITH (autovacuum_vacuum_scale_factor='0.01');
CREATE TABLE user_activity.user_actions (
    source_message_id uuid NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    version bigint NOT NULL,
    type text NOT NULL,
    user_id uuid NOT NULL,
    selection_id uuid NOT NULL,
    selection_name text,
    property_object_id uuid
);
INSERT INTO crm.selection_attachments VALUES ('01a2b449-aa7d-7042-9f1e-60f52212b72e', '2026-12-26 21:37:36.347866+00', 5, '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000a2', '00000000-0000-0000-0000-0000000000b1', 'У реки');
INSERT INTO dev_stats.selection_additions VALUES ('01a2b449-aa24-7282-b475-630362d5eee1', '01a2b449-aa12-74fa-b59b-9a38cba34327', '00000000-0000-0000-0000-000000000001');
INSERT INTO dev_stats.selection_additions VALUES ('01a2b449-aa24-7282-b475-63044df84e33', '01a2b449-aa12-74fa-b59b-9a3930c4ff30', '00000000-0000-0000-0000-000000000002');
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 3, 2);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 0, 1);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 0, 1);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 1, 2);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 3, 1);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 1, 1);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 3, 2);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 3, 1);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 3, 1);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 3, 1);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 3, 1);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 9);
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (3, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 5, 1798321057049, 'VIEW_DURATION_TOO_LONG', 'DurationSeconds is 90002, over the limit of 86400', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a39303030322c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2234396632313338332d343736332d343664302d393633642d666264323161343162336636222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2230306561353862342d336262612d346264342d623766642d333637643461383137356666227d', '{}', '{}', 'open', '2026-12-26 21:37:37.615019+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (4, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 6, 1798321057049, 'VIEW_NEGATIVE_DURATION', 'DurationSeconds is -1, below zero', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a2d312c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2235356434633864332d386334352d346339302d613437372d316631353139653532653063222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2232643437356266632d396331652d343031612d393139342d626637353436316434353433227d', '{}', '{}', 'open', '2026-12-26 21:37:37.615019+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (5, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 7, 1798321057049, 'VIEW_TIME_OUT_OF_RANGE', 'LastActivityAt is 1999-01-01 0:00:00.0 +00:00:00, before 2000 or over an hour ahead of our clock', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a312c224c61737441637469766974794174223a22313939392d30312d30315430303a30303a30305a222c224d6573736167654964223a2236373738363336362d613339372d343066652d396431642d646461333234363762336465222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2230303263336536382d623565362d343534392d386461352d643733643833393037313062227d', '{}', '{}', 'open', '2026-12-26 21:37:37.615019+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (6, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 8, 1798321057684, 'MALFORMED_EVENT', 'the value is not JSON: expected ident at line 1 column 2', '\x6b6579', '\x6e6f74204a534f4e', '{"\\x6e6f7465"}', '{"\\x686561646572"}', 'open', '2026-12-26 21:37:38.22861+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (7, 'crm', '<prefix>pin.selections.selection-shared.v1', 0, 0, 1798321058726, 'CRM_SELECTION_UNKNOWN_ACTION', 'Action is "Printed", and the CRM knows only "Sent"', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306235', '\x7b22416374696f6e223a225072696e746564222c22436f6e747261637456657273696f6e223a312c22496e766573746f724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306235222c224d6573736167654964223a2266313131613933622d623365302d343632352d623562352d376138633532343138356264222c224e616d65223a225072696e746564222c224f636375727265644174223a22323032362d30332d30315431323a30303a30302e313233343536372b30333a3030222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306235222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306235222c2253656c656374696f6e4974656d4964223a2235323436346138622d343665372d346136652d396364612d343738613838383637326430222c2256657273696f6e223a317d', '{"\\x6e6f7465"}', '{"\\x686561646572"}', 'open', '2026-12-26 21:37:39.267166+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (1, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 3, 1798321057049, 'VIEW_DURATION_TOO_LONG', 'DurationSeconds is 90000, over the limit of 86400', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a39303030302c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2261343734323262392d383933372d346163652d396230302d373132373364323435653636222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2262366338666232642d366134662d346665302d616630362d323262343437653263663636227d', '{}', '{}', 'retried', '2026-12-26 21:37:37.615019+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (2, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 4, 1798321057049, 'VIEW_DURATION_TOO_LONG', 'DurationSeconds is 90001, over the limit of 86400', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a39303030312c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2234663435326531612d356133392d343531662d386233332d363935643933663737646635222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2237363833343734312d613363372d343266352d623435342d636537393364613063336136227d', '{}', '{}', 'discarded', '2026-12-26 21:37:37.615019+00');
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (10, '<prefix>pin.selections.selection-updated.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306233', '\x7b224d6573736167654964223a2230316132623434392d616337612d373362302d613735392d356666343436623135663735222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d32365432313a33373a33362e3838343836345a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306233222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a332c224e616d65223a22426568696e64207468652072656675736564206576656e74222c224368616e6765223a2244657461696c73222c224974656d73436f756e74223a307d', '[["message-id","01a2b449-ac7a-73b0-a759-5ff446b15f75"],["message-type","SelectionUpdatedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-26 21:37:36.872871+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (21, '<prefix>pin.user-activity.property-object-view-ended.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030303031', '\x7b224d6573736167654964223a2230316132623434392d646138312d373764662d383361362d663766356530613934363463222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d32365432313a33373a34382e3636383837385a222c2250726f70657274794f626a656374566965774964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306332222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303031222c22557365724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2253657373696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306431222c22537461727465644174223a22323032362d31322d32365432313a33373a34382e3634313836375a222c224c61737441637469766974794174223a22323032362d31322d32365432313a33373a34382e3636383837385a222c224475726174696f6e5365636f6e6473223a307d', '[["message-id","01a2b449-da81-77df-83a6-f7f5e0a9464c"],["message-type","PropertyObjectViewEndedKafkaEvent"],["content-type","application/json"]]', 'unordered', '2026-12-26 21:37:48.664467+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (9, '<prefix>pin.selections.selection-updated.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306233', '\x7b224d6573736167654964223a2230316132623434392d616331632d373631332d383761382d353966343265303238383362222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d32365432313a33373a33362e3734353837365a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306233222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a322c224e616d65223a22f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0222c224368616e6765223a2244657461696c73222c224974656d73436f756e74223a307d', '[["message-id","01a2b449-ac1c-7613-87a8-59f42e02883b"],["message-type","SelectionUpdatedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-26 21:37:36.699337+00', 6, 'MessageSizeTooLarge (Broker: Message size too large)', '2026-12-26 21:37:53.946643+00');
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (19, '<prefix>pin.selections.selection-updated.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306231', '\x7b224d6573736167654964223a2230316132623434392d646135332d373730622d623764332d393164666561633865663731222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d32365432313a33373a34382e36323533375a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306231222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a362c224e616d65223a22d0a320d180d0b5d0bad0b8222c224368616e6765223a224974656d73222c224974656d73436f756e74223a337d', '[["message-id","01a2b449-da53-770b-b7d3-91dfeac8ef71"],["message-type","SelectionUpdatedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-26 21:37:48.613595+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (20, '<prefix>pin.selections.selection-item-added.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306231', '\x7b224d6573736167654964223a2230316132623434392d646135332d373730622d623764332d393165306535616532626636222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d32365432313a33373a34382e36323533375a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306231222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a372c2253656c656374696f6e4974656d4964223a2230316132623434392d646135312d373539382d626434362d336462323539346133633933222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303033227d', '[["message-id","01a2b449-da53-770b-b7d3-91e0e5ae2bf6"],["message-type","SelectionItemAddedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-26 21:37:48.613595+00', 0, NULL, NULL);
INSERT INTO engagement.schema_history VALUES (1, 'consuming', '2026-12-26T21:37:34.659972163Z', '4867981269575256188');
INSERT INTO engagement.schema_history VALUES (2, 'view_counters', '2026-12-26T21:37:34.660006459Z', '2721496096789239428');
INSERT INTO engagement.schema_history VALUES (3, 'outbox', '2026-12-26T21:37:34.660012436Z', '15521992539748417433');
INSERT INTO engagement.schema_history VALUES (4, 'selections', '2026-12-26T21:37:34.660017693Z', '9870487259588850703');
INSERT INTO engagement.schema_history VALUES (5, 'raw_views', '2026-12-26T21:37:34.660022612Z', '16117141850573309759');
INSERT INTO engagement.schema_history VALUES (6, 'feeds', '2026-12-26T21:37:34.660027758Z', '7099428249721112450');
INSERT INTO selections.selections VALUES ('00000000-0000-0000-0000-0000000000b2', '00000000-0000-0000-0000-0000000000a1', 'У реки', 'It''s "quiet" 🏠', 'b9b4bb5d321b442f9aaf5440d0141ebd', 2, '{}', '{}', '{}', '2026-12-26 21:37:36.095471+00', '2026-12-26 21:37:36.503612+00', true);
INSERT INTO selections.selections VALUES ('00000000-0000-0000-0000-0000000000b3', '00000000-0000-0000-0000-0000000000a1', 'Behind the refused event', NULL, '8176a49f9dbf42e79a768d595e489dfb', 3, '{}', '{}', '{}', '2026-12-26 21:37:36.156747+00', '2026-12-26 21:37:36.884864+00', false);
INSERT INTO selections.selections VALUES ('00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', 'У реки', 'It''s "quiet" 🏠', '5c0037fbe1434dd090f9f929a9a4aa77', 7, '{01a2b449-aa12-74fa-b59b-9a3930c4ff30,01a2b449-aa12-74fa-b59b-9a38cba34327,01a2b449-da51-7598-bd46-3db2594a3c93}', '{00000000-0000-0000-0000-000000000002,00000000-0000-0000-0000-000000000001,00000000-0000-0000-0000-000000000003}', '{"2026-12-26 21:37:36.274666+00","2026-12-26 21:37:36.274666+00","2026-12-26 21:37:48.62537+00"}', '2026-12-26 21:37:36.070448+00', '2026-12-26 21:37:48.62537+00', false);
INSERT INTO selections.shares VALUES ('01a2b449-aa5b-728f-8d9d-e439f4e4db60', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a2', '2026-12-26 21:37:36.347866+00');
INSERT INTO selections.snapshots VALUES ('00000000-0000-0000-0000-0000000000b4', '2026-12-26 21:37:36.438051+00', 'a-service', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', 'У реки', 'It''s "quiet" 🏠', '5c0037fbe1434dd090f9f929a9a4aa77', 5, '{01a2b449-aa12-74fa-b59b-9a38cba34327,01a2b449-aa12-74fa-b59b-9a3930c4ff30}', '{00000000-0000-0000-0000-000000000001,00000000-0000-0000-0000-000000000002}', '{"2026-12-26 21:37:36.274666+00","2026-12-26 21:37:36.274666+00"}', '2026-12-26 21:37:36.070448+00', '2026-12-26 21:37:36.347866+00', false);
INSERT INTO user_activity.property_object_view_ledger VALUES ('49ce42d7-93a2-43eb-ac76-6acd94252c31', '00000000-0000-0000-0000-000000000002', 7000000, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('89726e2f-d57d-4a55-a598-67393961c56a', '00000000-0000-0000-0000-000000000002', 40123456, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('9095a912-15f2-45bb-b0d5-80471095ec60', '00000000-0000-0000-0000-000000000002', 0, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('00000000-0000-0000-0000-0000000000c1', '00000000-0000-0000-0000-000000000001', 0, '2026-12-26 21:37:37.011631+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('b6c8fb2d-6a4f-4fe0-af06-22b447e2cf66', '00000000-0000-0000-0000-000000000002', 90000000000, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_stats VALUES ('00000000-0000-0000-0000-000000000001', 1, '00:00:00', '2026-12-26 21:37:37.011631+00', '2026-12-26 21:37:37.638593+00');
INSERT INTO user_activity.property_object_view_stats VALUES ('00000000-0000-0000-0000-000000000002', 4, '25:00:47.123456', '2026-03-01 09:00:10+00', '2026-12-26 21:37:44.327361+00');
INSERT INTO user_activity.property_object_views VALUES ('00000000-0000-0000-0000-0000000000c1', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000d1', '2026-12-26 21:37:36.938604+00', '2026-12-26 21:37:37.011631+00', 73027, '2026-12-26 21:37:37.011631+00');
INSERT INTO user_activity.property_object_views VALUES ('00000000-0000-0000-0000-0000000000c2', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000d1', '2026-12-26 21:37:48.641867+00', '2026-12-26 21:37:48.668878+00', 27011, '2026-12-26 21:37:48.668878+00');
INSERT INTO user_activity.property_object_views VALUES ('00000000-0000-0000-0000-0000000000c3', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000d1', '2026-12-26 21:37:48.684912+00', '2026-12-26 21:37:48.698979+00', 14067, NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2b449-a94f-7660-bd1d-c3be02efd16e', '2026-12-26 21:37:36.070448+00', 1, 'CreateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2b449-aa24-7282-b475-630282c3cb03', '2026-12-26 21:37:36.274666+00', 2, 'UpdateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2b449-aa7d-7042-9f1e-60f52212b72e', '2026-12-26 21:37:36.347866+00', 5, 'ShareSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2b449-aa24-7282-b475-630362d5eee1', '2026-12-26 21:37:36.274666+00', 3, 'AddToSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', NULL, '00000000-0000-0000-0000-000000000001');
INSERT INTO user_activity.user_actions VALUES ('01a2b449-aa24-7282-b475-63044df84e33', '2026-12-26 21:37:36.274666+00', 4, 'AddToSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', NULL, '00000000-0000-0000-0000-000000000002');
INSERT INTO user_activity.user_actions VALUES ('01a2b449-a96e-71df-ac7b-db6a8f70d793', '2026-12-26 21:37:36.095471+00', 1, 'CreateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b2', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2b449-a9a6-71b8-a2a4-4d3a555740a4', '2026-12-26 21:37:36.156747+00', 1, 'CreateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b3', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2b449-ab09-741c-9237-af9f5b4b95b8', '2026-12-26 21:37:36.503612+00', 2, 'DeleteSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b2', NULL, NULL);
INSERT INTO user_activity.user_actions VALUES ('f111a93b-b3e0-4625-b5b5-7a8c524185bd', '2026-03-01 09:00:00.123456+00', 1, 'ShareSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b5', 'Printed', NULL);
SELECT pg_catalog.setval('engagement.dead_letters_id_seq', 15, true);
SELECT pg_catalog.setval('engagement.outbox_id_seq', 21, true);
ALTER TABLE ONLY crm.selection_attachments
    ADD CONSTRAINT selection_attachments_pkey PRIMARY KEY (source_message_id);
ALTER TABLE ONLY dev_stats.selection_additions
    ADD CONSTRAINT selection_additions_pkey PRIMARY KEY (source_message_id);
ALTER TABLE ONLY engagement.consumer_offsets
    ADD CONSTRAINT consumer_offsets_pkey PRIMARY KEY (consumer, topic, partition);
ALTER TABLE ONLY engagement.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY engagement.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY engagement.schema_history
    ADD CONSTRAINT schema_history_pkey PRIMARY KEY (version);
ALTER TABLE ONLY engagement.dead_letters
    ADD CONSTRAINT uq_dead_letters_record UNIQUE (consumer, topic, partition, record_offset, record_timestamp);
ALTER TABLE ONLY selections.selections
    ADD CONSTRAINT selections_pkey PRIMARY KEY (id);
ALTER TABLE ONLY selections.selections
    ADD CONSTRAINT selections_public_code_key UNIQUE (public_code);
ALTER TABLE ONLY selections.shares
    ADD CONSTRAINT shares_pkey PRIMARY KEY (id);
ALTER TABLE ONLY selections.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (snapshot_id);
ALTER TABLE ONLY user_activity.property_object_view_ledger
    ADD CONSTRAINT property_object_view_ledger_pkey PRIMARY KEY (id);
ALTER TABLE ONLY user_activity.property_object_view_stats
    ADD CONSTRAINT property_object_view_stats_pkey PRIMARY KEY (id);
ALTER TABLE ONLY user_activity.property_object_views
    ADD CONSTRAINT property_object_views_pkey PRIMARY KEY (id);
ALTER TABLE ONLY user_activity.user_actions
    ADD CONSTRAINT user_actions_pkey PRIMARY KEY (source_message_id);
CREATE INDEX ix_selection_attachments_feed ON crm.selection_attachments USING btree (agent_id, investor_id, occurred_at, version, source_message_id);
CREATE INDEX ix_selection_additions_object ON dev_stats.selection_additions USING btree (property_object_id, selection_item_id);
CREATE INDEX ix_dead_letters_open ON engagement.dead_letters USING btree (id) INCLUDE (consumer, code) WHERE (state = 'open'::text);
CREATE INDEX ix_outbox_due ON engagement.outbox USING btree (retry_at) WHERE (refusal IS NOT NULL);
CREATE INDEX ix_outbox_holding ON engagement.outbox USING btree (topic, key) WHERE ((refusal IS NOT NULL) AND (handling = 'ordered'::text));
CREATE INDEX ix_outbox_waiting ON engagement.outbox USING btree (id) WHERE (refusal IS NULL);
CREATE INDEX ix_selections_owner ON selections.selections USING btree (owner_id, created_at, id) WHERE (NOT deleted);
CREATE INDEX ix_property_object_view_stats_last_viewed ON user_activity.property_object_view_stats USING btree (last_viewed_at DESC);
CREATE INDEX ix_property_object_views_closed ON user_activity.property_object_views USING btree (last_activity_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX ix_property_object_views_open ON user_activity.property_object_views USING btree (last_activity_at) WHERE (closed_at IS NULL);
CREATE INDEX ix_property_object_views_user ON user_activity.property_object_views USING btree (user_id, property_object_id) INCLUDE (engaged_microseconds, last_activity_at) WHERE ((closed_at IS NOT NULL) AND (user_id IS NOT NULL));
CREATE INDEX ix_user_actions_deletions ON user_activity.user_actions USING btree (selection_id) WHERE (type = 'DeleteSelection'::text);
CREATE INDEX ix_user_actions_feed ON user_activity.user_actions USING btree (user_id, occurred_at, version, source_message_id);
CREATE INDEX ix_user_actions_names ON user_activity.user_actions USING btree (selection_id, occurred_at, version, source_message_id) WHERE (selection_name IS NOT NULL);
ALTER TABLE ONLY selections.shares
    ADD CONSTRAINT shares_selection_id_fkey FOREIGN KEY (selection_id) REFERENCES selections.selections(id);
