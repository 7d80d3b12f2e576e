-- With this, a query for open views leaves the closed ones out.
ALTER TABLE user_activity.property_object_views VALIDATE CONSTRAINT chk_property_object_views_closed;
DROP INDEX CONCURRENTLY IF EXISTS user_activity.ix_property_object_views_open;
DROP INDEX CONCURRENTLY IF EXISTS user_activity.ix_property_object_views_open_by_object;
DROP INDEX CONCURRENTLY IF EXISTS user_activity.ix_property_object_views_open_by_session;
DROP INDEX CONCURRENTLY IF EXISTS user_activity.ix_property_object_views_open_by_user;
