-- A view lives here while it is open, and then moves to `property_object_views`. A query of that table still shows both
-- kinds, unless it says `ONLY`. A heartbeat writes no index entry, unless it gives the view its user.
CREATE TABLE user_activity.open_views (
    PRIMARY KEY (id),
    CONSTRAINT chk_open_views_open CHECK (closed_at IS NULL)
) INHERITS (user_activity.property_object_views)
WITH (fillfactor = 70, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false);

-- An instance of the release before fails from here on when it opens or closes a view.
ALTER TABLE user_activity.property_object_views
    ADD CONSTRAINT chk_property_object_views_closed CHECK (closed_at IS NOT NULL) NO INHERIT NOT VALID,
    RESET (autovacuum_vacuum_scale_factor);

WITH moved AS (DELETE FROM ONLY user_activity.property_object_views WHERE closed_at IS NULL RETURNING *)
INSERT INTO user_activity.open_views TABLE moved;

CREATE INDEX ix_open_views_object ON user_activity.open_views (property_object_id);
CREATE INDEX ix_open_views_user ON user_activity.open_views (user_id, started_at, session_id) WHERE user_id IS NOT NULL;
CREATE INDEX ix_open_views_session ON user_activity.open_views (session_id, user_id, started_at) WHERE session_id IS NOT NULL;
