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
CREATE TABLE dev_stats.placements (
    property_object_id uuid NOT NULL,
    project_id uuid NOT NULL,
    building_id uuid NOT NULL,
    layout_id uuid NOT NULL,
    imported_at timestamp with time zone NOT NULL,
    is_shipped boolean DEFAULT false NOT NULL
);
CREATE TABLE dev_stats.queued_views (
    id bigint NOT NULL,
    view_ids uuid[] NOT NULL,
    queued_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE dev_stats.queued_views ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME dev_stats.queued_views_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE dev_stats.selection_additions (
    source_message_id uuid NOT NULL,
    selection_item_id uuid NOT NULL,
    property_object_id uuid NOT NULL
);
CREATE TABLE dev_stats.staged_items (
    id bigint NOT NULL,
    queued_at timestamp with time zone DEFAULT now() NOT NULL,
    size integer NOT NULL,
    item_ids uuid[] NOT NULL,
    property_object_ids uuid[] NOT NULL,
    added_times timestamp with time zone[] NOT NULL
);
ALTER TABLE dev_stats.staged_items ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME dev_stats.staged_items_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE dev_stats.staged_views (
    id bigint NOT NULL,
    queued_at timestamp with time zone DEFAULT now() NOT NULL,
    size integer NOT NULL,
    view_ids uuid[] NOT NULL,
    property_object_ids uuid[] NOT NULL,
    last_activity_times timestamp with time zone[] NOT NULL,
    duration_microseconds bigint[] NOT NULL,
    viewer_ids uuid[] NOT NULL,
    session_ids uuid[] NOT NULL,
    precedences bigint[] NOT NULL,
    known_erasure_times timestamp with time zone[] NOT NULL
);
ALTER TABLE ONLY dev_stats.staged_views ALTER COLUMN view_ids SET STORAGE EXTERNAL;
ALTER TABLE ONLY dev_stats.staged_views ALTER COLUMN property_object_ids SET STORAGE EXTERNAL;
ALTER TABLE ONLY dev_stats.staged_views ALTER COLUMN last_activity_times SET STORAGE EXTERNAL;
ALTER TABLE ONLY dev_stats.staged_views ALTER COLUMN duration_microseconds SET STORAGE EXTERNAL;
ALTER TABLE ONLY dev_stats.staged_views ALTER COLUMN viewer_ids SET STORAGE EXTERNAL;
ALTER TABLE ONLY dev_stats.staged_views ALTER COLUMN session_ids SET STORAGE EXTERNAL;
ALTER TABLE ONLY dev_stats.staged_views ALTER COLUMN precedences SET STORAGE EXTERNAL;
ALTER TABLE dev_stats.staged_views ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME dev_stats.staged_views_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE dev_stats.state (
    is_only_row boolean DEFAULT true NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    must_start_over boolean DEFAULT true NOT NULL,
    next_turn_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    sync_requested_at timestamp with time zone,
    synced_until uuid,
    CONSTRAINT state_is_only_row_check CHECK (is_only_row)
);
CREATE TABLE engagement.consumer_offsets (
    consumer text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    next_offset bigint NOT NULL,
    last_record_offset bigint,
    last_record_hash bigint,
    attended_at timestamp with time zone,
    log_has_changed boolean DEFAULT false NOT NULL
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
    letters_checked_until bigint DEFAULT 0 NOT NULL,
    topic_ends jsonb DEFAULT '{}'::jsonb,
    copied_erased_at timestamp with time zone,
    restored_at timestamp with time zone,
    shipped_erased_at timestamp with time zone,
    shipped_at timestamp with time zone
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
CREATE TABLE engagement.settings (
    name text NOT NULL,
    value text NOT NULL,
    chosen_at timestamp with time zone NOT NULL
);
CREATE TABLE engagement.worker_activity (
    worker text NOT NULL,
    attended_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE popularity.days (
    property_object_id uuid NOT NULL,
    day date NOT NULL,
    views bigint NOT NULL,
    viewers bigint NOT NULL,
    duration_microseconds bigint NOT NULL
)
WITH (fillfactor='85');
CREATE TABLE popularity.queued_sessions (
    id bigint NOT NULL,
    session_ids uuid[] NOT NULL,
    queued_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE popularity.queued_sessions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME popularity.queued_sessions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE popularity.queued_views (
    id bigint NOT NULL,
    view_ids uuid[] NOT NULL,
    queued_at timestamp with time zone DEFAULT now() NOT NULL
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
CREATE TABLE popularity.sign_ins (
    session_id uuid NOT NULL,
    user_id uuid NOT NULL,
    first_view_at timestamp with time zone NOT NULL,
    latest_day date NOT NULL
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
    viewer_id uuid,
    session_id uuid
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
    shared_at timestamp with time zone NOT NULL,
    code_seed uuid DEFAULT gen_random_uuid(),
    public_code text,
    link_withdrawn_at timestamp with time zone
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
CREATE TABLE user_activity.counter_proof (
    is_only_row boolean DEFAULT true NOT NULL,
    expected_since timestamp with time zone DEFAULT now() NOT NULL,
    proved_at timestamp with time zone,
    drifted_at timestamp with time zone,
    lost_at timestamp with time zone,
    views double precision DEFAULT 0 NOT NULL,
    ledger_bytes double precision DEFAULT 0 NOT NULL,
    auditor uuid,
    turn_ends_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    CONSTRAINT counter_proof_is_only_row_check CHECK (is_only_row)
);
CREATE TABLE user_activity.link_uses (
    id uuid NOT NULL,
    type text NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    selection_id uuid NOT NULL,
    owner_id uuid NOT NULL,
    recipient_id uuid,
    user_id uuid,
    session_id uuid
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
    is_copied boolean DEFAULT false NOT NULL,
    is_undo_copied boolean DEFAULT false NOT NULL,
    awaits_recount boolean DEFAULT false NOT NULL,
    CONSTRAINT view_adjustments_kind_check CHECK ((kind = ANY (ARRAY['void'::text, 'amend'::text, 'import-totals'::text])))
);
CREATE VIEW user_activity.live_adjusted_views AS
 SELECT adjusted.view_id,
    adjusted.adjustment_id,
    adjusted.property_object_id,
    adjusted.duration_microseconds,
    adjusted.last_activity_at,
    view_adjustments.made_at
   FROM (user_activity.adjusted_views adjusted
     JOIN user_activity.view_adjustments ON (((view_adjustments.id = adjusted.adjustment_id) AND (view_adjustments.undone_at IS NULL))));
CREATE TABLE user_activity.opening_totals (
    property_object_id uuid NOT NULL,
    adjustment_id bigint NOT NULL,
    views_count bigint NOT NULL,
    duration_microseconds bigint NOT NULL,
    last_viewed_at timestamp with time zone
);
CREATE VIEW user_activity.live_opening_totals AS
 SELECT totals.property_object_id,
    totals.adjustment_id,
    totals.views_count,
    totals.duration_microseconds,
    totals.last_viewed_at,
    view_adjustments.made_at
   FROM (user_activity.opening_totals totals
     JOIN user_activity.view_adjustments ON (((view_adjustments.id = totals.adjustment_id) AND (view_adjustments.undone_at IS NULL))));
CREATE TABLE user_activity.lost_adjustments (
    made_at timestamp with time zone NOT NULL,
    part integer NOT NULL,
    body jsonb NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE user_activity.pending_corrections (
    id uuid NOT NULL,
    old_views bigint NOT NULL,
    old_micros bigint NOT NULL,
    old_last_view timestamp with time zone,
    new_views bigint NOT NULL,
    new_micros bigint NOT NULL,
    new_last_view timestamp with time zone,
    recompute_last_view boolean DEFAULT false NOT NULL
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
    session_closed_at timestamp with time zone,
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
INSERT INTO crm.selection_attachments VALUES ('01a2cd1a-efa9-74fe-a3d0-e17a1c7fa791', '2026-12-31 17:17:04.292313+00', 5, '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000a4', '00000000-0000-0000-0000-0000000000b1', 'У реки');
INSERT INTO crm.selection_attachments VALUES ('01a2cd1a-f027-733f-834d-5c5a0728bdca', '2026-12-31 17:17:04.416369+00', 6, '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000a2', '00000000-0000-0000-0000-0000000000b1', 'У реки');
INSERT INTO dev_stats.placements VALUES ('00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-000000000001', '2026-12-31 17:17:22.46223+00', true);
INSERT INTO dev_stats.placements VALUES ('00000000-0000-0000-0000-000000000002', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-000000000001', '2026-12-31 17:17:29.116195+00', false);
INSERT INTO dev_stats.queued_views OVERRIDING SYSTEM VALUE VALUES (1, '{16352f76-de54-440e-ad40-e6f2eff96e43,3b44502d-a078-473b-b3f2-717cf47b5d68,c76e681b-4104-4977-88ef-5e9df9fee325,ce025e78-3156-4794-b85d-b3f79420f6c9}', '2026-12-31 17:17:27.67143+00');
INSERT INTO dev_stats.queued_views OVERRIDING SYSTEM VALUE VALUES (2, '{16352f76-de54-440e-ad40-e6f2eff96e43,3b44502d-a078-473b-b3f2-717cf47b5d68,c76e681b-4104-4977-88ef-5e9df9fee325,ce025e78-3156-4794-b85d-b3f79420f6c9}', '2026-12-31 17:17:27.800392+00');
INSERT INTO dev_stats.selection_additions VALUES ('01a2cd1a-ef98-778a-b482-5bab722712c1', '01a2cd1a-ef96-734b-aa76-54970e6b4220', '00000000-0000-0000-0000-000000000001');
INSERT INTO dev_stats.selection_additions VALUES ('01a2cd1a-ef98-778a-b482-5bac5967e73a', '01a2cd1a-ef96-734b-aa76-5498173d2f69', '00000000-0000-0000-0000-000000000002');
INSERT INTO dev_stats.staged_items OVERRIDING SYSTEM VALUE VALUES (3, '2026-12-31 17:17:30.241633+00', 1, '{f9ec56b0-f0b0-4e62-9649-9073ad562e4d}', '{00000000-0000-0000-0000-0000000000b6}', '{"2026-12-31 17:17:28.460139+00"}');
INSERT INTO dev_stats.staged_views OVERRIDING SYSTEM VALUE VALUES (4, '2026-12-31 17:17:30.465746+00', 1, '{3d67f417-c5f9-49a7-bd4c-00556410bd20}', '{00000000-0000-0000-0000-000000000001}', '{"2026-12-31 17:17:27.85634+00"}', '{10000000}', '{00000000-0000-0000-0000-0000000000a5}', '{NULL}', '{9223372036854775798}', '{NULL}');
INSERT INTO dev_stats.state VALUES (true, '2026-12-31 17:17:22.747697+00', false, '2026-12-31 17:17:31.585304+00', NULL, NULL);
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 9, 3, 9139616914226846614, '2026-12-31 17:17:19.81816+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 3, 4, 3, -2251506207342098758, '2026-12-31 17:17:19.919143+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 2, 0, NULL, NULL, '2026-12-31 17:17:29.594376+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 3, 2, 1, -1444606049704007148, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 0, 1, 0, -1615954454667391558, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 3, 2, 1, 2613940108290249731, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 3, 1, 0, 1988469928833797908, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 0, 1, 0, -1615954454667391558, '2026-12-31 17:17:19.889365+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 1, 0, NULL, NULL, '2026-12-31 17:17:20.271224+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 4, 0, NULL, NULL, '2026-12-31 17:17:30.323288+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 3, 2, 1, 2613940108290249731, '2026-12-31 17:17:19.756878+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 5, 0, NULL, NULL, '2026-12-31 17:17:30.323288+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 1, 0, NULL, NULL, '2026-12-31 17:17:19.756878+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 5, 0, NULL, NULL, '2026-12-31 17:17:19.756878+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('decisions', '<prefix>pin.engagement.decision-copied.v1', 1, 6, 5, -8481072479475137816, '2026-12-31 17:17:20.569248+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 10, 9, 4717856897623197149, '2026-12-31 17:17:29.594376+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 1, 0, NULL, NULL, '2026-12-31 17:17:29.594376+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 0, 0, NULL, NULL, '2026-12-31 17:17:20.179295+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 2, 0, NULL, NULL, '2026-12-31 17:17:20.179295+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 4, 0, NULL, NULL, '2026-12-31 17:17:20.179295+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('decisions', '<prefix>pin.engagement.decision-copied.v1', 2, 0, NULL, NULL, '2026-12-31 17:17:20.569248+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('decisions', '<prefix>pin.engagement.decision-copied.v1', 3, 0, NULL, NULL, '2026-12-31 17:17:20.569248+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 1, 2, 1, -5658678031526287502, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 3, 1, 0, -2785063520673607837, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 1, 1, 0, -6975228461716044025, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('decisions', '<prefix>pin.engagement.decision-copied.v1', 0, 0, NULL, NULL, '2026-12-31 17:17:20.569248+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 1, 0, NULL, NULL, '2026-12-31 17:17:19.919143+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 4, 0, NULL, NULL, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 5, 0, NULL, NULL, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 1, 0, NULL, NULL, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 2, 0, NULL, NULL, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 4, 0, NULL, NULL, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 5, 0, NULL, NULL, '2026-12-31 17:17:19.919143+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 3, 2, 1, -1444606049704007148, '2026-12-31 17:17:20.271224+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 3, 4, 3, -2251506207342098758, '2026-12-31 17:17:30.323288+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 2, 0, NULL, NULL, '2026-12-31 17:17:19.81816+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 4, 0, NULL, NULL, '2026-12-31 17:17:19.81816+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 2, 0, NULL, NULL, '2026-12-31 17:17:19.889365+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 4, 0, NULL, NULL, '2026-12-31 17:17:19.889365+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 0, 0, NULL, NULL, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 2, 0, NULL, NULL, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 4, 0, NULL, NULL, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 5, 0, NULL, NULL, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 0, 0, NULL, NULL, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 2, 0, NULL, NULL, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 3, 0, NULL, NULL, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 4, 0, NULL, NULL, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 5, 0, NULL, NULL, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 0, 0, NULL, NULL, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 1, 0, NULL, NULL, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 2, 0, NULL, NULL, '2026-12-31 17:17:19.988899+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 5, 0, NULL, NULL, '2026-12-31 17:17:20.271224+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('decisions', '<prefix>pin.engagement.decision-copied.v1', 4, 0, NULL, NULL, '2026-12-31 17:17:20.569248+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('decisions', '<prefix>pin.engagement.decision-copied.v1', 5, 0, NULL, NULL, '2026-12-31 17:17:20.569248+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 5, 0, NULL, NULL, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 0, 0, NULL, NULL, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 1, 0, NULL, NULL, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 2, 0, NULL, NULL, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 4, 0, NULL, NULL, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 5, 0, NULL, NULL, '2026-12-31 17:17:19.296212+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats-items', '<prefix>pin.selections.selection-item-added.v1', 0, 1, 0, -8337110006661842181, '2026-12-31 17:17:30.241633+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats-items', '<prefix>pin.selections.selection-item-added.v1', 1, 0, NULL, NULL, '2026-12-31 17:17:30.241633+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats-items', '<prefix>pin.selections.selection-item-added.v1', 2, 0, NULL, NULL, '2026-12-31 17:17:30.241633+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats-items', '<prefix>pin.selections.selection-item-added.v1', 3, 2, 1, -1444606049704007148, '2026-12-31 17:17:30.241633+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats-items', '<prefix>pin.selections.selection-item-added.v1', 4, 0, NULL, NULL, '2026-12-31 17:17:30.241633+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats-items', '<prefix>pin.selections.selection-item-added.v1', 5, 0, NULL, NULL, '2026-12-31 17:17:30.241633+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats', '<prefix>pin.user-activity.property-object-view-ended.v1', 3, 4, 3, -2251506207342098758, '2026-12-31 17:17:30.739293+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats', '<prefix>pin.user-activity.property-object-view-ended.v1', 4, 0, NULL, NULL, '2026-12-31 17:17:30.739293+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats', '<prefix>pin.user-activity.property-object-view-ended.v1', 5, 0, NULL, NULL, '2026-12-31 17:17:30.739293+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 10, 9, 4717856897623197149, '2026-12-31 17:17:30.465746+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats', '<prefix>pin.user-activity.property-object-view-ended.v1', 1, 0, NULL, NULL, '2026-12-31 17:17:30.465746+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats', '<prefix>pin.user-activity.property-object-view-ended.v1', 2, 0, NULL, NULL, '2026-12-31 17:17:30.465746+00', false);
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (3, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 5, 1798737425001, 'VIEW_DURATION_TOO_LONG', 'DurationSeconds is 90002, over the limit of 86400', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a39303030322c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2237323031356639392d366261352d346132342d386234362d383466316463353762383639222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2262356262303633392d653236352d343231322d396434622d323165326635376662663034227d', '{}', '{}', 'open', '2026-12-31 17:17:06.072402+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (4, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 6, 1798737425001, 'VIEW_NEGATIVE_DURATION', 'DurationSeconds is -1, below zero', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a2d312c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2239666139643564372d356234622d343063652d623031652d613365323662366236366639222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2233613939396630392d653930622d346466312d396636352d623433363739653265643365227d', '{}', '{}', 'open', '2026-12-31 17:17:06.072402+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (5, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 7, 1798737425001, 'VIEW_TIME_OUT_OF_RANGE', 'LastActivityAt is 1999-01-01 0:00:00.0 +00:00:00, before 2000 or over an hour ahead of our clock', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a312c224c61737441637469766974794174223a22313939392d30312d30315430303a30303a30305a222c224d6573736167654964223a2235636430326538642d373738332d343036612d623939372d313431343761323437353732222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2234646537383361382d346630632d346435332d393633302d336234626264653933396162227d', '{}', '{}', 'open', '2026-12-31 17:17:06.072402+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (6, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 8, 1798737426113, 'MALFORMED_EVENT', 'the value is not JSON: expected ident at line 1 column 2', '\x6b6579', '\x6e6f74204a534f4e', '{"\\x6e6f7465"}', '{"\\x686561646572"}', 'open', '2026-12-31 17:17:06.630993+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (7, 'crm', '<prefix>pin.selections.selection-shared.v1', 0, 0, 1798737426783, 'CRM_SELECTION_UNKNOWN_ACTION', 'Action is "Printed", and the CRM knows only "Sent"', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306235', '\x7b22416374696f6e223a225072696e746564222c22436f6e747261637456657273696f6e223a312c22496e766573746f724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306235222c224d6573736167654964223a2262636335663238342d376462352d343638642d396461642d303465373537353035633636222c224e616d65223a225072696e746564222c224f636375727265644174223a22323032362d30332d30315431323a30303a30302e313233343536372b30333a3030222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306235222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306235222c2253656c656374696f6e4974656d4964223a2230366134363030382d303133372d343562312d393237362d353636363663663536303439222c2256657273696f6e223a317d', '{"\\x6e6f7465"}', '{"\\x686561646572"}', 'open', '2026-12-31 17:17:07.305924+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (1, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 3, 1798737425001, 'VIEW_DURATION_TOO_LONG', 'DurationSeconds is 90000, over the limit of 86400', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a39303030302c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2232663065343563362d633038642d346434342d396332352d643035613562396137623930222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2263653032356537382d333135362d343739342d623835642d623366373934323066366339227d', '{}', '{}', 'retried', '2026-12-31 17:17:06.072402+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (2, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 4, 1798737425001, 'VIEW_DURATION_TOO_LONG', 'DurationSeconds is 90001, over the limit of 86400', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a39303030312c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2233633361386535302d366663352d343031352d383234352d393538303265363231613438222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2261343833366264322d313035322d346666612d386433392d656364613535323434346135227d', '{}', '{}', 'discarded', '2026-12-31 17:17:06.072402+00');
INSERT INTO engagement.erasures VALUES ('23ede074-c491-8095-6c67-e86aef921969', '2026-12-31 17:17:12.388461+00', 0, '{"<prefix>pin.selections.selection-shared.v1": [1, 0, 0, 2, 0, 0], "<prefix>pin.selections.selection-created.v1": [0, 2, 0, 1, 0, 0], "<prefix>pin.selections.selection-deleted.v1": [0, 1, 0, 0, 0, 0], "<prefix>pin.selections.selection-updated.v1": [0, 0, 0, 1, 0, 0], "<prefix>pin.selections.selection-item-added.v1": [0, 0, 0, 2, 0, 0], "<prefix>pin.user-activity.property-object-view-ended.v1": [9, 0, 0, 4, 0, 0]}', '2026-12-31 17:17:12.388461+00', NULL, '2026-12-31 17:17:12.388461+00', '2026-12-31 17:17:23.243143+00');
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (13, '<prefix>pin.selections.selection-updated.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306233', '\x7b224d6573736167654964223a2230316132636431612d663230612d373765612d396339342d353836623934643962376331222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d33315431373a31373a30342e38393235385a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306233222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a332c224e616d65223a22426568696e64207468652072656675736564206576656e74222c224368616e6765223a2244657461696c73222c224974656d73436f756e74223a307d', '[["message-id","01a2cd1a-f20a-77ea-9c94-586b94d9b7c1"],["message-type","SelectionUpdatedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-31 17:17:04.878413+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (12, '<prefix>pin.selections.selection-updated.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306233', '\x7b224d6573736167654964223a2230316132636431612d663164322d373462342d393239652d383462303538356235313663222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d33315431373a31373a30342e3834353736355a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306233222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a322c224e616d65223a22f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0222c224368616e6765223a2244657461696c73222c224974656d73436f756e74223a307d', '[["message-id","01a2cd1a-f1d2-74b4-929e-84b0585b516c"],["message-type","SelectionUpdatedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-31 17:17:04.843246+00', 6, 'MessageSizeTooLarge (Broker: Message size too large)', '2026-12-31 17:17:21.053141+00');
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (29, '<prefix>pin.engagement.decision-copied.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030303030', '\x7b224d6573736167654964223a2230316132636431622d346232322d373537632d623330382d313138393132643961346639222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d33315431373a31373a32372e3731343030325a222c2245726173757265223a6e756c6c2c2241646a7573746d656e74223a7b224d6164654174223a22323032362d31322d33315431373a31373a32372e36373134335a222c2250617274223a312c22426f6479223a7b224b696e6422203a2022766f6964222c2022526561736f6e22203a20227363656e6172696f222c20224d616465427922203a2022746573746572222c202253656c656374656422203a20342c2022436f756e746572734368616e67656422203a20312c202256696577734368616e676522203a202d342c20224d6963726f7365636f6e64734368616e676522203a202d39303034373132333435362c20224974656d7322203a205b5b2231363335326637362d646535342d343430652d616434302d653666326566663936653433222c206e756c6c2c206e756c6c2c206e756c6c5d2c205b2233623434353032642d613037382d343733622d623366322d373137636634376235643638222c206e756c6c2c206e756c6c2c206e756c6c5d2c205b2263373665363831622d343130342d343937372d383865662d356539646639666565333235222c206e756c6c2c206e756c6c2c206e756c6c5d2c205b2263653032356537382d333135362d343739342d623835642d623366373934323066366339222c206e756c6c2c206e756c6c2c206e756c6c5d5d7d7d7d', '[["message-id","01a2cd1b-4b22-757c-b308-118912d9a4f9"],["message-type","DecisionCopiedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-31 17:17:27.67143+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (30, '<prefix>pin.engagement.decision-copied.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030303030', '\x7b224d6573736167654964223a2230316132636431622d346239622d373463332d616230382d353364343533623938613966222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d33315431373a31373a32372e3833353331365a222c2245726173757265223a6e756c6c2c2241646a7573746d656e74223a7b224d6164654174223a22323032362d31322d33315431373a31373a32372e36373134335a222c2250617274223a302c22426f6479223a7b22526561736f6e22203a206e756c6c2c2022556e646f6e65427922203a2022746573746572222c2022556e646f6e65417422203a2022323032362d31322d33315431373a31373a32372e3830303339322b30303a3030227d7d7d', '[["message-id","01a2cd1b-4b9b-74c3-ab08-53d453b98a9f"],["message-type","DecisionCopiedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-31 17:17:27.800392+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (31, '<prefix>pin.selections.selection-updated.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306231', '\x7b224d6573736167654964223a2230316132636431622d353937382d373466372d623036342d373739376634303364613530222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d33315431373a31373a33312e33383138335a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306231222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a372c224e616d65223a22d0a320d180d0b5d0bad0b8222c224368616e6765223a224974656d73222c224974656d73436f756e74223a337d', '[["message-id","01a2cd1b-5978-74f7-b064-7797f403da50"],["message-type","SelectionUpdatedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-31 17:17:31.377606+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (32, '<prefix>pin.selections.selection-item-added.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306231', '\x7b224d6573736167654964223a2230316132636431622d353937382d373466372d623036342d373739386335313861656130222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d33315431373a31373a33312e33383138335a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306231222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a382c2253656c656374696f6e4974656d4964223a2230316132636431622d353937352d373463332d613537332d306665616161643032343666222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303033227d', '[["message-id","01a2cd1b-5978-74f7-b064-7798c518aea0"],["message-type","SelectionItemAddedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2026-12-31 17:17:31.377606+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (33, '<prefix>pin.user-activity.property-object-view-ended.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030303031', '\x7b224d6573736167654964223a2230316132636431622d353961312d373437362d393436642d656136643263626636663337222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032362d31322d33315431373a31373a33312e3432353835325a222c2250726f70657274794f626a656374566965774964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306332222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303031222c22557365724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2253657373696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306431222c22537461727465644174223a22323032362d31322d33315431373a31373a33312e3339313439385a222c224c61737441637469766974794174223a22323032362d31322d33315431373a31373a33312e3432353835325a222c224475726174696f6e5365636f6e6473223a307d', '[["message-id","01a2cd1b-59a1-7476-946d-ea6d2cbf6f37"],["message-type","PropertyObjectViewEndedKafkaEvent"],["content-type","application/json"]]', 'unordered', '2026-12-31 17:17:31.423722+00', 0, NULL, NULL);
INSERT INTO engagement.schema_history VALUES (1, 'consuming', '2026-12-31T17:17:03.777073615Z', '4867981269575256188');
INSERT INTO engagement.schema_history VALUES (2, 'view_counters', '2026-12-31T17:17:03.777125452Z', '2721496096789239428');
INSERT INTO engagement.schema_history VALUES (3, 'outbox', '2026-12-31T17:17:03.777130913Z', '15521992539748417433');
INSERT INTO engagement.schema_history VALUES (4, 'selections', '2026-12-31T17:17:03.777136483Z', '9870487259588850703');
INSERT INTO engagement.schema_history VALUES (5, 'raw_views', '2026-12-31T17:17:03.777145871Z', '16117141850573309759');
INSERT INTO engagement.schema_history VALUES (6, 'feeds', '2026-12-31T17:17:03.77715106Z', '7099428249721112450');
INSERT INTO engagement.schema_history VALUES (7, 'fingerprints', '2026-12-31T17:17:03.777160478Z', '12022653146052703400');
INSERT INTO engagement.schema_history VALUES (8, 'adjustments', '2026-12-31T17:17:03.777164826Z', '11042038057599148087');
INSERT INTO engagement.schema_history VALUES (9, 'popularity', '2026-12-31T17:17:03.777173172Z', '11498614848877018787');
INSERT INTO engagement.schema_history VALUES (10, 'erasures', '2026-12-31T17:17:03.777181848Z', '11044827062932268297');
INSERT INTO engagement.schema_history VALUES (11, 'consumer_activity', '2026-12-31T17:17:03.777186056Z', '3641768084119903620');
INSERT INTO engagement.schema_history VALUES (12, 'settings', '2026-12-31T17:17:03.777190585Z', '17601035580639666629');
INSERT INTO engagement.schema_history VALUES (13, 'decisions', '2026-12-31T17:17:03.77719881Z', '11114980187539055255');
INSERT INTO engagement.schema_history VALUES (14, 'popularity_zone', '2026-12-31T17:17:03.777203248Z', '5835904150901119377');
INSERT INTO engagement.schema_history VALUES (15, 'sessions', '2026-12-31T17:17:03.777211614Z', '3056788498545779201');
INSERT INTO engagement.schema_history VALUES (16, 'self_audit', '2026-12-31T17:17:03.777216032Z', '2981581799635903819');
INSERT INTO engagement.schema_history VALUES (17, 'links', '2026-12-31T17:17:03.777224478Z', '14196834948614288427');
INSERT INTO engagement.schema_history VALUES (18, 'dev_stats', '2026-12-31T17:17:03.777233475Z', '3250319031351698726');
INSERT INTO engagement.schema_history VALUES (19, 'pending_corrections', '2026-12-31T17:17:03.77724122Z', '16559510357009607885');
INSERT INTO engagement.settings VALUES ('highest_view_max_duration_seconds', '100000', '2026-12-31 17:17:10.917994+00');
INSERT INTO engagement.settings VALUES ('view_idle_seconds', '3600', '2026-12-31 17:17:31.321753+00');
INSERT INTO engagement.worker_activity VALUES ('ranking', '2026-12-31 17:17:19.263107+00');
INSERT INTO engagement.worker_activity VALUES ('relay', '2026-12-31 17:17:20.654985+00');
INSERT INTO popularity.days VALUES ('00000000-0000-0000-0000-000000000002', '2026-03-01', 4, 4, 90047123456);
INSERT INTO popularity.days VALUES ('00000000-0000-0000-0000-000000000001', '2026-03-02', 1, 1, 12000000);
INSERT INTO popularity.days VALUES ('00000000-0000-0000-0000-000000000001', '2026-12-31', 3, 2, 0);
INSERT INTO popularity.queued_sessions OVERRIDING SYSTEM VALUE VALUES (2, '{00000000-0000-0000-0000-0000000000d1,00000000-0000-0000-0000-0000000000d2}', '2026-12-31 17:17:31.103557+00');
INSERT INTO popularity.queued_views OVERRIDING SYSTEM VALUE VALUES (4, '{16352f76-de54-440e-ad40-e6f2eff96e43,3b44502d-a078-473b-b3f2-717cf47b5d68,c76e681b-4104-4977-88ef-5e9df9fee325,ce025e78-3156-4794-b85d-b3f79420f6c9}', '2026-12-31 17:17:27.67143+00');
INSERT INTO popularity.queued_views OVERRIDING SYSTEM VALUE VALUES (5, '{16352f76-de54-440e-ad40-e6f2eff96e43,3b44502d-a078-473b-b3f2-717cf47b5d68,c76e681b-4104-4977-88ef-5e9df9fee325,ce025e78-3156-4794-b85d-b3f79420f6c9}', '2026-12-31 17:17:27.800392+00');
INSERT INTO popularity.ranking_entries VALUES ('00000000-0000-0000-0000-000000000001', 1, 2, 3, '2026-12-31 17:17:20.268103+00', NULL);
INSERT INTO popularity.ranking_entries VALUES ('00000000-0000-0000-0000-000000000001', 7, 2, 3, '2026-12-31 17:17:20.268103+00', NULL);
INSERT INTO popularity.ranking_entries VALUES ('00000000-0000-0000-0000-000000000001', 30, 2, 3, '2026-12-31 17:17:20.268103+00', NULL);
INSERT INTO popularity.rankings VALUES ('2026-12-31 17:17:05.060974+00', '2026-12-31', true, '00000000-0000-0000-0000-000000000000', true);
INSERT INTO popularity.rankings VALUES ('2026-12-31 17:17:20.268103+00', '2026-12-31', false, '00000000-0000-0000-0000-000000000002', true);
INSERT INTO popularity.sign_ins VALUES ('00000000-0000-0000-0000-0000000000d1', '00000000-0000-0000-0000-0000000000a1', '2026-12-31 17:17:04.977749+00', '2026-12-31');
INSERT INTO popularity.sign_ins VALUES ('00000000-0000-0000-0000-0000000000d2', '00000000-0000-0000-0000-0000000000a2', '2026-12-31 17:17:04.62844+00', '2026-12-31');
INSERT INTO popularity.state VALUES (true, 'UTC', '2026-12-31 17:17:12.136716+00', '2026-12-31 17:17:09.104199+00');
INSERT INTO popularity.views VALUES ('01a2cd1a-f055-7494-b88d-2884236727de', '00000000-0000-0000-0000-000000000001', 0, '2026-12-31', '2026-12-31', true, 'known', '00000000-0000-0000-0000-0000000000a2', '00000000-0000-0000-0000-0000000000d2');
INSERT INTO popularity.views VALUES ('01a2cd1a-f0f4-76f8-9a28-502bc572eba7', '00000000-0000-0000-0000-000000000001', 0, '2026-12-31', '2026-12-31', true, 'known', '00000000-0000-0000-0000-0000000000a2', NULL);
INSERT INTO popularity.views VALUES ('16352f76-de54-440e-ad40-e6f2eff96e43', '00000000-0000-0000-0000-000000000002', 7000000, '2026-03-01', '2026-03-01', true, 'anonymous', NULL, NULL);
INSERT INTO popularity.views VALUES ('3b44502d-a078-473b-b3f2-717cf47b5d68', '00000000-0000-0000-0000-000000000002', 0, '2026-03-01', '2026-03-01', true, 'anonymous', NULL, NULL);
INSERT INTO popularity.views VALUES ('c76e681b-4104-4977-88ef-5e9df9fee325', '00000000-0000-0000-0000-000000000002', 40123456, '2026-03-01', '2026-03-01', true, 'anonymous', NULL, NULL);
INSERT INTO popularity.views VALUES ('ce025e78-3156-4794-b85d-b3f79420f6c9', '00000000-0000-0000-0000-000000000002', 90000000000, '2026-03-01', '2026-03-01', true, 'anonymous', NULL, NULL);
INSERT INTO popularity.views VALUES ('00000000-0000-0000-0000-0000000000c1', '00000000-0000-0000-0000-000000000001', 12000000, '2026-03-02', '2026-12-31', true, 'known', '00000000-0000-0000-0000-0000000000a1', NULL);
INSERT INTO popularity.views VALUES ('01a2cd1b-0ed4-72f3-acf1-67f8a9d4dc67', '00000000-0000-0000-0000-000000000001', 0, '2026-12-31', '2026-12-31', true, 'anonymous', NULL, NULL);
INSERT INTO popularity.windows VALUES ('00000000-0000-0000-0000-000000000001', '2026-12-30', '\x00000000000000000000000300000002000000000000000000000000000000000000000300000002000000030000000200000003000000020000000300000002000000030000000200000003000000020000000300000002000000000000000000000000000000000000000300000002000000030000000200000003000000020000000300000002000000030000000200000003000000020000000300000002000000030000000200000003000000020000000300000002000000030000000200000003000000020000000300000002000000030000000200000003000000020000000300000002000000030000000200000003000000020000000300000002000000030000000200000003000000020000000300000002000000030000000200000003000000020000000300000002000000030000000200000003000000020000000300000002000000030000000200000003000000020000000000000000', true);
INSERT INTO selections.selections VALUES ('00000000-0000-0000-0000-0000000000b2', '00000000-0000-0000-0000-0000000000a1', 'У реки', 'It''s "quiet" 🏠', '8d3fafd5bbbc45c9af562567618198fe', 2, '{}', '{}', '{}', '2026-12-31 17:17:04.21984+00', '2026-12-31 17:17:04.821493+00', true);
INSERT INTO selections.selections VALUES ('00000000-0000-0000-0000-0000000000b3', '00000000-0000-0000-0000-0000000000a1', 'Behind the refused event', NULL, 'd13da1380b14422a9417d649b13c6350', 3, '{}', '{}', '{}', '2026-12-31 17:17:04.236802+00', '2026-12-31 17:17:04.89258+00', false);
INSERT INTO selections.selections VALUES ('00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', 'У реки', 'It''s "quiet" 🏠', 'f46f41091ba748818406f72737d3366e', 8, '{01a2cd1a-ef96-734b-aa76-5498173d2f69,01a2cd1a-ef96-734b-aa76-54970e6b4220,01a2cd1b-5975-74c3-a573-0feaaad0246f}', '{00000000-0000-0000-0000-000000000002,00000000-0000-0000-0000-000000000001,00000000-0000-0000-0000-000000000003}', '{"2026-12-31 17:17:04.278682+00","2026-12-31 17:17:04.278682+00","2026-12-31 17:17:31.38183+00"}', '2026-12-31 17:17:04.179576+00', '2026-12-31 17:17:31.38183+00', false);
INSERT INTO selections.shares VALUES ('01a2cd1a-efa4-779d-b5f2-800389163fdc', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a4', '2026-12-31 17:17:04.292313+00', NULL, NULL, '2026-12-31 17:17:04.388551+00');
INSERT INTO selections.shares VALUES ('01a2cd1a-f020-7457-ac62-123cd6c6df05', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a2', '2026-12-31 17:17:04.416369+00', 'de2853ed-fe1b-4c79-a69c-92303c148f89', 'c179f3ebc205453a89e0c4c0eb6ff62c', NULL);
INSERT INTO selections.snapshots VALUES ('00000000-0000-0000-0000-0000000000b4', '2026-12-31 17:17:04.785696+00', 'a-service', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', 'У реки', 'It''s "quiet" 🏠', 'f46f41091ba748818406f72737d3366e', 6, '{01a2cd1a-ef96-734b-aa76-54970e6b4220,01a2cd1a-ef96-734b-aa76-5498173d2f69}', '{00000000-0000-0000-0000-000000000001,00000000-0000-0000-0000-000000000002}', '{"2026-12-31 17:17:04.278682+00","2026-12-31 17:17:04.278682+00"}', '2026-12-31 17:17:04.179576+00', '2026-12-31 17:17:04.416369+00', false);
INSERT INTO user_activity.adjusted_counters VALUES (1, '00000000-0000-0000-0000-000000000001', 3, 0, '2026-12-31 17:17:04.977749+00', 2, 0, '2026-12-31 17:17:04.62844+00');
INSERT INTO user_activity.adjusted_counters VALUES (2, '00000000-0000-0000-0000-000000000001', 3, 0, '2026-12-31 17:17:04.977749+00', 3, 12000000, '2026-12-31 17:17:04.62844+00');
INSERT INTO user_activity.adjusted_counters VALUES (3, '00000000-0000-0000-0000-000000000001', 3, 12000000, '2026-12-31 17:17:04.62844+00', 6, 16500000, '2026-12-31 17:17:04.62844+00');
INSERT INTO user_activity.adjusted_counters VALUES (4, '00000000-0000-0000-0000-000000000002', 4, 90047123456, '2026-03-01 09:00:10+00', 0, 0, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('00000000-0000-0000-0000-0000000000c1', 1, NULL, NULL, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('00000000-0000-0000-0000-0000000000c1', 2, '00000000-0000-0000-0000-000000000001', 12000000, '2026-03-02 09:00:00+00');
INSERT INTO user_activity.adjusted_views VALUES ('16352f76-de54-440e-ad40-e6f2eff96e43', 4, NULL, NULL, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('3b44502d-a078-473b-b3f2-717cf47b5d68', 4, NULL, NULL, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('c76e681b-4104-4977-88ef-5e9df9fee325', 4, NULL, NULL, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('ce025e78-3156-4794-b85d-b3f79420f6c9', 4, NULL, NULL, NULL);
INSERT INTO user_activity.counter_proof VALUES (true, '2026-12-31 17:17:03.690952+00', '2026-12-31 17:17:10.438936+00', '2026-12-31 17:17:09.203641+00', NULL, 0, 0, NULL, '-infinity');
INSERT INTO user_activity.link_uses VALUES ('01a2cd1a-efbb-7457-b847-2c08442e8fac', 'VisitSelectionLink', '2026-12-31 17:17:04.311143+00', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000a4', NULL, NULL);
INSERT INTO user_activity.link_uses VALUES ('01a2cd1a-f03f-77d8-ae1e-a8a9ccc5e217', 'VisitSelectionLink', '2026-12-31 17:17:04.436701+00', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000a2', NULL, '00000000-0000-0000-0000-0000000000d2');
INSERT INTO user_activity.link_uses VALUES ('01a2cd1a-f0ce-7384-aa31-b3d1fce6118b', 'VisitSelectionLink', '2026-12-31 17:17:04.560637+00', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000a2', '00000000-0000-0000-0000-0000000000a2', NULL);
INSERT INTO user_activity.link_uses VALUES ('01a2cd1a-f135-7627-9201-0daa6ea5a04f', 'VisitSelectionLink', '2026-12-31 17:17:04.676765+00', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', NULL, NULL, NULL);
INSERT INTO user_activity.link_uses VALUES ('01a2cd1a-f170-70f8-aae1-722ac95e7545', 'CopySelectionLink', '2026-12-31 17:17:04.726767+00', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', NULL, '00000000-0000-0000-0000-0000000000a1', NULL);
INSERT INTO user_activity.opening_totals VALUES ('00000000-0000-0000-0000-000000000001', 3, 3, 4500000, '2025-12-31 18:00:00+00');
INSERT INTO user_activity.pending_corrections VALUES ('8b5b5730-b9c6-40a0-b4d8-322904313e2c', 0, 0, NULL, 0, 0, NULL, false);
INSERT INTO user_activity.property_object_view_ledger VALUES ('00000000-0000-0000-0000-0000000000c1', '00000000-0000-0000-0000-000000000001', 0, '2026-12-31 17:17:04.977749+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('01a2cd1a-f055-7494-b88d-2884236727de', '00000000-0000-0000-0000-000000000001', 0, '2026-12-31 17:17:04.469097+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('01a2cd1a-f0f4-76f8-9a28-502bc572eba7', '00000000-0000-0000-0000-000000000001', 0, '2026-12-31 17:17:04.62844+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('16352f76-de54-440e-ad40-e6f2eff96e43', '00000000-0000-0000-0000-000000000002', 7000000, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('3b44502d-a078-473b-b3f2-717cf47b5d68', '00000000-0000-0000-0000-000000000002', 0, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('c76e681b-4104-4977-88ef-5e9df9fee325', '00000000-0000-0000-0000-000000000002', 40123456, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('ce025e78-3156-4794-b85d-b3f79420f6c9', '00000000-0000-0000-0000-000000000002', 90000000000, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('01a2cd1b-0ed4-72f3-acf1-67f8a9d4dc67', '00000000-0000-0000-0000-000000000001', 0, '2026-12-31 17:17:12.276398+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('3d67f417-c5f9-49a7-bd4c-00556410bd20', '00000000-0000-0000-0000-000000000001', 10000000, '2026-12-31 17:17:27.85634+00');
INSERT INTO user_activity.property_object_view_stats VALUES ('00000000-0000-0000-0000-000000000002', 4, '25:00:47.123456', '2026-03-01 09:00:10+00', '2026-12-31 17:17:27.843304+00');
INSERT INTO user_activity.property_object_view_stats VALUES ('00000000-0000-0000-0000-000000000001', 8, '00:00:26.5', '2026-12-31 17:17:27.85634+00', '2026-12-31 17:17:29.599231+00');
INSERT INTO user_activity.property_object_views VALUES ('01a2cd1a-f055-7494-b88d-2884236727de', '00000000-0000-0000-0000-000000000001', NULL, '00000000-0000-0000-0000-0000000000d2', '2026-12-31 17:17:04.469097+00', '2026-12-31 17:17:04.469097+00', 0, '2026-12-31 17:17:04.469097+00', NULL);
INSERT INTO user_activity.property_object_views VALUES ('01a2cd1a-f0f4-76f8-9a28-502bc572eba7', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a2', '00000000-0000-0000-0000-0000000000d2', '2026-12-31 17:17:04.62844+00', '2026-12-31 17:17:04.62844+00', 0, '2026-12-31 17:17:04.62844+00', NULL);
INSERT INTO user_activity.property_object_views VALUES ('00000000-0000-0000-0000-0000000000c1', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000d1', '2026-12-31 17:17:04.91927+00', '2026-12-31 17:17:04.977749+00', 0, '2026-12-31 17:17:04.977749+00', NULL);
INSERT INTO user_activity.property_object_views VALUES ('00000000-0000-0000-0000-0000000000c2', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000d1', '2026-12-31 17:17:31.391498+00', '2026-12-31 17:17:31.425852+00', 0, '2026-12-31 17:17:31.425852+00', NULL);
INSERT INTO user_activity.property_object_views VALUES ('00000000-0000-0000-0000-0000000000c3', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000d1', '2026-12-31 17:17:31.432039+00', '2026-12-31 17:17:31.440558+00', 8519, NULL, NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2cd1a-ef3e-7675-9b68-eff088bbc443', '2026-12-31 17:17:04.179576+00', 1, 'CreateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2cd1a-ef65-70b1-9921-dcb28cf9a3aa', '2026-12-31 17:17:04.21984+00', 1, 'CreateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b2', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2cd1a-ef74-7766-bf6a-38e3bb4dc6b3', '2026-12-31 17:17:04.236802+00', 1, 'CreateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b3', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2cd1a-f1b7-7582-a6d3-4b4da2f44d8a', '2026-12-31 17:17:04.821493+00', 2, 'DeleteSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b2', NULL, NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2cd1a-ef98-778a-b482-5baa1aa01e57', '2026-12-31 17:17:04.278682+00', 2, 'UpdateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2cd1a-ef98-778a-b482-5bab722712c1', '2026-12-31 17:17:04.278682+00', 3, 'AddToSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', NULL, '00000000-0000-0000-0000-000000000001');
INSERT INTO user_activity.user_actions VALUES ('01a2cd1a-ef98-778a-b482-5bac5967e73a', '2026-12-31 17:17:04.278682+00', 4, 'AddToSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', NULL, '00000000-0000-0000-0000-000000000002');
INSERT INTO user_activity.user_actions VALUES ('01a2cd1a-efa9-74fe-a3d0-e17a1c7fa791', '2026-12-31 17:17:04.292313+00', 5, 'ShareSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2cd1a-f027-733f-834d-5c5a0728bdca', '2026-12-31 17:17:04.416369+00', 6, 'ShareSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('bcc5f284-7db5-468d-9dad-04e757505c66', '2026-03-01 09:00:00.123456+00', 1, 'ShareSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b5', 'Printed', NULL);
INSERT INTO user_activity.view_adjustments VALUES (1, 'void', 'scenario', 'tester', '2026-12-31 17:17:11.493569+00', NULL, 'tester', '2026-12-31 17:17:11.633664+00', 1, 1, -1, 0, true, true, false);
INSERT INTO user_activity.view_adjustments VALUES (2, 'amend', 'scenario', 'tester', '2026-12-31 17:17:11.790545+00', NULL, NULL, NULL, 1, 1, 0, 12000000, true, false, false);
INSERT INTO user_activity.view_adjustments VALUES (3, 'import-totals', 'scenario', 'tester', '2026-12-31 17:17:11.933044+00', NULL, NULL, NULL, 1, 1, 3, 4500000, true, false, false);
INSERT INTO user_activity.view_adjustments VALUES (4, 'void', 'scenario', 'tester', '2026-12-31 17:17:27.67143+00', NULL, 'tester', '2026-12-31 17:17:27.800392+00', 4, 1, -4, -90047123456, true, true, false);
SELECT pg_catalog.setval('dev_stats.queued_views_id_seq', 2, true);
SELECT pg_catalog.setval('dev_stats.staged_items_id_seq', 3, true);
SELECT pg_catalog.setval('dev_stats.staged_views_id_seq', 4, true);
SELECT pg_catalog.setval('engagement.dead_letters_id_seq', 14, true);
SELECT pg_catalog.setval('engagement.outbox_id_seq', 33, true);
SELECT pg_catalog.setval('popularity.queued_sessions_id_seq', 2, true);
SELECT pg_catalog.setval('popularity.queued_views_id_seq', 5, true);
ALTER TABLE ONLY crm.selection_attachments
    ADD CONSTRAINT selection_attachments_pkey PRIMARY KEY (source_message_id);
ALTER TABLE ONLY dev_stats.placements
    ADD CONSTRAINT placements_pkey PRIMARY KEY (property_object_id);
ALTER TABLE ONLY dev_stats.queued_views
    ADD CONSTRAINT queued_views_pkey PRIMARY KEY (id);
ALTER TABLE ONLY dev_stats.selection_additions
    ADD CONSTRAINT selection_additions_pkey PRIMARY KEY (source_message_id);
ALTER TABLE ONLY dev_stats.staged_items
    ADD CONSTRAINT staged_items_pkey PRIMARY KEY (id);
ALTER TABLE ONLY dev_stats.staged_views
    ADD CONSTRAINT staged_views_pkey PRIMARY KEY (id);
ALTER TABLE ONLY dev_stats.state
    ADD CONSTRAINT state_pkey PRIMARY KEY (is_only_row);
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
ALTER TABLE ONLY engagement.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY engagement.dead_letters
    ADD CONSTRAINT uq_dead_letters_record UNIQUE (consumer, topic, partition, record_offset, record_timestamp);
ALTER TABLE ONLY engagement.worker_activity
    ADD CONSTRAINT worker_activity_pkey PRIMARY KEY (worker);
ALTER TABLE ONLY popularity.days
    ADD CONSTRAINT days_pkey PRIMARY KEY (property_object_id, day);
ALTER TABLE ONLY popularity.queued_sessions
    ADD CONSTRAINT queued_sessions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY popularity.queued_views
    ADD CONSTRAINT queued_views_pkey PRIMARY KEY (id);
ALTER TABLE ONLY popularity.rankings
    ADD CONSTRAINT rankings_pkey PRIMARY KEY (computed_at);
ALTER TABLE ONLY popularity.sign_ins
    ADD CONSTRAINT sign_ins_pkey PRIMARY KEY (session_id, user_id);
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
ALTER TABLE ONLY user_activity.counter_proof
    ADD CONSTRAINT counter_proof_pkey PRIMARY KEY (is_only_row);
ALTER TABLE ONLY user_activity.link_uses
    ADD CONSTRAINT link_uses_pkey PRIMARY KEY (id);
ALTER TABLE ONLY user_activity.lost_adjustments
    ADD CONSTRAINT lost_adjustments_pkey PRIMARY KEY (made_at, part);
ALTER TABLE ONLY user_activity.pending_corrections
    ADD CONSTRAINT pending_corrections_pkey PRIMARY KEY (id);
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
CREATE INDEX ix_placements_unshipped ON dev_stats.placements USING btree (imported_at) WHERE (NOT is_shipped);
CREATE INDEX ix_selection_additions_object ON dev_stats.selection_additions USING btree (property_object_id, selection_item_id);
CREATE INDEX ix_dead_letters_open ON engagement.dead_letters USING btree (id) INCLUDE (consumer, code) WHERE (state = 'open'::text);
CREATE INDEX ix_erasures_uncopied ON engagement.erasures USING btree (person_hash) WHERE (copied_erased_at IS DISTINCT FROM erased_at);
CREATE INDEX ix_erasures_unfinished ON engagement.erasures USING btree (person_hash) WHERE ((topic_ends IS NULL) OR (restored_at IS NOT NULL));
CREATE INDEX ix_erasures_unshipped ON engagement.erasures USING btree (erased_at) WHERE (shipped_erased_at IS DISTINCT FROM erased_at);
CREATE INDEX ix_outbox_due ON engagement.outbox USING btree (retry_at) WHERE (refusal IS NOT NULL);
CREATE INDEX ix_outbox_holding ON engagement.outbox USING btree (topic, key) WHERE ((refusal IS NOT NULL) AND (handling = 'ordered'::text));
CREATE INDEX ix_outbox_queue ON engagement.outbox USING btree (hashtextextended((topic || encode(SUBSTRING(COALESCE(key, '\x'::bytea) FROM 1 FOR 256), 'base64'::text)),
CASE
    WHEN ((refusal IS NULL) OR (handling = 'ordered'::text)) THEN (0)::bigint
    ELSE id
END), id);
CREATE INDEX ix_popularity_views_expiry ON popularity.views USING btree (latest_day) WHERE (viewer_id IS NOT NULL);
CREATE INDEX ix_popularity_views_viewer_day ON popularity.views USING btree (viewer_id, property_object_id, is_counted, day) WHERE (viewer_id IS NOT NULL);
CREATE INDEX ix_popularity_windows_unranked ON popularity.windows USING btree (property_object_id) WHERE (NOT is_ranked);
CREATE UNIQUE INDEX ix_ranking_entries_latest ON popularity.ranking_entries USING btree (property_object_id, window_days) WHERE (valid_until IS NULL);
CREATE INDEX ix_ranking_entries_order ON popularity.ranking_entries USING btree (window_days, ((- viewers)), ((- views)), property_object_id);
CREATE INDEX ix_ranking_entries_replaced ON popularity.ranking_entries USING btree (valid_until) WHERE (valid_until IS NOT NULL);
CREATE INDEX ix_sign_ins_expiry ON popularity.sign_ins USING btree (latest_day);
CREATE INDEX ix_sign_ins_user ON popularity.sign_ins USING btree (user_id);
CREATE INDEX ix_selections_deleted_owner ON selections.selections USING btree (owner_id) WHERE deleted;
CREATE INDEX ix_selections_owner ON selections.selections USING btree (owner_id, created_at, id) WHERE (NOT deleted);
CREATE INDEX ix_shares_investor ON selections.shares USING btree (investor_id);
CREATE INDEX ix_shares_link_code ON selections.shares USING btree (COALESCE(public_code, "left"(encode(sha256((uuid_send(code_seed) || uuid_send(id))), 'hex'::text), 32)));
CREATE INDEX ix_shares_selection ON selections.shares USING btree (selection_id);
CREATE INDEX ix_snapshots_owner ON selections.snapshots USING btree (owner_id);
CREATE INDEX ix_snapshots_taker ON selections.snapshots USING btree ("right"(lower(translate(taken_by, '{}()-'::text, ''::text)), 32));
CREATE INDEX ix_adjusted_counters_adjustment ON user_activity.adjusted_counters USING brin (adjustment_id);
CREATE INDEX ix_link_uses_expiry ON user_activity.link_uses USING btree (occurred_at);
CREATE INDEX ix_link_uses_lead ON user_activity.link_uses USING btree (owner_id, recipient_id) INCLUDE (type, occurred_at);
CREATE INDEX ix_link_uses_recipient ON user_activity.link_uses USING btree (recipient_id) WHERE (recipient_id IS NOT NULL);
CREATE INDEX ix_link_uses_selection ON user_activity.link_uses USING btree (selection_id);
CREATE INDEX ix_link_uses_user ON user_activity.link_uses USING btree (user_id, occurred_at, id) WHERE (user_id IS NOT NULL);
CREATE INDEX ix_property_object_view_stats_last_viewed ON user_activity.property_object_view_stats USING btree (last_viewed_at DESC);
CREATE INDEX ix_property_object_views_closed ON user_activity.property_object_views USING btree (last_activity_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX ix_property_object_views_latest_by_user ON user_activity.property_object_views USING btree (user_id, last_activity_at) WHERE ((closed_at IS NOT NULL) AND (user_id IS NOT NULL));
CREATE INDEX ix_property_object_views_open ON user_activity.property_object_views USING btree (last_activity_at) WHERE (closed_at IS NULL);
CREATE INDEX ix_property_object_views_open_by_object ON user_activity.property_object_views USING btree (property_object_id) WHERE (closed_at IS NULL);
CREATE INDEX ix_property_object_views_open_by_session ON user_activity.property_object_views USING btree (session_id) WHERE ((closed_at IS NULL) AND (session_id IS NOT NULL));
CREATE INDEX ix_property_object_views_open_by_user ON user_activity.property_object_views USING btree (user_id) WHERE ((closed_at IS NULL) AND (user_id IS NOT NULL));
CREATE INDEX ix_property_object_views_user ON user_activity.property_object_views USING btree (user_id, property_object_id) INCLUDE (engaged_microseconds, last_activity_at) WHERE ((closed_at IS NOT NULL) AND (user_id IS NOT NULL));
CREATE INDEX ix_user_actions_deletions ON user_activity.user_actions USING btree (selection_id) WHERE (type = 'DeleteSelection'::text);
CREATE INDEX ix_user_actions_feed ON user_activity.user_actions USING btree (user_id, occurred_at, version, source_message_id);
CREATE INDEX ix_user_actions_names ON user_activity.user_actions USING btree (selection_id, occurred_at, version, source_message_id) WHERE (selection_name IS NOT NULL);
ALTER TABLE ONLY selections.shares
    ADD CONSTRAINT shares_selection_id_fkey FOREIGN KEY (selection_id) REFERENCES selections.selections(id);
