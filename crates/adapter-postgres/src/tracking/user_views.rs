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
    " FROM user_activity.property_object_views
     WHERE user_id = $1 AND closed_at IS NOT NULL AND property_object_id = ANY($2) GROUP BY property_object_id"
);
const LATEST: &str = concat!(
    "SELECT ",
    counter_columns!(),
    " FROM user_activity.property_object_views WHERE user_id = $1 AND closed_at < $5 GROUP BY property_object_id
     HAVING $3::timestamptz IS NULL OR max(last_activity_at) < $3 OR (max(last_activity_at) = $3 AND property_object_id > $4)
     ORDER BY latest DESC, property_object_id LIMIT $2"
);

/// The open and the closed views have an index each.
const SESSIONS: &str = "
    SELECT session_id, min(started_at) AS started_at, max(last_activity_at) AS last_activity_at, count(*) AS views,
           sum(engaged_microseconds / 1000000)::bigint AS seconds, max(session_closed_at) AS closed_at
    FROM user_activity.property_object_views
    WHERE ((user_id = $1 AND closed_at IS NULL) OR (user_id = $1 AND closed_at IS NOT NULL)) AND session_id IS NOT NULL
    GROUP BY session_id
    HAVING $3::timestamptz IS NULL OR (min(started_at), session_id) < ($3, $4)
    ORDER BY started_at DESC, session_id DESC LIMIT $2";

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
        let rows = self.read(LATEST, &[&user, &page.rows(), &after_time, &after_id, &as_of]).await?;
        let counters = rows.iter().map(read_counter).collect();
        Ok(page.cut(counters, cursor))
    }

    async fn sessions(&self, user: Uuid, page: PageRequest) -> Result<Page<Session>, Fault> {
        let after_time = page.after.map(|cursor| cursor.at);
        let after_id = page.after.map(|cursor| cursor.id);
        let rows = self.read(SESSIONS, &[&user, &page.rows(), &after_time, &after_id]).await?;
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
