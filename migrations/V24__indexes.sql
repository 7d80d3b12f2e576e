-- These tables have writers, so their indexes are built concurrently. Each statement is sent by itself, outside a
-- transaction, and all of them are sent again if the migration is interrupted.

-- The relay reads a queue, which is the rows of one topic and key. `outbox/queries.rs` has the same expression.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_outbox_queue ON engagement.outbox ((
    hashtextextended(topic || encode(substring(coalesce(key, '') FOR 256), 'base64'),
                     CASE WHEN refusal IS NULL OR handling = 'ordered' THEN 0 ELSE id END)
), id);
DROP INDEX CONCURRENTLY IF EXISTS engagement.ix_outbox_waiting;
DROP INDEX CONCURRENTLY IF EXISTS engagement.ix_outbox_holding;

-- The open views: who is viewing an object now, closing a session, and erasing a user.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_property_object_views_open_by_object
    ON user_activity.property_object_views (property_object_id) WHERE closed_at IS NULL;
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_property_object_views_open_by_session
    ON user_activity.property_object_views (session_id) WHERE closed_at IS NULL AND session_id IS NOT NULL;
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_property_object_views_open_by_user
    ON user_activity.property_object_views (user_id) WHERE closed_at IS NULL AND user_id IS NOT NULL;

-- The closed views: a user's sums for each object, a lead's latest view, and what a signed-out client has looked at.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_property_object_views_closed_by_user
    ON user_activity.property_object_views (user_id, property_object_id) INCLUDE (engaged_microseconds, last_activity_at, closed_at)
    WHERE closed_at IS NOT NULL AND user_id IS NOT NULL;
DROP INDEX CONCURRENTLY IF EXISTS user_activity.ix_property_object_views_user;
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_property_object_views_latest_closed_by_user
    ON user_activity.property_object_views (user_id, last_activity_at) INCLUDE (closed_at)
    WHERE closed_at IS NOT NULL AND user_id IS NOT NULL;
DROP INDEX CONCURRENTLY IF EXISTS user_activity.ix_property_object_views_latest_by_user;
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_property_object_views_anonymous_by_session
    ON user_activity.property_object_views (session_id) WHERE closed_at IS NOT NULL AND user_id IS NULL AND session_id IS NOT NULL;

-- The days on which a viewer has viewed an object.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_popularity_views_viewer_day
    ON popularity.views (viewer_id, property_object_id, is_counted, day) WHERE viewer_id IS NOT NULL;
DROP INDEX CONCURRENTLY IF EXISTS popularity.ix_popularity_views_viewer;

-- Links and leads.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_shares_public_code ON selections.shares (public_code);
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_selection_attachments_lead
    ON crm.selection_attachments (agent_id, investor_id, occurred_at, version, source_message_id) INCLUDE (stored_at);
DROP INDEX CONCURRENTLY IF EXISTS crm.ix_selection_attachments_feed;
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_link_uses_lead_visits
    ON user_activity.link_uses (owner_id, recipient_id) INCLUDE (type, occurred_at, user_id);
DROP INDEX CONCURRENTLY IF EXISTS user_activity.ix_link_uses_lead;

-- The other rows that name a person. `personal_data/rows.rs` has the same expression for the taker of a snapshot.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_selections_deleted_owner ON selections.selections (owner_id) WHERE deleted;
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_shares_selection ON selections.shares (selection_id);
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_shares_investor ON selections.shares (investor_id);
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_snapshots_owner ON selections.snapshots (owner_id);
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_snapshots_taker
    ON selections.snapshots (right(lower(translate(taken_by, '{}()-', '')), 32));
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_selection_attachments_investor ON crm.selection_attachments (investor_id);
