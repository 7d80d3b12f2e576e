-- What the three consumers of selection events keep. Each table has one immutable row for each message,
-- so its primary key is also that consumer's dedupe key.

CREATE TABLE user_activity.user_actions (
    source_message_id  uuid        PRIMARY KEY,
    occurred_at        timestamptz NOT NULL,
    version            bigint      NOT NULL,
    type               text        NOT NULL,
    user_id            uuid        NOT NULL,
    selection_id       uuid        NOT NULL,
    selection_name     text,
    property_object_id uuid
);

CREATE INDEX ix_user_actions_feed ON user_activity.user_actions (user_id, occurred_at, version, source_message_id);
CREATE INDEX ix_user_actions_names ON user_activity.user_actions (selection_id, occurred_at, version, source_message_id)
    WHERE selection_name IS NOT NULL;
CREATE INDEX ix_user_actions_deletions ON user_activity.user_actions (selection_id) WHERE type = 'DeleteSelection';

CREATE SCHEMA IF NOT EXISTS crm;

CREATE TABLE crm.selection_attachments (
    source_message_id uuid        PRIMARY KEY,
    occurred_at       timestamptz NOT NULL,
    version           bigint      NOT NULL,
    agent_id          uuid        NOT NULL,
    investor_id       uuid        NOT NULL,
    selection_id      uuid        NOT NULL,
    selection_name    text        NOT NULL
);

CREATE INDEX ix_selection_attachments_feed
    ON crm.selection_attachments (agent_id, investor_id, occurred_at, version, source_message_id);

CREATE SCHEMA IF NOT EXISTS dev_stats;

CREATE TABLE dev_stats.selection_additions (
    source_message_id  uuid PRIMARY KEY,
    selection_item_id  uuid NOT NULL,
    property_object_id uuid NOT NULL
);

CREATE INDEX ix_selection_additions_object ON dev_stats.selection_additions (property_object_id, selection_item_id);
