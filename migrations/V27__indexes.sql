-- With this, a query for open views leaves the closed ones out.
ALTER TABLE user_activity.property_object_views VALIDATE CONSTRAINT chk_property_object_views_closed;
DROP INDEX CONCURRENTLY IF EXISTS user_activity.ix_property_object_views_open;
DROP INDEX CONCURRENTLY IF EXISTS user_activity.ix_property_object_views_open_by_object;
DROP INDEX CONCURRENTLY IF EXISTS user_activity.ix_property_object_views_open_by_session;
DROP INDEX CONCURRENTLY IF EXISTS user_activity.ix_property_object_views_open_by_user;

-- With each of these, a page or a step reads only its own rows.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_property_object_views_by_session
    ON user_activity.property_object_views (session_id, user_id, started_at) WHERE session_id IS NOT NULL;
DROP INDEX CONCURRENTLY IF EXISTS user_activity.ix_property_object_views_anonymous_by_session;
-- Its last condition always holds. Only the page of sessions states it, so no look-up of one session can choose this index.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_property_object_views_sessions_by_user
    ON user_activity.property_object_views (user_id, started_at, session_id)
    WHERE user_id IS NOT NULL AND session_id IS NOT NULL AND engaged_microseconds >= 0;
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_property_object_views_objects_by_user
    ON user_activity.property_object_views (user_id, property_object_id, last_activity_at) INCLUDE (engaged_microseconds, closed_at)
    WHERE closed_at IS NOT NULL AND user_id IS NOT NULL;
DROP INDEX CONCURRENTLY IF EXISTS user_activity.ix_property_object_views_closed_by_user;

CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_sign_ins_first ON popularity.sign_ins (session_id, first_view_at, user_id);
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_popularity_views_tied ON popularity.views (session_id, viewer_id) WHERE session_id <> viewer_id;
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_ranking_entries_by_views
    ON popularity.ranking_entries (window_days, (-views), (-viewers), property_object_id);

CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_shares_latest ON selections.shares (selection_id, shared_at, id);
DROP INDEX CONCURRENTLY IF EXISTS selections.ix_shares_selection;

CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_outbox_copies ON engagement.outbox ((headers -> 5 ->> 1), (headers -> 4 ->> 1)) WHERE handling = 'copy';
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_decisions_lost_in_order
    ON engagement.decisions ((kind IN ('Adjustment', 'Undoing', 'TimeZone')), made_at, kind) WHERE lost_since IS NOT NULL;
DROP INDEX CONCURRENTLY IF EXISTS engagement.ix_decisions_lost;
