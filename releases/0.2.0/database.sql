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
CREATE SCHEMA popularity;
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
    next_offset bigint NOT NULL,
    last_record_offset bigint,
    last_record_hash bigint,
    attended_at timestamp with time zone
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
CREATE TABLE engagement.erasures (
    person_hash uuid NOT NULL,
    erased_at timestamp with time zone NOT NULL,
    letters_checked_until bigint DEFAULT 0 NOT NULL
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
CREATE TABLE popularity.days (
    property_object_id uuid NOT NULL,
    day date NOT NULL,
    views bigint NOT NULL,
    viewers bigint NOT NULL,
    duration_microseconds bigint NOT NULL
)
WITH (fillfactor='85');
CREATE TABLE popularity.queued_views (
    id bigint NOT NULL,
    view_ids uuid[] NOT NULL
);
ALTER TABLE popularity.queued_views ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME popularity.queued_views_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE popularity.ranking_entries (
    property_object_id uuid NOT NULL,
    window_days integer NOT NULL,
    viewers integer NOT NULL,
    views integer NOT NULL,
    valid_from timestamp with time zone NOT NULL,
    valid_until timestamp with time zone
)
WITH (autovacuum_vacuum_scale_factor='0.05');
CREATE TABLE popularity.rankings (
    computed_at timestamp with time zone NOT NULL,
    day date NOT NULL,
    ranks_all_objects boolean NOT NULL,
    last_object_id uuid NOT NULL,
    is_published boolean NOT NULL
);
CREATE TABLE popularity.state (
    is_only_row boolean DEFAULT true NOT NULL,
    time_zone text NOT NULL,
    old_viewer_added_at timestamp with time zone,
    viewers_forgotten_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT state_is_only_row_check CHECK (is_only_row)
);
CREATE TABLE popularity.views (
    id uuid NOT NULL,
    property_object_id uuid NOT NULL,
    duration_microseconds bigint NOT NULL,
    day date NOT NULL,
    latest_day date NOT NULL,
    is_counted boolean NOT NULL,
    viewer_state text NOT NULL,
    viewer_id uuid
);
CREATE TABLE popularity.windows (
    property_object_id uuid NOT NULL,
    first_day date NOT NULL,
    audiences bytea NOT NULL,
    is_ranked boolean DEFAULT false NOT NULL
)
WITH (fillfactor='60', autovacuum_vacuum_scale_factor='0.05');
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
CREATE TABLE user_activity.adjusted_counters (
    adjustment_id bigint NOT NULL,
    property_object_id uuid NOT NULL,
    old_views bigint NOT NULL,
    old_micros bigint NOT NULL,
    old_last_view timestamp with time zone,
    new_views bigint NOT NULL,
    new_micros bigint NOT NULL,
    new_last_view timestamp with time zone
);
CREATE TABLE user_activity.adjusted_views (
    view_id uuid NOT NULL,
    adjustment_id bigint NOT NULL,
    property_object_id uuid,
    duration_microseconds bigint,
    last_activity_at timestamp with time zone
);
CREATE TABLE user_activity.view_adjustments (
    id bigint NOT NULL,
    kind text NOT NULL,
    reason text NOT NULL,
    made_by text NOT NULL,
    made_at timestamp with time zone NOT NULL,
    undo_reason text,
    undone_by text,
    undone_at timestamp with time zone,
    selected bigint NOT NULL,
    counters_changed bigint DEFAULT 0 NOT NULL,
    views_change numeric DEFAULT 0 NOT NULL,
    microseconds_change numeric DEFAULT 0 NOT NULL,
    CONSTRAINT view_adjustments_kind_check CHECK ((kind = ANY (ARRAY['void'::text, 'amend'::text, 'import-totals'::text])))
);
CREATE VIEW user_activity.live_adjusted_views AS
 SELECT adjusted_views.view_id,
    adjusted_views.adjustment_id,
    adjusted_views.property_object_id,
    adjusted_views.duration_microseconds,
    adjusted_views.last_activity_at
   FROM user_activity.adjusted_views
  WHERE (adjusted_views.adjustment_id IN ( SELECT view_adjustments.id
           FROM user_activity.view_adjustments
          WHERE (view_adjustments.undone_at IS NULL)));
CREATE TABLE user_activity.opening_totals (
    property_object_id uuid NOT NULL,
    adjustment_id bigint NOT NULL,
    views_count bigint NOT NULL,
    duration_microseconds bigint NOT NULL,
    last_viewed_at timestamp with time zone
);
CREATE VIEW user_activity.live_opening_totals AS
 SELECT opening_totals.property_object_id,
    opening_totals.adjustment_id,
    opening_totals.views_count,
    opening_totals.duration_microseconds,
    opening_totals.last_viewed_at
   FROM user_activity.opening_totals
  WHERE (opening_totals.adjustment_id IN ( SELECT view_adjustments.id
           FROM user_activity.view_adjustments
          WHERE (view_adjustments.undone_at IS NULL)));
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
INSERT INTO crm.selection_attachments VALUES ('01a2c2aa-a4e5-7612-92b2-50757f733ed2', '2026-12-29 16:38:12.963492+00', 5, '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000a2', '00000000-0000-0000-0000-0000000000b1', 'У реки');
INSERT INTO dev_stats.selection_additions VALUES ('01a2c2aa-a4d8-7083-9247-2bad8933cc92', '01a2c2aa-a4d5-7266-8ad4-a2e643dd19d9', '00000000-0000-0000-0000-000000000001');
INSERT INTO dev_stats.selection_additions VALUES ('01a2c2aa-a4d8-7083-9247-2baeb1deef30', '01a2c2aa-a4d5-7266-8ad4-a2e768ba8370', '00000000-0000-0000-0000-000000000002');
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 1, 0, NULL, NULL, '2026-12-29 16:38:29.100038+00');
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 2, 0, NULL, NULL, '2026-12-29 16:38:29.100038+00');
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 0, 1, 0, 3198229537276129162, '2026-12-29 16:38:29.158937+00');
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 3, 1, 0, -4710287825764149585, '2026-12-29 16:38:29.058377+00');
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 0, 0, NULL, NULL, '2026-12-29 16:38:29.100038+00');
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 9, 8, 3111492129251354050, '2026-12-29 16:38:27.929448+00');
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 1, 0, NULL, NULL, '2026-12-29 16:38:29.158937+00');
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 2, 0, NULL, NULL, '2026-12-29 16:38:29.158937+00');
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 4, 0, NULL, NULL, '2026-12-29 16:38:29.386388+00');
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 5, 0, NULL, NULL, '2026-12-29 16:38:29.386388+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 4, 0, NULL, NULL, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 5, 0, NULL, NULL, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 1, 0, NULL, NULL, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 2, 0, NULL, NULL, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 4, 0, NULL, NULL, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 5, 0, NULL, NULL, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 0, 0, NULL, NULL, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 1, 0, NULL, NULL, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 3, 2, 1, 8443197483861039396, '2026-12-29 16:38:27.94601+00');
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 1, 0, NULL, NULL, '2026-12-29 16:38:27.912866+00');
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 5, 0, NULL, NULL, '2026-12-29 16:38:27.912866+00');
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 3, 2, 1, 8443197483861039396, '2026-12-29 16:38:27.912866+00');
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 3, 2, 1, -1038943558219067129, '2026-12-29 16:38:29.386388+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 1, 2, 1, -6105319294110173595, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 3, 1, 0, 3822559665233784025, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 1, 1, 0, 907925673247827646, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 3, 2, 1, -1038943558219067129, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 0, 1, 0, 3198229537276129162, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 3, 1, 0, -4710287825764149585, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 3, 1, 0, 1014664215603678332, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 4, 0, NULL, NULL, '2026-12-29 16:38:29.058377+00');
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 5, 0, NULL, NULL, '2026-12-29 16:38:29.058377+00');
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 9, 8, 3111492129251354050, '2026-12-29 16:38:28.008469+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 0, 0, NULL, NULL, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 2, 0, NULL, NULL, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 4, 0, NULL, NULL, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 5, 0, NULL, NULL, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 0, 0, NULL, NULL, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 2, 0, NULL, NULL, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 3, 0, NULL, NULL, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 4, 0, NULL, NULL, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 5, 0, NULL, NULL, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 0, 0, NULL, NULL, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 1, 0, NULL, NULL, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 2, 0, NULL, NULL, '2026-12-29 16:38:29.427442+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 2, 0, NULL, NULL, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 4, 0, NULL, NULL, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 5, 0, NULL, NULL, '2026-12-29 16:38:29.462808+00');
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 2, 0, NULL, NULL, '2026-12-29 16:38:27.929448+00');
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 4, 0, NULL, NULL, '2026-12-29 16:38:27.929448+00');
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 1, 0, NULL, NULL, '2026-12-29 16:38:27.94601+00');
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 5, 0, NULL, NULL, '2026-12-29 16:38:27.94601+00');
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 2, 0, NULL, NULL, '2026-12-29 16:38:28.008469+00');
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 4, 0, NULL, NULL, '2026-12-29 16:38:28.008469+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (3, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 5, 1798562293013, 'VIEW_DURATION_TOO_LONG', 'DurationSeconds is 90002, over the limit of 86400', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a39303030322c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2263383535636338312d616430342d343563612d623335372d663930636663623166336161222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2239656437613464322d656633652d343635312d613231652d333461373630333932663031227d', '{}', '{}', 'open', '2026-12-29 16:38:14.035906+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (4, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 6, 1798562293013, 'VIEW_NEGATIVE_DURATION', 'DurationSeconds is -1, below zero', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a2d312c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2261333062346336392d316333322d343131322d383532612d366533646336363662383435222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2235353761343631362d666138622d343565322d393564332d393531316165376363323031227d', '{}', '{}', 'open', '2026-12-29 16:38:14.035906+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (5, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 7, 1798562293013, 'VIEW_TIME_OUT_OF_RANGE', 'LastActivityAt is 1999-01-01 0:00:00.0 +00:00:00, before 2000 or over an hour ahead of our clock', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a312c224c61737441637469766974794174223a22313939392d30312d30315430303a30303a30305a222c224d6573736167654964223a2234643632363530612d353036362d346135322d623061372d386165656366393239383263222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2233613437303562612d313835642d343833662d613666362d373130643435356163383933227d', '{}', '{}', 'open', '2026-12-29 16:38:14.035906+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (6, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 8, 1798562294117, 'MALFORMED_EVENT', 'the value is not JSON: expected ident at line 1 column 2', '\x6b6579', '\x6e6f74204a534f4e', '{"\\x6e6f7465"}', '{"\\x686561646572"}', 'open', '2026-12-29 16:38:14.623236+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (7, 'crm', '<prefix>pin.selections.selection-shared.v1', 0, 0, 1798562294748, 'CRM_SELECTION_UNKNOWN_ACTION', 'Action is "Printed", and the CRM knows only "Sent"', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306235', '\x7b22416374696f6e223a225072696e746564222c22436f6e747261637456657273696f6e223a312c22496e766573746f724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306235222c224d6573736167654964223a2235303939653266662d343839302d343430382d396136632d346164323062623838633331222c224e616d65223a225072696e746564222c224f636375727265644174223a22323032362d30332d30315431323a30303a30302e313233343536372b30333a3030222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306235222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306235222c2253656c656374696f6e4974656d4964223a2234363033653938302d663133362d343866632d386230392d623231346265663637353162222c2256657273696f6e223a317d', '{"\\x6e6f7465"}', '{"\\x686561646572"}', 'open', '2026-12-29 16:38:15.256289+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (1, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 3, 1798562293013, 'VIEW_DURATION_TOO_LONG', 'DurationSeconds is 90000, over the limit of 86400', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a39303030302c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2236613836323863302d373634302d343537632d613464342d373237653333333437646661222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2235363233373631382d323963312d343837612d623833662d633935303764336639623962227d', '{}', '{}', 'retried', '2026-12-29 16:38:14.035906+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (2, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 4, 1798562293013, 'VIEW_DURATION_TOO_LONG', 'DurationSeconds is 90001, over the limit of 86400', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a39303030312c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2234346663363039392d303864312d343030392d623063312d323565326237376536386335222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2232303838303930332d666236372d346365372d613461332d353830363136636535666538227d', '{}', '{}', 'discarded', '2026-12-29 16:38:14.035906+00');
INSERT INTO engagement.erasures VALUES ('23ede074-c491-8095-6c67-e86aef921969', '2026-12-29 16:38:18.951671+00', 0);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (10, '<prefix>pin.selections.selection-updated.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306233', '\x7b224d6573736167654964223a2230316132633261612d613466392d373434632d623965322d613134303935353735323737222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d32395431363a33383a31322e393835315a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306233222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a332c224e616d65223a22426568696e64207468652072656675736564206576656e74222c224368616e6765223a2244657461696c73222c224974656d73436f756e74223a307d', '[["message-id","01a2c2aa-a4f9-744c-b9e2-a14095575277"],["message-type","SelectionUpdatedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-29 16:38:12.984554+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (9, '<prefix>pin.selections.selection-updated.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306233', '\x7b224d6573736167654964223a2230316132633261612d613466362d373464372d393935312d623066306236343630626338222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d32395431363a33383a31322e3938323138345a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306233222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a322c224e616d65223a22f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0222c224368616e6765223a2244657461696c73222c224974656d73436f756e74223a307d', '[["message-id","01a2c2aa-a4f6-74d7-9951-b0f0b6460bc8"],["message-type","SelectionUpdatedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-29 16:38:12.98162+00', 7, 'MessageSizeTooLarge (Broker: Message size too large)', '2026-12-29 16:38:44.193037+00');
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (20, '<prefix>pin.selections.selection-updated.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306231', '\x7b224d6573736167654964223a2230316132633261612d653665662d373765312d613266662d383535336133343165303763222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d32395431363a33383a32392e3836393536385a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306231222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a362c224e616d65223a22d0a320d180d0b5d0bad0b8222c224368616e6765223a224974656d73222c224974656d73436f756e74223a337d', '[["message-id","01a2c2aa-e6ef-77e1-a2ff-8553a341e07c"],["message-type","SelectionUpdatedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-29 16:38:29.868118+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (21, '<prefix>pin.selections.selection-item-added.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306231', '\x7b224d6573736167654964223a2230316132633261612d653665662d373765312d613266662d383535343665623965333964222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d32395431363a33383a32392e3836393536385a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306231222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a372c2253656c656374696f6e4974656d4964223a2230316132633261612d653665642d373464312d613666662d363933393165663035373764222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303033227d', '[["message-id","01a2c2aa-e6ef-77e1-a2ff-85546eb9e39d"],["message-type","SelectionItemAddedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-29 16:38:29.868118+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (22, '<prefix>pin.user-activity.property-object-view-ended.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030303031', '\x7b224d6573736167654964223a2230316132633261612d653666652d373462352d396432642d636431666666373238353433222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d32395431363a33383a32392e3838363130355a222c2250726f70657274794f626a656374566965774964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306332222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303031222c22557365724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2253657373696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306431222c22537461727465644174223a22323032362d31322d32395431363a33383a32392e3837343536325a222c224c61737441637469766974794174223a22323032362d31322d32395431363a33383a32392e3838363130355a222c224475726174696f6e5365636f6e6473223a307d', '[["message-id","01a2c2aa-e6fe-74b5-9d2d-cd1fff728543"],["message-type","PropertyObjectViewEndedKafkaEvent"],["content-type","application/json"]]', 'unordered', '2026-12-29 16:38:29.884668+00', 0, NULL, NULL);
INSERT INTO engagement.schema_history VALUES (1, 'consuming', '2026-12-29T16:38:12.792646304Z', '4867981269575256188');
INSERT INTO engagement.schema_history VALUES (2, 'view_counters', '2026-12-29T16:38:12.792674837Z', '2721496096789239428');
INSERT INTO engagement.schema_history VALUES (3, 'outbox', '2026-12-29T16:38:12.792678304Z', '15521992539748417433');
INSERT INTO engagement.schema_history VALUES (4, 'selections', '2026-12-29T16:38:12.792681239Z', '9870487259588850703');
INSERT INTO engagement.schema_history VALUES (5, 'raw_views', '2026-12-29T16:38:12.792688693Z', '16117141850573309759');
INSERT INTO engagement.schema_history VALUES (6, 'feeds', '2026-12-29T16:38:12.792696217Z', '7099428249721112450');
INSERT INTO engagement.schema_history VALUES (7, 'fingerprints', '2026-12-29T16:38:12.792699012Z', '12022653146052703400');
INSERT INTO engagement.schema_history VALUES (8, 'adjustments', '2026-12-29T16:38:12.792701617Z', '11042038057599148087');
INSERT INTO engagement.schema_history VALUES (9, 'popularity', '2026-12-29T16:38:12.792708931Z', '11498614848877018787');
INSERT INTO engagement.schema_history VALUES (10, 'erasures', '2026-12-29T16:38:12.792716876Z', '11044827062932268297');
INSERT INTO engagement.schema_history VALUES (11, 'consumer_activity', '2026-12-29T16:38:12.79272442Z', '3641768084119903620');
INSERT INTO popularity.days VALUES ('00000000-0000-0000-0000-000000000002', '2026-03-01', 4, 4, 90047123456);
INSERT INTO popularity.days VALUES ('00000000-0000-0000-0000-000000000001', '2026-03-02', 1, 1, 12000000);
INSERT INTO popularity.days VALUES ('00000000-0000-0000-0000-000000000001', '2026-12-29', 1, 1, 0);
INSERT INTO popularity.queued_views OVERRIDING SYSTEM VALUE VALUES (4, '{37f6f070-2f48-45a6-9769-7eb118eaeec9,43a39a79-2b50-43e2-a73b-8131e2fb8fbd,6ce15a04-21dd-4879-8a6d-cddd63650f46,56237618-29c1-487a-b83f-c9507d3f9b9b}');
INSERT INTO popularity.queued_views OVERRIDING SYSTEM VALUE VALUES (5, '{37f6f070-2f48-45a6-9769-7eb118eaeec9,43a39a79-2b50-43e2-a73b-8131e2fb8fbd,56237618-29c1-487a-b83f-c9507d3f9b9b,6ce15a04-21dd-4879-8a6d-cddd63650f46}');
INSERT INTO popularity.ranking_entries VALUES ('00000000-0000-0000-0000-000000000001', 1, 1, 1, '2026-12-29 16:38:28.879766+00', NULL);
INSERT INTO popularity.ranking_entries VALUES ('00000000-0000-0000-0000-000000000001', 7, 1, 1, '2026-12-29 16:38:28.879766+00', NULL);
INSERT INTO popularity.ranking_entries VALUES ('00000000-0000-0000-0000-000000000001', 30, 1, 1, '2026-12-29 16:38:28.879766+00', NULL);
INSERT INTO popularity.rankings VALUES ('2026-12-29 16:38:13.839548+00', '2026-12-29', true, '00000000-0000-0000-0000-000000000000', true);
INSERT INTO popularity.rankings VALUES ('2026-12-29 16:38:28.879766+00', '2026-12-29', false, '00000000-0000-0000-0000-000000000002', true);
INSERT INTO popularity.state VALUES (true, 'UTC', '2026-12-29 16:38:18.857384+00', '2026-12-29 16:38:12.833262+00');
INSERT INTO popularity.views VALUES ('37f6f070-2f48-45a6-9769-7eb118eaeec9', '00000000-0000-0000-0000-000000000002', 40123456, '2026-03-01', '2026-03-01', true, 'anonymous', NULL);
INSERT INTO popularity.views VALUES ('43a39a79-2b50-43e2-a73b-8131e2fb8fbd', '00000000-0000-0000-0000-000000000002', 0, '2026-03-01', '2026-03-01', true, 'anonymous', NULL);
INSERT INTO popularity.views VALUES ('6ce15a04-21dd-4879-8a6d-cddd63650f46', '00000000-0000-0000-0000-000000000002', 7000000, '2026-03-01', '2026-03-01', true, 'anonymous', NULL);
INSERT INTO popularity.views VALUES ('56237618-29c1-487a-b83f-c9507d3f9b9b', '00000000-0000-0000-0000-000000000002', 90000000000, '2026-03-01', '2026-03-01', true, 'anonymous', NULL);
INSERT INTO popularity.views VALUES ('00000000-0000-0000-0000-0000000000c1', '00000000-0000-0000-0000-000000000001', 12000000, '2026-03-02', '2026-12-29', true, 'known', '00000000-0000-0000-0000-0000000000a1');
INSERT INTO popularity.views VALUES ('01a2c2aa-bc2d-72b7-a6c4-618d64fa72dd', '00000000-0000-0000-0000-000000000001', 0, '2026-12-29', '2026-12-29', true, 'anonymous', NULL);
INSERT INTO popularity.windows VALUES ('00000000-0000-0000-0000-000000000001', '2026-12-28', '\x00000000000000000000000100000001000000000000000000000000000000000000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000000000000000000000000000000000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000100000001000000010000000000000000', true);
INSERT INTO selections.selections VALUES ('00000000-0000-0000-0000-0000000000b2', '00000000-0000-0000-0000-0000000000a1', 'У реки', 'It''s "quiet" 🏠', 'c6e84e3b81ef415880de9d84d82f0de6', 2, '{}', '{}', '{}', '2026-12-29 16:38:12.933265+00', '2026-12-29 16:38:12.978953+00', true);
INSERT INTO selections.selections VALUES ('00000000-0000-0000-0000-0000000000b3', '00000000-0000-0000-0000-0000000000a1', 'Behind the refused event', NULL, '7fe2fb5f4ed64d9bb4453e77cf62dad6', 3, '{}', '{}', '{}', '2026-12-29 16:38:12.943045+00', '2026-12-29 16:38:12.9851+00', false);
INSERT INTO selections.selections VALUES ('00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', 'У реки', 'It''s "quiet" 🏠', '02fd8ef74aa8494db4f6d2610cf1c6cc', 7, '{01a2c2aa-a4d5-7266-8ad4-a2e768ba8370,01a2c2aa-a4d5-7266-8ad4-a2e643dd19d9,01a2c2aa-e6ed-74d1-a6ff-69391ef0577d}', '{00000000-0000-0000-0000-000000000002,00000000-0000-0000-0000-000000000001,00000000-0000-0000-0000-000000000003}', '{"2026-12-29 16:38:12.949147+00","2026-12-29 16:38:12.949147+00","2026-12-29 16:38:29.869568+00"}', '2026-12-29 16:38:12.926821+00', '2026-12-29 16:38:29.869568+00', false);
INSERT INTO selections.shares VALUES ('01a2c2aa-a4e3-733d-a54b-df4a5e81e160', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a2', '2026-12-29 16:38:12.963492+00');
INSERT INTO selections.snapshots VALUES ('00000000-0000-0000-0000-0000000000b4', '2026-12-29 16:38:12.970162+00', 'a-service', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', 'У реки', 'It''s "quiet" 🏠', '02fd8ef74aa8494db4f6d2610cf1c6cc', 5, '{01a2c2aa-a4d5-7266-8ad4-a2e643dd19d9,01a2c2aa-a4d5-7266-8ad4-a2e768ba8370}', '{00000000-0000-0000-0000-000000000001,00000000-0000-0000-0000-000000000002}', '{"2026-12-29 16:38:12.949147+00","2026-12-29 16:38:12.949147+00"}', '2026-12-29 16:38:12.926821+00', '2026-12-29 16:38:12.963492+00', false);
INSERT INTO user_activity.adjusted_counters VALUES (1, '00000000-0000-0000-0000-000000000001', 1, 0, '2026-12-29 16:38:12.998919+00', 0, 0, NULL);
INSERT INTO user_activity.adjusted_counters VALUES (2, '00000000-0000-0000-0000-000000000001', 1, 0, '2026-12-29 16:38:12.998919+00', 1, 12000000, '2026-03-02 09:00:00+00');
INSERT INTO user_activity.adjusted_counters VALUES (3, '00000000-0000-0000-0000-000000000001', 1, 12000000, '2026-03-02 09:00:00+00', 4, 16500000, '2026-03-02 09:00:00+00');
INSERT INTO user_activity.adjusted_counters VALUES (4, '00000000-0000-0000-0000-000000000002', 4, 90047123456, '2026-03-01 09:00:10+00', 0, 0, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('00000000-0000-0000-0000-0000000000c1', 1, NULL, NULL, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('00000000-0000-0000-0000-0000000000c1', 2, '00000000-0000-0000-0000-000000000001', 12000000, '2026-03-02 09:00:00+00');
INSERT INTO user_activity.adjusted_views VALUES ('37f6f070-2f48-45a6-9769-7eb118eaeec9', 4, NULL, NULL, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('43a39a79-2b50-43e2-a73b-8131e2fb8fbd', 4, NULL, NULL, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('56237618-29c1-487a-b83f-c9507d3f9b9b', 4, NULL, NULL, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('6ce15a04-21dd-4879-8a6d-cddd63650f46', 4, NULL, NULL, NULL);
INSERT INTO user_activity.opening_totals VALUES ('00000000-0000-0000-0000-000000000001', 3, 3, 4500000, '2025-12-31 18:00:00+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('00000000-0000-0000-0000-0000000000c1', '00000000-0000-0000-0000-000000000001', 0, '2026-12-29 16:38:12.998919+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('37f6f070-2f48-45a6-9769-7eb118eaeec9', '00000000-0000-0000-0000-000000000002', 40123456, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('43a39a79-2b50-43e2-a73b-8131e2fb8fbd', '00000000-0000-0000-0000-000000000002', 0, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('6ce15a04-21dd-4879-8a6d-cddd63650f46', '00000000-0000-0000-0000-000000000002', 7000000, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('56237618-29c1-487a-b83f-c9507d3f9b9b', '00000000-0000-0000-0000-000000000002', 90000000000, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('01a2c2aa-bc2d-72b7-a6c4-618d64fa72dd', '00000000-0000-0000-0000-000000000001', 0, '2026-12-29 16:38:18.925473+00');
INSERT INTO user_activity.property_object_view_stats VALUES ('00000000-0000-0000-0000-000000000001', 5, '00:00:16.5', '2026-12-29 16:38:18.925473+00', '2026-12-29 16:38:19.298622+00');
INSERT INTO user_activity.property_object_view_stats VALUES ('00000000-0000-0000-0000-000000000002', 4, '25:00:47.123456', '2026-03-01 09:00:10+00', '2026-12-29 16:38:29.775817+00');
INSERT INTO user_activity.property_object_views VALUES ('00000000-0000-0000-0000-0000000000c1', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000d1', '2026-12-29 16:38:12.987086+00', '2026-12-29 16:38:12.998919+00', 11833, '2026-12-29 16:38:12.998919+00');
INSERT INTO user_activity.property_object_views VALUES ('00000000-0000-0000-0000-0000000000c2', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000d1', '2026-12-29 16:38:29.874562+00', '2026-12-29 16:38:29.886105+00', 11543, '2026-12-29 16:38:29.886105+00');
INSERT INTO user_activity.property_object_views VALUES ('00000000-0000-0000-0000-0000000000c3', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000d1', '2026-12-29 16:38:29.889678+00', '2026-12-29 16:38:29.894378+00', 4700, NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2c2aa-a4c9-76fd-ac14-3d57561f762b', '2026-12-29 16:38:12.933265+00', 1, 'CreateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b2', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2c2aa-a4d0-7720-884b-b28f2c9d46c4', '2026-12-29 16:38:12.943045+00', 1, 'CreateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b3', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2c2aa-a4c1-770e-94b1-2fc503b1584f', '2026-12-29 16:38:12.926821+00', 1, 'CreateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2c2aa-a4d8-7083-9247-2bac9aa0bf71', '2026-12-29 16:38:12.949147+00', 2, 'UpdateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2c2aa-a4d8-7083-9247-2bad8933cc92', '2026-12-29 16:38:12.949147+00', 3, 'AddToSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', NULL, '00000000-0000-0000-0000-000000000001');
INSERT INTO user_activity.user_actions VALUES ('01a2c2aa-a4d8-7083-9247-2baeb1deef30', '2026-12-29 16:38:12.949147+00', 4, 'AddToSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', NULL, '00000000-0000-0000-0000-000000000002');
INSERT INTO user_activity.user_actions VALUES ('01a2c2aa-a4e5-7612-92b2-50757f733ed2', '2026-12-29 16:38:12.963492+00', 5, 'ShareSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2c2aa-a4f3-74d9-94c0-785838381e7d', '2026-12-29 16:38:12.978953+00', 2, 'DeleteSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b2', NULL, NULL);
INSERT INTO user_activity.user_actions VALUES ('5099e2ff-4890-4408-9a6c-4ad20bb88c31', '2026-03-01 09:00:00.123456+00', 1, 'ShareSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b5', 'Printed', NULL);
INSERT INTO user_activity.view_adjustments VALUES (1, 'void', 'scenario', 'tester', '2026-12-29 16:38:17.841602+00', NULL, 'tester', '2026-12-29 16:38:17.989691+00', 1, 1, -1, 0);
INSERT INTO user_activity.view_adjustments VALUES (2, 'amend', 'scenario', 'tester', '2026-12-29 16:38:18.050834+00', NULL, NULL, NULL, 1, 1, 0, 12000000);
INSERT INTO user_activity.view_adjustments VALUES (3, 'import-totals', 'scenario', 'tester', '2026-12-29 16:38:18.101121+00', NULL, NULL, NULL, 1, 1, 3, 4500000);
INSERT INTO user_activity.view_adjustments VALUES (4, 'void', 'scenario', 'tester', '2026-12-29 16:38:29.698383+00', NULL, 'tester', '2026-12-29 16:38:29.753738+00', 4, 1, -4, -90047123456);
SELECT pg_catalog.setval('engagement.dead_letters_id_seq', 14, true);
SELECT pg_catalog.setval('engagement.outbox_id_seq', 22, true);
SELECT pg_catalog.setval('popularity.queued_views_id_seq', 5, true);
ALTER TABLE ONLY crm.selection_attachments
    ADD CONSTRAINT selection_attachments_pkey PRIMARY KEY (source_message_id);
ALTER TABLE ONLY dev_stats.selection_additions
    ADD CONSTRAINT selection_additions_pkey PRIMARY KEY (source_message_id);
ALTER TABLE ONLY engagement.consumer_offsets
    ADD CONSTRAINT consumer_offsets_pkey PRIMARY KEY (consumer, topic, partition);
ALTER TABLE ONLY engagement.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY engagement.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (person_hash);
ALTER TABLE ONLY engagement.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY engagement.schema_history
    ADD CONSTRAINT schema_history_pkey PRIMARY KEY (version);
ALTER TABLE ONLY engagement.dead_letters
    ADD CONSTRAINT uq_dead_letters_record UNIQUE (consumer, topic, partition, record_offset, record_timestamp);
ALTER TABLE ONLY popularity.days
    ADD CONSTRAINT days_pkey PRIMARY KEY (property_object_id, day);
ALTER TABLE ONLY popularity.queued_views
    ADD CONSTRAINT queued_views_pkey PRIMARY KEY (id);
ALTER TABLE ONLY popularity.rankings
    ADD CONSTRAINT rankings_pkey PRIMARY KEY (computed_at);
ALTER TABLE ONLY popularity.state
    ADD CONSTRAINT state_pkey PRIMARY KEY (is_only_row);
ALTER TABLE ONLY popularity.views
    ADD CONSTRAINT views_pkey PRIMARY KEY (id);
ALTER TABLE ONLY popularity.windows
    ADD CONSTRAINT windows_pkey PRIMARY KEY (property_object_id);
ALTER TABLE ONLY selections.selections
    ADD CONSTRAINT selections_pkey PRIMARY KEY (id);
ALTER TABLE ONLY selections.selections
    ADD CONSTRAINT selections_public_code_key UNIQUE (public_code);
ALTER TABLE ONLY selections.shares
    ADD CONSTRAINT shares_pkey PRIMARY KEY (id);
ALTER TABLE ONLY selections.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (snapshot_id);
ALTER TABLE ONLY user_activity.adjusted_views
    ADD CONSTRAINT adjusted_views_pkey PRIMARY KEY (view_id, adjustment_id);
ALTER TABLE ONLY user_activity.property_object_view_ledger
    ADD CONSTRAINT property_object_view_ledger_pkey PRIMARY KEY (id);
ALTER TABLE ONLY user_activity.property_object_view_stats
    ADD CONSTRAINT property_object_view_stats_pkey PRIMARY KEY (id);
ALTER TABLE ONLY user_activity.property_object_views
    ADD CONSTRAINT property_object_views_pkey PRIMARY KEY (id);
ALTER TABLE ONLY user_activity.user_actions
    ADD CONSTRAINT user_actions_pkey PRIMARY KEY (source_message_id);
ALTER TABLE ONLY user_activity.view_adjustments
    ADD CONSTRAINT view_adjustments_pkey PRIMARY KEY (id);
CREATE INDEX ix_selection_attachments_feed ON crm.selection_attachments USING btree (agent_id, investor_id, occurred_at, version, source_message_id);
CREATE INDEX ix_selection_attachments_investor ON crm.selection_attachments USING btree (investor_id);
CREATE INDEX ix_selection_additions_object ON dev_stats.selection_additions USING btree (property_object_id, selection_item_id);
CREATE INDEX ix_dead_letters_open ON engagement.dead_letters USING btree (id) INCLUDE (consumer, code) WHERE (state = 'open'::text);
CREATE INDEX ix_outbox_due ON engagement.outbox USING btree (retry_at) WHERE (refusal IS NOT NULL);
CREATE INDEX ix_outbox_holding ON engagement.outbox USING btree (topic, key) WHERE ((refusal IS NOT NULL) AND (handling = 'ordered'::text));
CREATE INDEX ix_outbox_queue ON engagement.outbox USING btree (hashtextextended((topic || encode(SUBSTRING(COALESCE(key, '\x'::bytea) FROM 1 FOR 256), 'base64'::text)),
CASE
    WHEN ((refusal IS NULL) OR (handling = 'ordered'::text)) THEN (0)::bigint
    ELSE id
END), id);
CREATE INDEX ix_popularity_views_expiry ON popularity.views USING btree (latest_day) WHERE (viewer_id IS NOT NULL);
CREATE INDEX ix_popularity_views_viewer ON popularity.views USING btree (viewer_id, property_object_id) WHERE (viewer_id IS NOT NULL);
CREATE INDEX ix_popularity_windows_unranked ON popularity.windows USING btree (property_object_id) WHERE (NOT is_ranked);
CREATE UNIQUE INDEX ix_ranking_entries_latest ON popularity.ranking_entries USING btree (property_object_id, window_days) WHERE (valid_until IS NULL);
CREATE INDEX ix_ranking_entries_order ON popularity.ranking_entries USING btree (window_days, ((- viewers)), ((- views)), property_object_id);
CREATE INDEX ix_ranking_entries_replaced ON popularity.ranking_entries USING btree (valid_until) WHERE (valid_until IS NOT NULL);
CREATE INDEX ix_selections_deleted_owner ON selections.selections USING btree (owner_id) WHERE deleted;
CREATE INDEX ix_selections_owner ON selections.selections USING btree (owner_id, created_at, id) WHERE (NOT deleted);
CREATE INDEX ix_shares_investor ON selections.shares USING btree (investor_id);
CREATE INDEX ix_shares_selection ON selections.shares USING btree (selection_id);
CREATE INDEX ix_snapshots_owner ON selections.snapshots USING btree (owner_id);
CREATE INDEX ix_snapshots_taker ON selections.snapshots USING btree ("right"(lower(translate(taken_by, '{}()-'::text, ''::text)), 32));
CREATE INDEX ix_adjusted_counters_adjustment ON user_activity.adjusted_counters USING brin (adjustment_id);
CREATE INDEX ix_property_object_view_stats_last_viewed ON user_activity.property_object_view_stats USING btree (last_viewed_at DESC);
CREATE INDEX ix_property_object_views_closed ON user_activity.property_object_views USING btree (last_activity_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX ix_property_object_views_open ON user_activity.property_object_views USING btree (last_activity_at) WHERE (closed_at IS NULL);
CREATE INDEX ix_property_object_views_open_by_object ON user_activity.property_object_views USING btree (property_object_id) WHERE (closed_at IS NULL);
CREATE INDEX ix_property_object_views_open_by_user ON user_activity.property_object_views USING btree (user_id) WHERE ((closed_at IS NULL) AND (user_id IS NOT NULL));
CREATE INDEX ix_property_object_views_user ON user_activity.property_object_views USING btree (user_id, property_object_id) INCLUDE (engaged_microseconds, last_activity_at) WHERE ((closed_at IS NOT NULL) AND (user_id IS NOT NULL));
CREATE INDEX ix_user_actions_deletions ON user_activity.user_actions USING btree (selection_id) WHERE (type = 'DeleteSelection'::text);
CREATE INDEX ix_user_actions_feed ON user_activity.user_actions USING btree (user_id, occurred_at, version, source_message_id);
CREATE INDEX ix_user_actions_names ON user_activity.user_actions USING btree (selection_id, occurred_at, version, source_message_id) WHERE (selection_name IS NOT NULL);
ALTER TABLE ONLY selections.shares
    ADD CONSTRAINT shares_selection_id_fkey FOREIGN KEY (selection_id) REFERENCES selections.selections(id);
