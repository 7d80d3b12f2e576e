use async_trait::async_trait;
use domain_views::{Counter, Fault, ObjectId, Page, PageRequest, Session, UserViews};
use kernel::Cursor;
use uuid::Uuid;

use super::row::RAW_VIEWS;
use crate::Database;
use crate::columns::column;
use crate::counters::read::{cursor, read_counter};

/// The columns of a counter. An event carries the whole seconds of the stored duration, so these sums agree with the
/// counters.
macro_rules! counter_columns {
    () => {
        "property_object_id, count(*), make_interval(secs => sum(engaged_microseconds / 1000000)),
         max(last_activity_at) AS latest"
    };
}
pub(super) use counter_columns;

const OF_OBJECTS: &str = concat!(
    "SELECT ",
    counter_columns!(),
    " FROM ONLY user_activity.property_object_views
     WHERE user_id = $1 AND closed_at IS NOT NULL AND property_object_id = ANY($2) GROUP BY property_object_id"
);

// These two go back through the user's views until the page is full. They keep the view that gives an item its place,
// and sum only the items of the page. Each check is written so that only one index can serve it, in one look-up.
const LATEST: &str = concat!(
    "SELECT counter.* FROM (
        SELECT last_activity_at AS at, property_object_id AS object FROM ONLY user_activity.property_object_views view
        WHERE user_id = $1 AND closed_at < $5 AND last_activity_at <= coalesce($3::timestamptz, 'infinity')
          AND ($3 IS NULL OR last_activity_at < $3 OR property_object_id > $4)
          AND id = (SELECT id FROM ONLY user_activity.property_object_views
                    WHERE user_id = $1 AND property_object_id <= view.property_object_id AND closed_at < $5
                    ORDER BY property_object_id DESC, last_activity_at DESC LIMIT 1)
        ORDER BY at DESC, object LIMIT $2
    ) page, LATERAL (SELECT ",
    counter_columns!(),
    " FROM ONLY user_activity.property_object_views
      WHERE user_id = $1 AND property_object_id = object AND closed_at < $5 GROUP BY property_object_id) counter
    ORDER BY at DESC, object"
);
/// `engaged_microseconds >= 0` always holds. It is the condition of the index that only this page may use.
const SESSIONS: &str = "
    SELECT * FROM (
        SELECT DISTINCT started_at, session_id FROM user_activity.property_object_views view
        WHERE user_id = $1 AND session_id IS NOT NULL AND engaged_microseconds >= 0
          AND (started_at, session_id) < (coalesce($3::timestamptz, 'infinity'), $4)
          AND NOT EXISTS (SELECT FROM user_activity.property_object_views
                          WHERE session_id = view.session_id AND user_id = $1 AND started_at < view.started_at OFFSET 0)
        ORDER BY started_at DESC, session_id DESC LIMIT $2
    ) page, LATERAL (
        SELECT max(last_activity_at) AS last_activity_at, count(*) AS views, max(session_closed_at) AS closed_at,
            sum(engaged_microseconds / 1000000)::bigint AS seconds
        FROM user_activity.property_object_views WHERE session_id = page.session_id AND user_id = $1) session
    ORDER BY started_at DESC, session_id DESC";

#[async_trait]
impl UserViews for Database {
    async fn of_objects(&self, user: Uuid, objects: &[ObjectId]) -> Result<Vec<Counter>, Fault> {
        let rows = self.read(OF_OBJECTS, &[&user, &column(objects, |object| object.uuid())]).await?;
        Ok(column(&rows, read_counter))
    }

    async fn latest(&self, user: Uuid, mut page: PageRequest) -> Result<Page<Counter>, Fault> {
        let as_of = page.fix_time(self.list_time(&[RAW_VIEWS])).await?;
        let after_time = page.after.map(|cursor| cursor.at);
        let after_id = page.after.map(|cursor| cursor.id);
        let rows = self.read_page(LATEST, &[&user, &page.rows(), &after_time, &after_id, &as_of]).await?;
        let counters = rows.iter().map(read_counter).collect();
        Ok(page.cut(counters, cursor))
    }

    async fn sessions(&self, user: Uuid, page: PageRequest) -> Result<Page<Session>, Fault> {
        let after_time = page.after.map(|cursor| cursor.at);
        let after_id = page.after.map(|cursor| cursor.id);
        let rows = self.read_page(SESSIONS, &[&user, &page.rows(), &after_time, &after_id]).await?;
        let sessions = column(&rows, |row| Session {
            id: row.get::<_, Uuid>("session_id").into(),
            started_at: row.get("started_at"),
            last_activity_at: row.get("last_activity_at"),
            views: row.get::<_, i64>("views").unsigned_abs(),
            duration: time::Duration::seconds(row.get("seconds")),
            closed_at: row.get("closed_at"),
        });
        Ok(page.cut(sessions, |session| Cursor { at: session.started_at, number: 0, id: session.id.uuid() }))
    }
}
