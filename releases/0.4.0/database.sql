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
    selection_name text NOT NULL,
    stored_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
CREATE TABLE dev_stats.placements (
    property_object_id uuid NOT NULL,
    project_id uuid NOT NULL,
    building_id uuid NOT NULL,
    layout_id uuid NOT NULL,
    imported_at timestamp with time zone NOT NULL
);
CREATE TABLE dev_stats.queued_facts (
    row_id bigint NOT NULL,
    id uuid NOT NULL,
    property_object_id uuid NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    duration_microseconds bigint,
    viewer_id uuid,
    session_id uuid,
    precedence bigint DEFAULT 0 NOT NULL,
    known_erasure_at timestamp with time zone
);
ALTER TABLE dev_stats.queued_facts ALTER COLUMN row_id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME dev_stats.queued_facts_row_id_seq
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
CREATE TABLE dev_stats.state (
    is_only_row boolean DEFAULT true NOT NULL,
    is_replicated boolean DEFAULT false NOT NULL,
    next_audit_at timestamp with time zone DEFAULT now() NOT NULL,
    differences bigint DEFAULT 0 NOT NULL,
    audited_database text DEFAULT ''::text NOT NULL,
    CONSTRAINT state_is_only_row_check CHECK (is_only_row)
);
CREATE TABLE engagement.changes (
    id bigint NOT NULL,
    consumer text NOT NULL,
    subject text NOT NULL,
    ids uuid[] NOT NULL,
    size integer GENERATED ALWAYS AS (GREATEST(cardinality(ids), 1)) STORED NOT NULL,
    queued_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE engagement.changes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME engagement.changes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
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
CREATE TABLE engagement.decisions (
    kind text NOT NULL,
    subject uuid NOT NULL,
    made_at timestamp with time zone NOT NULL,
    part integer NOT NULL,
    copy json NOT NULL,
    is_copied boolean NOT NULL,
    lost_since timestamp with time zone
);
CREATE TABLE engagement.erasures (
    person_hash uuid NOT NULL,
    erased_at timestamp with time zone NOT NULL,
    letters_checked_until bigint DEFAULT 0 NOT NULL,
    topic_ends jsonb DEFAULT '{}'::jsonb,
    begun_at timestamp with time zone,
    person_id uuid
);
CREATE TABLE engagement.leases (
    name text NOT NULL,
    holder uuid NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE engagement.losses (
    consumer text NOT NULL,
    cause text NOT NULL,
    count bigint NOT NULL,
    CONSTRAINT losses_cause_check CHECK ((cause = ANY (ARRAY['expired'::text, 'deleted'::text])))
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
CREATE TABLE popularity.days (
    property_object_id uuid NOT NULL,
    day date NOT NULL,
    views bigint NOT NULL,
    viewers bigint NOT NULL,
    duration_microseconds bigint NOT NULL
)
WITH (fillfactor='85');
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
    latest_day date,
    is_counted boolean NOT NULL,
    viewer_state text,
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
    public_code text,
    link_withdrawn_at timestamp with time zone,
    CONSTRAINT chk_shares_link CHECK (((public_code IS NOT NULL) OR (link_withdrawn_at IS NOT NULL)))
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
    views bigint DEFAULT 0 NOT NULL,
    ledger_bytes bigint DEFAULT 0 NOT NULL,
    next_audit_at timestamp with time zone DEFAULT (now() + '00:00:20'::interval) NOT NULL,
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
    CONSTRAINT chk_property_object_views_closed CHECK ((closed_at IS NOT NULL)) NO INHERIT,
    CONSTRAINT property_object_views_engaged_microseconds_check CHECK ((engaged_microseconds >= 0))
);
CREATE TABLE user_activity.open_views (
    CONSTRAINT chk_open_views_open CHECK ((closed_at IS NULL))
)
INHERITS (user_activity.property_object_views)
WITH (fillfactor='70', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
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
INSERT INTO crm.selection_attachments VALUES ('01a2d0f0-1f6e-7565-8872-fbdfbc59e375', '2027-01-01 11:08:47.33196+00', 5, '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000a4', '00000000-0000-0000-0000-0000000000b1', 'У реки', '2027-01-01 11:08:47.797923+00');
INSERT INTO crm.selection_attachments VALUES ('01a2d0f0-1fc5-715b-b384-91ae459f220c', '2027-01-01 11:08:47.423829+00', 6, '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000a2', '00000000-0000-0000-0000-0000000000b1', 'У реки', '2027-01-01 11:08:47.798229+00');
INSERT INTO dev_stats.placements VALUES ('00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-000000000001', '2027-01-01 11:09:04.763273+00');
INSERT INTO dev_stats.placements VALUES ('00000000-0000-0000-0000-000000000002', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-000000000001', '2027-01-01 11:09:22.678802+00');
INSERT INTO dev_stats.queued_facts OVERRIDING SYSTEM VALUE VALUES (2, '217183bd-28b7-4551-b959-5c4779969450', '00000000-0000-0000-0000-000000000001', '2027-01-01 11:09:22.739558+00', 86401000000, '00000000-0000-0000-0000-0000000000a6', NULL, 9223372036854775797, NULL);
INSERT INTO dev_stats.selection_additions VALUES ('01a2d0f0-1f44-752d-9fe8-0ad0d8b0b80e', '01a2d0f0-1f42-7392-b074-8953c326b15c', '00000000-0000-0000-0000-000000000001');
INSERT INTO dev_stats.selection_additions VALUES ('01a2d0f0-1f44-752d-9fe8-0ad1d71002ef', '01a2d0f0-1f42-7392-b074-895472181502', '00000000-0000-0000-0000-000000000002');
INSERT INTO dev_stats.state VALUES (true, false, '2027-01-02 11:09:15.685899+00', 0, '1798801722.696838 base/16384/16426');
INSERT INTO engagement.changes OVERRIDING SYSTEM VALUE VALUES (12, 'popularity', 'views', '{012c318e-0f11-450f-8595-6e259878d820,94575a69-ac81-4cad-ad06-2ba073fa7488,a8ee2510-c2f1-4734-bcf1-b5c59c58e61f,75a3e76e-8468-432d-8aef-9c03e9b3fe69}', DEFAULT, '2027-01-01 11:09:21.296317+00');
INSERT INTO engagement.changes OVERRIDING SYSTEM VALUE VALUES (13, 'dev-stats', 'views', '{012c318e-0f11-450f-8595-6e259878d820,94575a69-ac81-4cad-ad06-2ba073fa7488,a8ee2510-c2f1-4734-bcf1-b5c59c58e61f,75a3e76e-8468-432d-8aef-9c03e9b3fe69}', DEFAULT, '2027-01-01 11:09:21.296317+00');
INSERT INTO engagement.changes OVERRIDING SYSTEM VALUE VALUES (14, 'popularity', 'views', '{012c318e-0f11-450f-8595-6e259878d820,75a3e76e-8468-432d-8aef-9c03e9b3fe69,94575a69-ac81-4cad-ad06-2ba073fa7488,a8ee2510-c2f1-4734-bcf1-b5c59c58e61f}', DEFAULT, '2027-01-01 11:09:21.380683+00');
INSERT INTO engagement.changes OVERRIDING SYSTEM VALUE VALUES (15, 'dev-stats', 'views', '{012c318e-0f11-450f-8595-6e259878d820,75a3e76e-8468-432d-8aef-9c03e9b3fe69,94575a69-ac81-4cad-ad06-2ba073fa7488,a8ee2510-c2f1-4734-bcf1-b5c59c58e61f}', DEFAULT, '2027-01-01 11:09:21.380683+00');
INSERT INTO engagement.changes OVERRIDING SYSTEM VALUE VALUES (16, 'dev-stats', 'placements', '{00000000-0000-0000-0000-000000000002}', DEFAULT, '2027-01-01 11:09:22.676675+00');
INSERT INTO engagement.changes OVERRIDING SYSTEM VALUE VALUES (17, 'dev-stats', 'views', '{217183bd-28b7-4551-b959-5c4779969450}', DEFAULT, '2027-01-01 11:09:25.910116+00');
INSERT INTO engagement.changes OVERRIDING SYSTEM VALUE VALUES (18, 'popularity', 'sessions', '{00000000-0000-0000-0000-0000000000d1,00000000-0000-0000-0000-0000000000d2}', DEFAULT, '2027-01-01 11:09:25.931164+00');
INSERT INTO engagement.consumer_offsets VALUES ('decisions', '<prefix>pin.engagement.decision-copied.v1', 1, 7, 6, 3435566523546169537, '2027-01-01 11:09:02.469263+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 11, 10, 38985539982529385, '2027-01-01 11:09:25.629581+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('decisions', '<prefix>pin.engagement.decision-copied.v1', 2, 0, NULL, NULL, '2027-01-01 11:09:02.469263+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('decisions', '<prefix>pin.engagement.decision-copied.v1', 3, 0, NULL, NULL, '2027-01-01 11:09:02.469263+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 3, 2, 1, 6576861442850553764, '2027-01-01 11:09:01.699867+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('decisions', '<prefix>pin.engagement.decision-copied.v1', 0, 0, NULL, NULL, '2027-01-01 11:09:02.469263+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 3, 4, 3, 6763084450934417762, '2027-01-01 11:09:25.184953+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 9, 3, -3037195718432562071, '2027-01-01 11:09:02.280552+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 1, 0, NULL, NULL, '2027-01-01 11:09:25.629581+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 3, 4, 3, 6763084450934417762, '2027-01-01 11:09:02.177527+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 1, 2, 1, 1207984806482785061, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 4, 0, NULL, NULL, '2027-01-01 11:09:01.699867+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 5, 0, NULL, NULL, '2027-01-01 11:09:01.699867+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 0, 1, 0, 2585076444629413946, '2027-01-01 11:09:01.967824+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 3, 2, 1, 7220728783536747252, '2027-01-01 11:09:02.005407+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 0, 0, NULL, NULL, '2027-01-01 11:09:03.481979+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 3, 1, 0, -9209898325291556686, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 1, 1, 0, -5051865956936297148, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 1, 0, NULL, NULL, '2027-01-01 11:09:03.481979+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('funnel', '<prefix>pin.selections.selection-item-added.v1', 2, 0, NULL, NULL, '2027-01-01 11:09:03.481979+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 4, 0, NULL, NULL, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 5, 0, NULL, NULL, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 1, 0, NULL, NULL, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 2, 0, NULL, NULL, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 4, 0, NULL, NULL, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 5, 0, NULL, NULL, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 0, 0, NULL, NULL, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 1, 0, NULL, NULL, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 2, 0, NULL, NULL, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 3, 2, 1, 6576861442850553764, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 0, 1, 0, 2585076444629413946, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-shared.v1', 3, 2, 1, 7220728783536747252, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 3, 1, 0, 8073083609313110563, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 1, 0, NULL, NULL, '2027-01-01 11:09:02.005407+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 5, 0, NULL, NULL, '2027-01-01 11:09:02.005407+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 2, 0, NULL, NULL, '2027-01-01 11:09:02.280552+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 4, 0, NULL, NULL, '2027-01-01 11:09:02.280552+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 1, 0, NULL, NULL, '2027-01-01 11:09:02.177527+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('popularity', '<prefix>pin.user-activity.property-object-view-ended.v1', 5, 0, NULL, NULL, '2027-01-01 11:09:02.177527+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 2, 0, NULL, NULL, '2027-01-01 11:09:25.629581+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 4, 0, NULL, NULL, '2027-01-01 11:09:25.184953+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 0, 0, NULL, NULL, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 2, 0, NULL, NULL, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 2, 0, NULL, NULL, '2027-01-01 11:09:01.967824+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('crm', '<prefix>pin.selections.selection-shared.v1', 4, 0, NULL, NULL, '2027-01-01 11:09:01.967824+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 4, 0, NULL, NULL, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-created.v1', 5, 0, NULL, NULL, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 0, 0, NULL, NULL, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 2, 0, NULL, NULL, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('views', '<prefix>pin.user-activity.property-object-view-ended.v1', 5, 0, NULL, NULL, '2027-01-01 11:09:25.184953+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('decisions', '<prefix>pin.engagement.decision-copied.v1', 4, 0, NULL, NULL, '2027-01-01 11:09:02.469263+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('decisions', '<prefix>pin.engagement.decision-copied.v1', 5, 0, NULL, NULL, '2027-01-01 11:09:02.469263+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 3, 0, NULL, NULL, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 4, 0, NULL, NULL, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-deleted.v1', 5, 0, NULL, NULL, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 0, 0, NULL, NULL, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 1, 0, NULL, NULL, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-item-added.v1', 2, 0, NULL, NULL, '2027-01-01 11:09:03.528734+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 4, 0, NULL, NULL, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('actions', '<prefix>pin.selections.selection-updated.v1', 5, 0, NULL, NULL, '2027-01-01 11:09:01.699929+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats-items', '<prefix>pin.selections.selection-item-added.v1', 0, 0, NULL, NULL, '2027-01-01 11:09:19.244106+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats-items', '<prefix>pin.selections.selection-item-added.v1', 1, 0, NULL, NULL, '2027-01-01 11:09:19.244106+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats-items', '<prefix>pin.selections.selection-item-added.v1', 2, 0, NULL, NULL, '2027-01-01 11:09:19.244106+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats-items', '<prefix>pin.selections.selection-item-added.v1', 3, 2, 1, 6576861442850553764, '2027-01-01 11:09:19.244106+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats-items', '<prefix>pin.selections.selection-item-added.v1', 4, 0, NULL, NULL, '2027-01-01 11:09:19.244106+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats-items', '<prefix>pin.selections.selection-item-added.v1', 5, 0, NULL, NULL, '2027-01-01 11:09:19.244106+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats', '<prefix>pin.user-activity.property-object-view-ended.v1', 3, 4, 3, 6763084450934417762, '2027-01-01 11:09:20.219521+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats', '<prefix>pin.user-activity.property-object-view-ended.v1', 4, 0, NULL, NULL, '2027-01-01 11:09:20.219521+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats', '<prefix>pin.user-activity.property-object-view-ended.v1', 5, 0, NULL, NULL, '2027-01-01 11:09:20.219521+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 9, 3, -3037195718432562071, '2027-01-01 11:09:20.749298+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats', '<prefix>pin.user-activity.property-object-view-ended.v1', 1, 0, NULL, NULL, '2027-01-01 11:09:20.749298+00', false);
INSERT INTO engagement.consumer_offsets VALUES ('dev-stats', '<prefix>pin.user-activity.property-object-view-ended.v1', 2, 0, NULL, NULL, '2027-01-01 11:09:20.749298+00', false);
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (4, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 6, 1798801727688, 'VIEW_NEGATIVE_DURATION', 'DurationSeconds is -1, below zero', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a2d312c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2266663430653133622d383034352d343166642d393266392d343132336166323934386461222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2263383032643237352d303936392d343235612d386366382d653536323063613733366462227d', '{}', '{}', 'open', '2027-01-01 11:08:48.709714+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (5, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 7, 1798801727688, 'VIEW_TIME_OUT_OF_RANGE', 'LastActivityAt is 1999-01-01 0:00:00.0 +00:00:00, before 2000 or over an hour ahead of our clock', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a312c224c61737441637469766974794174223a22313939392d30312d30315430303a30303a30305a222c224d6573736167654964223a2264383763666164372d386533612d343836392d396137662d636237656363636565386136222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2237373966626633622d353062382d343233302d396565642d313235366465633363363735227d', '{}', '{}', 'open', '2027-01-01 11:08:48.709714+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (6, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 8, 1798801728795, 'MALFORMED_EVENT', 'the value is not JSON: expected ident at line 1 column 2', '\x6b6579', '\x6e6f74204a534f4e', '{"\\x6e6f7465"}', '{"\\x686561646572"}', 'open', '2027-01-01 11:08:49.305462+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (7, 'crm', '<prefix>pin.selections.selection-shared.v1', 0, 0, 1798801729429, 'CRM_SELECTION_UNKNOWN_ACTION', 'Action is "Printed", and the CRM knows only "Sent"', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306235', '\x7b22416374696f6e223a225072696e746564222c22436f6e747261637456657273696f6e223a312c22496e766573746f724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306235222c224d6573736167654964223a2266313033386131302d383334362d346637652d626634642d646235313064663563376532222c224e616d65223a225072696e746564222c224f636375727265644174223a22323032362d30332d30315431323a30303a30302e313233343536372b30333a3030222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306235222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306235222c2253656c656374696f6e4974656d4964223a2263666362333335362d656638302d343635322d616463622d353730313934303133633637222c2256657273696f6e223a317d', '{"\\x6e6f7465"}', '{"\\x686561646572"}', 'open', '2027-01-01 11:08:49.936841+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (1, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 3, 1798801727688, 'VIEW_DURATION_TOO_LONG', 'DurationSeconds is 90000, over the limit of 86400', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a39303030302c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2263356266303763382d343731372d346234372d393066662d336162316638653862623166222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2237356133653736652d383436382d343332642d386165662d396330336539623366653639227d', '{}', '{}', 'retried', '2027-01-01 11:08:48.709714+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (2, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 4, 1798801727688, 'VIEW_DURATION_TOO_LONG', 'DurationSeconds is 90001, over the limit of 86400', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a39303030312c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2237626264376330342d326665662d346635382d396362332d326536376238306366396361222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2264343161386164362d663466352d346262382d393534302d336436303565303666393932227d', '{}', '{}', 'discarded', '2027-01-01 11:08:48.709714+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (15, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 10, 1798801762740, 'VIEW_DURATION_TOO_LONG', 'DurationSeconds is 86401, over the limit of 86400', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a38363430312e302c224c61737441637469766974794174223a22323032372d30312d30315431313a30393a32322e3733393535383431355a222c224d6573736167654964223a2239613333626134332d623037612d343366642d626631622d396138373334353931653366222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303031222c2250726f70657274794f626a656374566965774964223a2232313731383362642d323862372d343535312d623935392d356334373739393639343530222c22557365724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306136227d', '{}', '{}', 'retried', '2027-01-01 11:09:24.621274+00');
INSERT INTO engagement.dead_letters OVERRIDING SYSTEM VALUE VALUES (3, 'views', '<prefix>pin.user-activity.property-object-view-ended.v1', 0, 5, 1798801727688, 'VIEW_DURATION_TOO_LONG', 'DurationSeconds is 90002, over the limit of 86401', NULL, '\x7b22436f6e747261637456657273696f6e223a312c224475726174696f6e5365636f6e6473223a39303030322c224c61737441637469766974794174223a22323032362d30332d30315430393a30303a31305a222c224d6573736167654964223a2231346462623838622d353932372d343465372d623361362d626661356563343035613138222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303032222c2250726f70657274794f626a656374566965774964223a2262656265633363382d653434642d346330362d626138392d663439653863306435616465227d', '{}', '{}', 'open', '2027-01-01 11:08:48.709714+00');
INSERT INTO engagement.decisions VALUES ('WithdrawnLink', '01a2d0f0-1f63-70c2-a2a8-5f68c1526ccf', '2027-01-01 11:08:47.400086+00', 1, '{"WithdrawnLink":{"SelectionId":"00000000-0000-0000-0000-0000000000b1","ShareId":"01a2d0f0-1f63-70c2-a2a8-5f68c1526ccf","At":"2027-01-01T11:08:47.400086Z"}}', true, NULL);
INSERT INTO engagement.decisions VALUES ('DeletedSelection', '00000000-0000-0000-0000-0000000000b2', '2027-01-01 11:08:47.590411+00', 1, '{"DeletedSelection":{"SelectionId":"00000000-0000-0000-0000-0000000000b2","Version":2,"At":"2027-01-01T11:08:47.590411Z"}}', true, NULL);
INSERT INTO engagement.decisions VALUES ('Adjustment', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:08:53.218545+00', 1, '{"Adjustment":{"MadeAt":"2027-01-01T11:08:53.218545Z","Part":1,"Body":{"Kind":"void","Reason":"scenario","MadeBy":"tester","Selected":1,"CountersChanged":1,"ViewsChange":-1,"MicrosecondsChange":0.0,"Items":[["00000000-0000-0000-0000-0000000000c1", null, null, null]]}}}', true, NULL);
INSERT INTO engagement.decisions VALUES ('Undoing', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:08:53.218545+00', 1, '{"Undoing":{"MadeAt":"2027-01-01T11:08:53.218545Z","UndoneAt":"2027-01-01T11:08:53.318977Z","UndoneBy":"tester","Reason":null}}', true, NULL);
INSERT INTO engagement.decisions VALUES ('Adjustment', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:08:53.414173+00', 1, '{"Adjustment":{"MadeAt":"2027-01-01T11:08:53.414173Z","Part":1,"Body":{"Kind":"amend","Reason":"scenario","MadeBy":"tester","Selected":1,"CountersChanged":1,"ViewsChange":0,"MicrosecondsChange":12000000.0,"Items":[["00000000-0000-0000-0000-0000000000c1", "00000000-0000-0000-0000-000000000001", 12000000, "2026-03-02T09:00:00+00:00"]]}}}', true, NULL);
INSERT INTO engagement.decisions VALUES ('Adjustment', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:08:53.521268+00', 1, '{"Adjustment":{"MadeAt":"2027-01-01T11:08:53.521268Z","Part":1,"Body":{"Kind":"import-totals","Reason":"scenario","MadeBy":"tester","Selected":1,"CountersChanged":1,"ViewsChange":3,"MicrosecondsChange":4500000.0,"Items":[["00000000-0000-0000-0000-000000000001", 3, 4500000, "2025-12-31T18:00:00+00:00"]]}}}', true, NULL);
INSERT INTO engagement.decisions VALUES ('Erasure', '23ede074-c491-8095-6c67-e86aef921969', '2027-01-01 11:08:54.27609+00', 1, '{"Erasure":{"PersonHash":"23ede074-c491-8095-6c67-e86aef921969","ErasedAt":"2027-01-01T11:08:54.27609Z","TopicEnds":{"<prefix>pin.selections.selection-created.v1":[0,2,0,1,0,0],"<prefix>pin.selections.selection-deleted.v1":[0,1,0,0,0,0],"<prefix>pin.selections.selection-item-added.v1":[0,0,0,2,0,0],"<prefix>pin.selections.selection-shared.v1":[1,0,0,2,0,0],"<prefix>pin.selections.selection-updated.v1":[0,0,0,1,0,0],"<prefix>pin.user-activity.property-object-view-ended.v1":[9,0,0,4,0,0]}}}', true, NULL);
INSERT INTO engagement.decisions VALUES ('Adjustment', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:09:21.296317+00', 1, '{"Adjustment":{"MadeAt":"2027-01-01T11:09:21.296317Z","Part":1,"Body":{"Kind":"void","Reason":"scenario","MadeBy":"tester","Selected":4,"CountersChanged":1,"ViewsChange":-4,"MicrosecondsChange":-90047123456.0,"Items":[["012c318e-0f11-450f-8595-6e259878d820", null, null, null], ["75a3e76e-8468-432d-8aef-9c03e9b3fe69", null, null, null], ["94575a69-ac81-4cad-ad06-2ba073fa7488", null, null, null], ["a8ee2510-c2f1-4734-bcf1-b5c59c58e61f", null, null, null]]}}}', true, NULL);
INSERT INTO engagement.decisions VALUES ('Undoing', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:09:21.296317+00', 1, '{"Undoing":{"MadeAt":"2027-01-01T11:09:21.296317Z","UndoneAt":"2027-01-01T11:09:21.380683Z","UndoneBy":"tester","Reason":null}}', true, NULL);
INSERT INTO engagement.erasures VALUES ('23ede074-c491-8095-6c67-e86aef921969', '2027-01-01 11:08:54.27609+00', 7, '{"<prefix>pin.selections.selection-shared.v1": [1, 0, 0, 2, 0, 0], "<prefix>pin.selections.selection-created.v1": [0, 2, 0, 1, 0, 0], "<prefix>pin.selections.selection-deleted.v1": [0, 1, 0, 0, 0, 0], "<prefix>pin.selections.selection-updated.v1": [0, 0, 0, 1, 0, 0], "<prefix>pin.selections.selection-item-added.v1": [0, 0, 0, 2, 0, 0], "<prefix>pin.user-activity.property-object-view-ended.v1": [9, 0, 0, 4, 0, 0]}', NULL, NULL);
INSERT INTO engagement.leases VALUES ('self-audit', '5c1b59fd-0f92-43ca-8ba6-c0cf68404eb5', '2027-01-01 11:09:32.026774+00');
INSERT INTO engagement.leases VALUES ('actions', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:09:17.320087+00');
INSERT INTO engagement.leases VALUES ('crm', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:09:17.320853+00');
INSERT INTO engagement.leases VALUES ('funnel', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:09:17.321219+00');
INSERT INTO engagement.leases VALUES ('jobs', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:09:17.32179+00');
INSERT INTO engagement.leases VALUES ('popularity', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:09:17.322206+00');
INSERT INTO engagement.leases VALUES ('relay', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:09:17.322602+00');
INSERT INTO engagement.leases VALUES ('dev-stats', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:09:33.047559+00');
INSERT INTO engagement.leases VALUES ('views', '00000000-0000-0000-0000-000000000000', '2027-01-01 11:09:37.720057+00');
INSERT INTO engagement.losses VALUES ('crm', 'expired', 1);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (15, '<prefix>pin.selections.selection-updated.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306233', '\x7b224d6573736167654964223a2230316132643066302d323061372d373663642d383638312d373432353633633235356663222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032372d30312d30315431313a30383a34372e3635303931365a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306233222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a332c224e616d65223a22426568696e64207468652072656675736564206576656e74222c224368616e6765223a2244657461696c73222c224974656d73436f756e74223a307d', '[["message-id","01a2d0f0-20a7-76cd-8681-742563c255fc"],["message-type","SelectionUpdatedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2027-01-01 11:08:47.648693+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (14, '<prefix>pin.selections.selection-updated.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306233', '\x7b224d6573736167654964223a2230316132643066302d323038342d373434612d396565342d343266643830333061383134222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032372d30312d30315431313a30383a34372e3631353431365a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306233222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a322c224e616d65223a22f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0f09f8fa0222c224368616e6765223a2244657461696c73222c224974656d73436f756e74223a307d', '[["message-id","01a2d0f0-2084-744a-9ee4-42fd8030a814"],["message-type","SelectionUpdatedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2027-01-01 11:08:47.606359+00', 6, 'MessageSizeTooLarge (Broker: Message size too large)', '2027-01-01 11:09:03.602056+00');
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (30, '<prefix>pin.engagement.decision-copied.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030303030', '\x7b224d6573736167654964223a2230316132643066302d613432322d373134632d386332392d623864303631383930346433222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032372d30312d30315431313a30393a32312e3331343731325a222c2241646a7573746d656e74223a7b224d6164654174223a22323032372d30312d30315431313a30393a32312e3239363331375a222c2250617274223a312c22426f6479223a7b224b696e64223a22766f6964222c22526561736f6e223a227363656e6172696f222c224d6164654279223a22746573746572222c2253656c6563746564223a342c22436f756e746572734368616e676564223a312c2256696577734368616e6765223a2d342c224d6963726f7365636f6e64734368616e6765223a2d39303034373132333435362e302c224974656d73223a5b5b2230313263333138652d306631312d343530662d383539352d366532353938373864383230222c206e756c6c2c206e756c6c2c206e756c6c5d2c205b2237356133653736652d383436382d343332642d386165662d396330336539623366653639222c206e756c6c2c206e756c6c2c206e756c6c5d2c205b2239343537356136392d616338312d346361642d616430362d326261303733666137343838222c206e756c6c2c206e756c6c2c206e756c6c5d2c205b2261386565323531302d633266312d343733342d626366312d623563353963353865363166222c206e756c6c2c206e756c6c2c206e756c6c5d5d7d7d7d', '[["message-id","01a2d0f0-a422-714c-8c29-b8d0618904d3"],["message-type","DecisionCopiedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2027-01-01 11:09:21.296317+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (31, '<prefix>pin.engagement.decision-copied.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030303030', '\x7b224d6573736167654964223a2230316132643066302d613437632d373739652d616332312d343335363961663137626437222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032372d30312d30315431313a30393a32312e3430343334345a222c22556e646f696e67223a7b224d6164654174223a22323032372d30312d30315431313a30393a32312e3239363331375a222c22556e646f6e654174223a22323032372d30312d30315431313a30393a32312e3338303638335a222c22556e646f6e654279223a22746573746572222c22526561736f6e223a6e756c6c7d7d', '[["message-id","01a2d0f0-a47c-779e-ac21-43569af17bd7"],["message-type","DecisionCopiedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2027-01-01 11:09:21.380683+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (33, '<prefix>pin.selections.selection-updated.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306231', '\x7b224d6573736167654964223a2230316132643066302d623730632d373763322d393264372d643938643065643465626339222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032372d30312d30315431313a30393a32362e3135353939365a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306231222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a372c224e616d65223a22d0a320d180d0b5d0bad0b8222c224368616e6765223a224974656d73222c224974656d73436f756e74223a337d', '[["message-id","01a2d0f0-b70c-77c2-92d7-d98d0ed4ebc9"],["message-type","SelectionUpdatedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2027-01-01 11:09:26.154354+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (34, '<prefix>pin.selections.selection-item-added.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030306231', '\x7b224d6573736167654964223a2230316132643066302d623730642d373535632d396463322d623338333961636633616530222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032372d30312d30315431313a30393a32362e3135353939365a222c2253656c656374696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306231222c224f776e65724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2256657273696f6e223a382c2253656c656374696f6e4974656d4964223a2230316132643066302d623730632d373763322d393264372d643938633233616132346639222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303033227d', '[["message-id","01a2d0f0-b70d-755c-9dc2-b3839acf3ae0"],["message-type","SelectionItemAddedKafkaEvent"],["content-type","application/json"]]', 'ordered', '2027-01-01 11:09:26.154354+00', 0, NULL, NULL);
INSERT INTO engagement.outbox OVERRIDING SYSTEM VALUE VALUES (35, '<prefix>pin.user-activity.property-object-view-ended.v1', '\x30303030303030302d303030302d303030302d303030302d303030303030303030303031', '\x7b224d6573736167654964223a2230316132643066302d623731632d373563352d383839342d396538336464323135343431222c22436f6e747261637456657273696f6e223a312c224f636375727265644174223a22323032372d30312d30315431313a30393a32362e3137323932325a222c2250726f70657274794f626a656374566965774964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306332222c2250726f70657274794f626a6563744964223a2230303030303030302d303030302d303030302d303030302d303030303030303030303031222c22557365724964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306131222c2253657373696f6e4964223a2230303030303030302d303030302d303030302d303030302d303030303030303030306431222c22537461727465644174223a22323032372d30312d30315431313a30393a32362e3136303631365a222c224c61737441637469766974794174223a22323032372d30312d30315431313a30393a32362e3137323932325a222c224475726174696f6e5365636f6e6473223a307d', '[["message-id","01a2d0f0-b71c-75c5-8894-9e83dd215441"],["message-type","PropertyObjectViewEndedKafkaEvent"],["content-type","application/json"]]', 'unordered', '2027-01-01 11:09:26.171884+00', 0, NULL, NULL);
INSERT INTO engagement.schema_history VALUES (1, 'consuming', '2027-01-01T11:08:46.813899782Z', '4867981269575256188');
INSERT INTO engagement.schema_history VALUES (2, 'view_counters', '2027-01-01T11:08:46.813950177Z', '2721496096789239428');
INSERT INTO engagement.schema_history VALUES (3, 'outbox', '2027-01-01T11:08:46.813955235Z', '15521992539748417433');
INSERT INTO engagement.schema_history VALUES (4, 'selections', '2027-01-01T11:08:46.813959401Z', '9870487259588850703');
INSERT INTO engagement.schema_history VALUES (5, 'raw_views', '2027-01-01T11:08:46.813963207Z', '16117141850573309759');
INSERT INTO engagement.schema_history VALUES (6, 'feeds', '2027-01-01T11:08:46.813967383Z', '7099428249721112450');
INSERT INTO engagement.schema_history VALUES (7, 'fingerprints', '2027-01-01T11:08:46.813970888Z', '12022653146052703400');
INSERT INTO engagement.schema_history VALUES (8, 'adjustments', '2027-01-01T11:08:46.813974283Z', '11042038057599148087');
INSERT INTO engagement.schema_history VALUES (9, 'popularity', '2027-01-01T11:08:46.813977869Z', '11498614848877018787');
INSERT INTO engagement.schema_history VALUES (10, 'erasures', '2027-01-01T11:08:46.813982556Z', '11044827062932268297');
INSERT INTO engagement.schema_history VALUES (11, 'consumer_activity', '2027-01-01T11:08:46.813986341Z', '3641768084119903620');
INSERT INTO engagement.schema_history VALUES (12, 'settings', '2027-01-01T11:08:46.813989897Z', '17601035580639666629');
INSERT INTO engagement.schema_history VALUES (13, 'decisions', '2027-01-01T11:08:46.813993462Z', '11114980187539055255');
INSERT INTO engagement.schema_history VALUES (14, 'popularity_zone', '2027-01-01T11:08:46.813997328Z', '5835904150901119377');
INSERT INTO engagement.schema_history VALUES (15, 'sessions', '2027-01-01T11:08:46.814001093Z', '3056788498545779201');
INSERT INTO engagement.schema_history VALUES (16, 'self_audit', '2027-01-01T11:08:46.814004669Z', '2981581799635903819');
INSERT INTO engagement.schema_history VALUES (17, 'links', '2027-01-01T11:08:46.814008334Z', '14196834948614288427');
INSERT INTO engagement.schema_history VALUES (18, 'dev_stats', '2027-01-01T11:08:46.81401256Z', '3250319031351698726');
INSERT INTO engagement.schema_history VALUES (19, 'pending_corrections', '2027-01-01T11:08:46.814016076Z', '16559510357009607885');
INSERT INTO engagement.schema_history VALUES (20, 'sending_arrival', '2027-01-01T11:08:46.814019901Z', '3192870101791335269');
INSERT INTO engagement.schema_history VALUES (21, 'one_queue', '2027-01-01T11:08:46.814023717Z', '13274010823290762624');
INSERT INTO engagement.schema_history VALUES (22, 'leases_losses_decisions', '2027-01-01T11:08:46.814027683Z', '16515174978682949257');
INSERT INTO engagement.schema_history VALUES (23, 'link_codes', '2027-01-01T11:08:46.814031318Z', '4381495295869613583');
INSERT INTO engagement.schema_history VALUES (24, 'indexes', '2027-01-01T11:08:46.814034784Z', '3631893190797350751');
INSERT INTO engagement.schema_history VALUES (25, 'open_views', '2027-01-01T11:08:46.814038339Z', '14239654577519137594');
INSERT INTO engagement.schema_history VALUES (26, 'shorter_forgotten_views', '2027-01-01T11:08:46.814042074Z', '8789441920670729897');
INSERT INTO engagement.schema_history VALUES (27, 'indexes', '2027-01-01T11:08:46.814045449Z', '2974157392554179935');
INSERT INTO engagement.settings VALUES ('highest_view_max_duration_seconds', '100000', '2027-01-01 11:08:52.963099+00');
INSERT INTO engagement.settings VALUES ('view_idle_seconds', '3600', '2027-01-01 11:09:26.101806+00');
INSERT INTO popularity.days VALUES ('00000000-0000-0000-0000-000000000002', '2026-03-01', 4, 4, 90047123456);
INSERT INTO popularity.days VALUES ('00000000-0000-0000-0000-000000000001', '2026-03-02', 1, 1, 12000000);
INSERT INTO popularity.days VALUES ('00000000-0000-0000-0000-000000000001', '2027-01-01', 4, 3, 86401000000);
INSERT INTO popularity.ranking_entries VALUES ('00000000-0000-0000-0000-000000000001', 1, 2, 3, '2027-01-01 11:09:03.118274+00', NULL);
INSERT INTO popularity.ranking_entries VALUES ('00000000-0000-0000-0000-000000000001', 7, 2, 3, '2027-01-01 11:09:03.118274+00', NULL);
INSERT INTO popularity.ranking_entries VALUES ('00000000-0000-0000-0000-000000000001', 30, 2, 3, '2027-01-01 11:09:03.118274+00', NULL);
INSERT INTO popularity.rankings VALUES ('2027-01-01 11:08:48.027348+00', '2027-01-01', true, '00000000-0000-0000-0000-000000000000', true);
INSERT INTO popularity.rankings VALUES ('2027-01-01 11:09:03.118274+00', '2027-01-01', false, '00000000-0000-0000-0000-000000000002', true);
INSERT INTO popularity.sign_ins VALUES ('00000000-0000-0000-0000-0000000000d1', '00000000-0000-0000-0000-0000000000a1', '2027-01-01 11:08:47.682734+00', '2027-01-01');
INSERT INTO popularity.sign_ins VALUES ('00000000-0000-0000-0000-0000000000d2', '00000000-0000-0000-0000-0000000000a2', '2027-01-01 11:08:47.49128+00', '2027-01-01');
INSERT INTO popularity.state VALUES (true, 'UTC', '2027-01-01 11:08:54.076191+00', '2027-01-01 11:08:52.053166+00');
INSERT INTO popularity.views VALUES ('01a2d0f0-2003-73c6-aac0-288ad9f18f63', '00000000-0000-0000-0000-000000000001', 0, '2027-01-01', '2027-01-01', true, 'known', '00000000-0000-0000-0000-0000000000a2', NULL);
INSERT INTO popularity.views VALUES ('012c318e-0f11-450f-8595-6e259878d820', '00000000-0000-0000-0000-000000000002', 40123456, '2026-03-01', '2026-03-01', true, 'anonymous', NULL, NULL);
INSERT INTO popularity.views VALUES ('94575a69-ac81-4cad-ad06-2ba073fa7488', '00000000-0000-0000-0000-000000000002', 0, '2026-03-01', '2026-03-01', true, 'anonymous', NULL, NULL);
INSERT INTO popularity.views VALUES ('a8ee2510-c2f1-4734-bcf1-b5c59c58e61f', '00000000-0000-0000-0000-000000000002', 7000000, '2026-03-01', '2026-03-01', true, 'anonymous', NULL, NULL);
INSERT INTO popularity.views VALUES ('01a2d0f0-1fe6-763a-8323-1f61c920a15b', '00000000-0000-0000-0000-000000000001', 0, '2027-01-01', '2027-01-01', true, 'known', '00000000-0000-0000-0000-0000000000a2', '00000000-0000-0000-0000-0000000000d2');
INSERT INTO popularity.views VALUES ('75a3e76e-8468-432d-8aef-9c03e9b3fe69', '00000000-0000-0000-0000-000000000002', 90000000000, '2026-03-01', '2026-03-01', true, 'anonymous', NULL, NULL);
INSERT INTO popularity.views VALUES ('00000000-0000-0000-0000-0000000000c1', '00000000-0000-0000-0000-000000000001', 12000000, '2026-03-02', '2027-01-01', true, 'known', '00000000-0000-0000-0000-0000000000a1', NULL);
INSERT INTO popularity.views VALUES ('01a2d0f0-3a45-7703-b27f-150a23512469', '00000000-0000-0000-0000-000000000001', 0, '2027-01-01', '2027-01-01', true, 'anonymous', NULL, NULL);
INSERT INTO popularity.views VALUES ('217183bd-28b7-4551-b959-5c4779969450', '00000000-0000-0000-0000-000000000001', 86401000000, '2027-01-01', '2027-01-01', true, 'known', '00000000-0000-0000-0000-0000000000a6', NULL);
INSERT INTO popularity.windows VALUES ('00000000-0000-0000-0000-000000000001', '2026-12-31', '\x00000000000000000000000400000003000000000000000000000000000000000000000400000003000000040000000300000004000000030000000400000003000000040000000300000004000000030000000400000003000000000000000000000000000000000000000400000003000000040000000300000004000000030000000400000003000000040000000300000004000000030000000400000003000000040000000300000004000000030000000400000003000000040000000300000004000000030000000400000003000000040000000300000004000000030000000400000003000000040000000300000004000000030000000400000003000000040000000300000004000000030000000400000003000000040000000300000004000000030000000400000003000000040000000300000004000000030000000400000003000000040000000300000004000000030000000000000000', false);
INSERT INTO selections.selections VALUES ('00000000-0000-0000-0000-0000000000b2', '00000000-0000-0000-0000-0000000000a1', 'У реки', 'It''s "quiet" 🏠', '9aea16e496594c04b94b7698964727e4', 2, '{}', '{}', '{}', '2027-01-01 11:08:47.230934+00', '2027-01-01 11:08:47.590411+00', true);
INSERT INTO selections.selections VALUES ('00000000-0000-0000-0000-0000000000b3', '00000000-0000-0000-0000-0000000000a1', 'Behind the refused event', NULL, '4c8c2bd221c342c0bda41c2951d5ceaa', 3, '{}', '{}', '{}', '2027-01-01 11:08:47.273098+00', '2027-01-01 11:08:47.650916+00', false);
INSERT INTO selections.selections VALUES ('00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', 'У реки', 'It''s "quiet" 🏠', 'f635e820f85c4a4fa7d797e3085f2734', 8, '{01a2d0f0-1f42-7392-b074-895472181502,01a2d0f0-1f42-7392-b074-8953c326b15c,01a2d0f0-b70c-77c2-92d7-d98c23aa24f9}', '{00000000-0000-0000-0000-000000000002,00000000-0000-0000-0000-000000000001,00000000-0000-0000-0000-000000000003}', '{"2027-01-01 11:08:47.298026+00","2027-01-01 11:08:47.298026+00","2027-01-01 11:09:26.155996+00"}', '2027-01-01 11:08:47.197168+00', '2027-01-01 11:09:26.155996+00', false);
INSERT INTO selections.shares VALUES ('01a2d0f0-1f63-70c2-a2a8-5f68c1526ccf', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a4', '2027-01-01 11:08:47.33196+00', NULL, '2027-01-01 11:08:47.400086+00');
INSERT INTO selections.shares VALUES ('01a2d0f0-1fbf-7790-9ea6-590b66639fa8', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a2', '2027-01-01 11:08:47.423829+00', 'da5e2b0178354b9ea7429ba468f9c4a0', NULL);
INSERT INTO selections.snapshots VALUES ('00000000-0000-0000-0000-0000000000b4', '2027-01-01 11:08:47.580102+00', 'a-service', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', 'У реки', 'It''s "quiet" 🏠', 'f635e820f85c4a4fa7d797e3085f2734', 6, '{01a2d0f0-1f42-7392-b074-8953c326b15c,01a2d0f0-1f42-7392-b074-895472181502}', '{00000000-0000-0000-0000-000000000001,00000000-0000-0000-0000-000000000002}', '{"2027-01-01 11:08:47.298026+00","2027-01-01 11:08:47.298026+00"}', '2027-01-01 11:08:47.197168+00', '2027-01-01 11:08:47.423829+00', false);
INSERT INTO user_activity.adjusted_counters VALUES (1, '00000000-0000-0000-0000-000000000001', 3, 0, '2027-01-01 11:08:47.682734+00', 2, 0, '2027-01-01 11:08:47.49128+00');
INSERT INTO user_activity.adjusted_counters VALUES (2, '00000000-0000-0000-0000-000000000001', 3, 0, '2027-01-01 11:08:47.682734+00', 3, 12000000, '2027-01-01 11:08:47.49128+00');
INSERT INTO user_activity.adjusted_counters VALUES (3, '00000000-0000-0000-0000-000000000001', 3, 12000000, '2027-01-01 11:08:47.49128+00', 6, 16500000, '2027-01-01 11:08:47.49128+00');
INSERT INTO user_activity.adjusted_counters VALUES (4, '00000000-0000-0000-0000-000000000002', 4, 90047123456, '2026-03-01 09:00:10+00', 0, 0, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('00000000-0000-0000-0000-0000000000c1', 1, NULL, NULL, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('00000000-0000-0000-0000-0000000000c1', 2, '00000000-0000-0000-0000-000000000001', 12000000, '2026-03-02 09:00:00+00');
INSERT INTO user_activity.adjusted_views VALUES ('012c318e-0f11-450f-8595-6e259878d820', 4, NULL, NULL, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('75a3e76e-8468-432d-8aef-9c03e9b3fe69', 4, NULL, NULL, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('94575a69-ac81-4cad-ad06-2ba073fa7488', 4, NULL, NULL, NULL);
INSERT INTO user_activity.adjusted_views VALUES ('a8ee2510-c2f1-4734-bcf1-b5c59c58e61f', 4, NULL, NULL, NULL);
INSERT INTO user_activity.counter_proof VALUES (true, '2027-01-01 11:08:46.777359+00', '2027-01-01 11:08:52.381342+00', '2027-01-01 11:08:51.356297+00', 1, 8192, '2027-01-01 11:09:06.777359+00');
INSERT INTO user_activity.link_uses VALUES ('01a2d0f0-1f86-7733-a516-9502f783571c', 'VisitSelectionLink', '2027-01-01 11:08:47.375799+00', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000a4', NULL, NULL);
INSERT INTO user_activity.link_uses VALUES ('01a2d0f0-1fd3-7017-9e4a-0784e3017eb3', 'VisitSelectionLink', '2027-01-01 11:08:47.450306+00', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000a2', NULL, '00000000-0000-0000-0000-0000000000d2');
INSERT INTO user_activity.link_uses VALUES ('01a2d0f0-1ff9-7128-a787-bce7612da381', 'VisitSelectionLink', '2027-01-01 11:08:47.483916+00', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000a2', '00000000-0000-0000-0000-0000000000a2', NULL);
INSERT INTO user_activity.link_uses VALUES ('01a2d0f0-2022-7213-8d9c-73ef1905616d', 'VisitSelectionLink', '2027-01-01 11:08:47.535899+00', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', NULL, NULL, NULL);
INSERT INTO user_activity.link_uses VALUES ('01a2d0f0-2045-73c6-a8f6-279eaf7a7053', 'CopySelectionLink', '2027-01-01 11:08:47.563017+00', '00000000-0000-0000-0000-0000000000b1', '00000000-0000-0000-0000-0000000000a1', NULL, '00000000-0000-0000-0000-0000000000a1', NULL);
INSERT INTO user_activity.open_views VALUES ('00000000-0000-0000-0000-0000000000c3', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000d1', '2027-01-01 11:09:26.178886+00', '2027-01-01 11:09:26.185838+00', 6952, NULL, NULL);
INSERT INTO user_activity.opening_totals VALUES ('00000000-0000-0000-0000-000000000001', 3, 3, 4500000, '2025-12-31 18:00:00+00');
INSERT INTO user_activity.pending_corrections VALUES ('f8acb020-b683-4ff7-9310-d2778e08182d', 0, 0, NULL, 0, 0, NULL, false);
INSERT INTO user_activity.property_object_view_ledger VALUES ('00000000-0000-0000-0000-0000000000c1', '00000000-0000-0000-0000-000000000001', 0, '2027-01-01 11:08:47.682734+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('01a2d0f0-1fe6-763a-8323-1f61c920a15b', '00000000-0000-0000-0000-000000000001', 0, '2027-01-01 11:08:47.462643+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('01a2d0f0-2003-73c6-aac0-288ad9f18f63', '00000000-0000-0000-0000-000000000001', 0, '2027-01-01 11:08:47.49128+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('012c318e-0f11-450f-8595-6e259878d820', '00000000-0000-0000-0000-000000000002', 40123456, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('94575a69-ac81-4cad-ad06-2ba073fa7488', '00000000-0000-0000-0000-000000000002', 0, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('a8ee2510-c2f1-4734-bcf1-b5c59c58e61f', '00000000-0000-0000-0000-000000000002', 7000000, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('75a3e76e-8468-432d-8aef-9c03e9b3fe69', '00000000-0000-0000-0000-000000000002', 90000000000, '2026-03-01 09:00:10+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('01a2d0f0-3a45-7703-b27f-150a23512469', '00000000-0000-0000-0000-000000000001', 0, '2027-01-01 11:08:54.213572+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('43fe865d-5117-4167-852b-0642e6d7068d', '00000000-0000-0000-0000-000000000001', 10000000, '2027-01-01 11:09:21.41689+00');
INSERT INTO user_activity.property_object_view_ledger VALUES ('217183bd-28b7-4551-b959-5c4779969450', '00000000-0000-0000-0000-000000000001', 86401000000, '2027-01-01 11:09:22.739558+00');
INSERT INTO user_activity.property_object_view_stats VALUES ('00000000-0000-0000-0000-000000000002', 4, '25:00:47.123456', '2026-03-01 09:00:10+00', '2027-01-01 11:09:21.409064+00');
INSERT INTO user_activity.property_object_view_stats VALUES ('00000000-0000-0000-0000-000000000001', 9, '24:00:27.5', '2027-01-01 11:09:22.739558+00', '2027-01-01 11:09:25.893611+00');
INSERT INTO user_activity.property_object_views VALUES ('01a2d0f0-1fe6-763a-8323-1f61c920a15b', '00000000-0000-0000-0000-000000000001', NULL, '00000000-0000-0000-0000-0000000000d2', '2027-01-01 11:08:47.462643+00', '2027-01-01 11:08:47.462643+00', 0, '2027-01-01 11:08:47.473002+00', NULL);
INSERT INTO user_activity.property_object_views VALUES ('01a2d0f0-2003-73c6-aac0-288ad9f18f63', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a2', '00000000-0000-0000-0000-0000000000d2', '2027-01-01 11:08:47.49128+00', '2027-01-01 11:08:47.49128+00', 0, '2027-01-01 11:08:47.503587+00', NULL);
INSERT INTO user_activity.property_object_views VALUES ('00000000-0000-0000-0000-0000000000c1', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000d1', '2027-01-01 11:08:47.668898+00', '2027-01-01 11:08:47.682734+00', 0, '2027-01-01 11:08:47.684137+00', NULL);
INSERT INTO user_activity.property_object_views VALUES ('00000000-0000-0000-0000-0000000000c2', '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000d1', '2027-01-01 11:09:26.160616+00', '2027-01-01 11:09:26.172922+00', 0, '2027-01-01 11:09:26.175315+00', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2d0f0-1ee7-7256-83e0-3745b79499b4', '2027-01-01 11:08:47.197168+00', 1, 'CreateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2d0f0-1f03-76b9-adbc-acf26f01658f', '2027-01-01 11:08:47.230934+00', 1, 'CreateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b2', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2d0f0-1f32-72cd-8c90-3c85fad73634', '2027-01-01 11:08:47.273098+00', 1, 'CreateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b3', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2d0f0-206e-71ac-974b-bff32b4924b7', '2027-01-01 11:08:47.590411+00', 2, 'DeleteSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b2', NULL, NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2d0f0-1f44-752d-9fe8-0acff7ca9176', '2027-01-01 11:08:47.298026+00', 2, 'UpdateSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2d0f0-1f44-752d-9fe8-0ad0d8b0b80e', '2027-01-01 11:08:47.298026+00', 3, 'AddToSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', NULL, '00000000-0000-0000-0000-000000000001');
INSERT INTO user_activity.user_actions VALUES ('01a2d0f0-1f44-752d-9fe8-0ad1d71002ef', '2027-01-01 11:08:47.298026+00', 4, 'AddToSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', NULL, '00000000-0000-0000-0000-000000000002');
INSERT INTO user_activity.user_actions VALUES ('01a2d0f0-1f6e-7565-8872-fbdfbc59e375', '2027-01-01 11:08:47.33196+00', 5, 'ShareSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('01a2d0f0-1fc5-715b-b384-91ae459f220c', '2027-01-01 11:08:47.423829+00', 6, 'ShareSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b1', 'У реки', NULL);
INSERT INTO user_activity.user_actions VALUES ('f1038a10-8346-4f7e-bf4d-db510df5c7e2', '2026-03-01 09:00:00.123456+00', 1, 'ShareSelection', '00000000-0000-0000-0000-0000000000a1', '00000000-0000-0000-0000-0000000000b5', 'Printed', NULL);
INSERT INTO user_activity.view_adjustments VALUES (1, 'void', 'scenario', 'tester', '2027-01-01 11:08:53.218545+00', NULL, 'tester', '2027-01-01 11:08:53.318977+00', 1, 1, -1, 0, false);
INSERT INTO user_activity.view_adjustments VALUES (2, 'amend', 'scenario', 'tester', '2027-01-01 11:08:53.414173+00', NULL, NULL, NULL, 1, 1, 0, 12000000, false);
INSERT INTO user_activity.view_adjustments VALUES (3, 'import-totals', 'scenario', 'tester', '2027-01-01 11:08:53.521268+00', NULL, NULL, NULL, 1, 1, 3, 4500000, false);
INSERT INTO user_activity.view_adjustments VALUES (4, 'void', 'scenario', 'tester', '2027-01-01 11:09:21.296317+00', NULL, 'tester', '2027-01-01 11:09:21.380683+00', 4, 1, -4, -90047123456, false);
SELECT pg_catalog.setval('dev_stats.queued_facts_row_id_seq', 2, true);
SELECT pg_catalog.setval('engagement.changes_id_seq', 18, true);
SELECT pg_catalog.setval('engagement.dead_letters_id_seq', 16, true);
SELECT pg_catalog.setval('engagement.outbox_id_seq', 35, true);
ALTER TABLE ONLY crm.selection_attachments
    ADD CONSTRAINT selection_attachments_pkey PRIMARY KEY (source_message_id);
ALTER TABLE ONLY dev_stats.placements
    ADD CONSTRAINT placements_pkey PRIMARY KEY (property_object_id);
ALTER TABLE ONLY dev_stats.queued_facts
    ADD CONSTRAINT queued_facts_pkey PRIMARY KEY (row_id);
ALTER TABLE ONLY dev_stats.selection_additions
    ADD CONSTRAINT selection_additions_pkey PRIMARY KEY (source_message_id);
ALTER TABLE ONLY dev_stats.state
    ADD CONSTRAINT state_pkey PRIMARY KEY (is_only_row);
ALTER TABLE ONLY engagement.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY engagement.consumer_offsets
    ADD CONSTRAINT consumer_offsets_pkey PRIMARY KEY (consumer, topic, partition);
ALTER TABLE ONLY engagement.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY engagement.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (kind, subject, made_at, part);
ALTER TABLE ONLY engagement.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (person_hash);
ALTER TABLE ONLY engagement.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (name);
ALTER TABLE ONLY engagement.losses
    ADD CONSTRAINT losses_pkey PRIMARY KEY (consumer, cause);
ALTER TABLE ONLY engagement.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY engagement.schema_history
    ADD CONSTRAINT schema_history_pkey PRIMARY KEY (version);
ALTER TABLE ONLY engagement.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY engagement.dead_letters
    ADD CONSTRAINT uq_dead_letters_record UNIQUE (consumer, topic, partition, record_offset, record_timestamp);
ALTER TABLE ONLY popularity.days
    ADD CONSTRAINT days_pkey PRIMARY KEY (property_object_id, day);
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
ALTER TABLE ONLY user_activity.open_views
    ADD CONSTRAINT open_views_pkey PRIMARY KEY (id);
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
CREATE INDEX ix_selection_attachments_investor ON crm.selection_attachments USING btree (investor_id);
CREATE INDEX ix_selection_attachments_lead ON crm.selection_attachments USING btree (agent_id, investor_id, occurred_at, version, source_message_id) INCLUDE (stored_at);
CREATE INDEX ix_queued_facts_id ON dev_stats.queued_facts USING btree (id);
CREATE INDEX ix_queued_facts_viewer ON dev_stats.queued_facts USING btree (viewer_id);
CREATE INDEX ix_selection_additions_object ON dev_stats.selection_additions USING btree (property_object_id, selection_item_id);
CREATE INDEX ix_changes_queue ON engagement.changes USING btree (consumer, subject, id);
CREATE INDEX ix_dead_letters_open ON engagement.dead_letters USING btree (id) INCLUDE (consumer, code) WHERE (state = 'open'::text);
CREATE INDEX ix_decisions_lost_in_order ON engagement.decisions USING btree (((kind = ANY (ARRAY['Adjustment'::text, 'Undoing'::text, 'TimeZone'::text]))), made_at, kind) WHERE (lost_since IS NOT NULL);
CREATE INDEX ix_decisions_uncopied ON engagement.decisions USING btree (made_at, part) WHERE (NOT is_copied);
CREATE INDEX ix_erasures_unfinished ON engagement.erasures USING btree (person_hash) WHERE ((topic_ends IS NULL) OR (begun_at IS NOT NULL));
CREATE INDEX ix_outbox_copies ON engagement.outbox USING btree ((((headers -> 5) ->> 1)), (((headers -> 4) ->> 1))) WHERE (handling = 'copy'::text);
CREATE INDEX ix_outbox_due ON engagement.outbox USING btree (retry_at) WHERE (refusal IS NOT NULL);
CREATE INDEX ix_outbox_queue ON engagement.outbox USING btree (hashtextextended((topic || encode(SUBSTRING(COALESCE(key, '\x'::bytea) FROM 1 FOR 256), 'base64'::text)),
CASE
    WHEN ((refusal IS NULL) OR (handling = 'ordered'::text)) THEN (0)::bigint
    ELSE id
END), id);
CREATE INDEX ix_popularity_views_expiry ON popularity.views USING btree (latest_day) WHERE (viewer_id IS NOT NULL);
CREATE INDEX ix_popularity_views_tied ON popularity.views USING btree (session_id, viewer_id) WHERE (session_id <> viewer_id);
CREATE INDEX ix_popularity_views_viewer_day ON popularity.views USING btree (viewer_id, property_object_id, is_counted, day) WHERE (viewer_id IS NOT NULL);
CREATE INDEX ix_popularity_windows_unranked ON popularity.windows USING btree (property_object_id) WHERE (NOT is_ranked);
CREATE INDEX ix_ranking_entries_by_views ON popularity.ranking_entries USING btree (window_days, ((- views)), ((- viewers)), property_object_id);
CREATE UNIQUE INDEX ix_ranking_entries_latest ON popularity.ranking_entries USING btree (property_object_id, window_days) WHERE (valid_until IS NULL);
CREATE INDEX ix_ranking_entries_order ON popularity.ranking_entries USING btree (window_days, ((- viewers)), ((- views)), property_object_id);
CREATE INDEX ix_ranking_entries_replaced ON popularity.ranking_entries USING btree (valid_until) WHERE (valid_until IS NOT NULL);
CREATE INDEX ix_sign_ins_expiry ON popularity.sign_ins USING btree (latest_day);
CREATE INDEX ix_sign_ins_first ON popularity.sign_ins USING btree (session_id, first_view_at, user_id);
CREATE INDEX ix_sign_ins_user ON popularity.sign_ins USING btree (user_id);
CREATE INDEX ix_selections_deleted_owner ON selections.selections USING btree (owner_id) WHERE deleted;
CREATE INDEX ix_selections_owner ON selections.selections USING btree (owner_id, created_at, id) WHERE (NOT deleted);
CREATE INDEX ix_shares_investor ON selections.shares USING btree (investor_id);
CREATE INDEX ix_shares_latest ON selections.shares USING btree (selection_id, shared_at, id);
CREATE INDEX ix_shares_public_code ON selections.shares USING btree (public_code);
CREATE INDEX ix_snapshots_owner ON selections.snapshots USING btree (owner_id);
CREATE INDEX ix_snapshots_taker ON selections.snapshots USING btree ("right"(lower(translate(taken_by, '{}()-'::text, ''::text)), 32));
CREATE INDEX ix_adjusted_counters_adjustment ON user_activity.adjusted_counters USING brin (adjustment_id);
CREATE INDEX ix_link_uses_expiry ON user_activity.link_uses USING btree (occurred_at);
CREATE INDEX ix_link_uses_lead_visits ON user_activity.link_uses USING btree (owner_id, recipient_id) INCLUDE (type, occurred_at, user_id);
CREATE INDEX ix_link_uses_recipient ON user_activity.link_uses USING btree (recipient_id) WHERE (recipient_id IS NOT NULL);
CREATE INDEX ix_link_uses_selection ON user_activity.link_uses USING btree (selection_id);
CREATE INDEX ix_link_uses_user ON user_activity.link_uses USING btree (user_id, occurred_at, id) WHERE (user_id IS NOT NULL);
CREATE INDEX ix_open_views_object ON user_activity.open_views USING btree (property_object_id);
CREATE INDEX ix_open_views_session ON user_activity.open_views USING btree (session_id, user_id, started_at) WHERE (session_id IS NOT NULL);
CREATE INDEX ix_open_views_user ON user_activity.open_views USING btree (user_id, started_at, session_id) WHERE (user_id IS NOT NULL);
CREATE INDEX ix_property_object_view_stats_last_viewed ON user_activity.property_object_view_stats USING btree (last_viewed_at DESC);
CREATE INDEX ix_property_object_views_by_session ON user_activity.property_object_views USING btree (session_id, user_id, started_at) WHERE (session_id IS NOT NULL);
CREATE INDEX ix_property_object_views_closed ON user_activity.property_object_views USING btree (last_activity_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX ix_property_object_views_latest_closed_by_user ON user_activity.property_object_views USING btree (user_id, last_activity_at) INCLUDE (closed_at) WHERE ((closed_at IS NOT NULL) AND (user_id IS NOT NULL));
CREATE INDEX ix_property_object_views_objects_by_user ON user_activity.property_object_views USING btree (user_id, property_object_id, last_activity_at) INCLUDE (engaged_microseconds, closed_at) WHERE ((closed_at IS NOT NULL) AND (user_id IS NOT NULL));
CREATE INDEX ix_property_object_views_sessions_by_user ON user_activity.property_object_views USING btree (user_id, started_at, session_id) WHERE ((user_id IS NOT NULL) AND (session_id IS NOT NULL) AND (engaged_microseconds >= 0));
CREATE INDEX ix_user_actions_deletions ON user_activity.user_actions USING btree (selection_id) WHERE (type = 'DeleteSelection'::text);
CREATE INDEX ix_user_actions_feed ON user_activity.user_actions USING btree (user_id, occurred_at, version, source_message_id);
CREATE INDEX ix_user_actions_names ON user_activity.user_actions USING btree (selection_id, occurred_at, version, source_message_id) WHERE (selection_name IS NOT NULL);
ALTER TABLE ONLY selections.shares
    ADD CONSTRAINT shares_selection_id_fkey FOREIGN KEY (selection_id) REFERENCES selections.selections(id);
