//! How a tracked view is stored in a row.

use domain_views::{Fault, SessionId, TrackedView, UserId};
use time::Duration;
use tokio_postgres::Row;
use uuid::Uuid;

use crate::columns::column;
use crate::connection::{Connection, Parameters};

pub(super) const RAW_VIEWS: &str = "user_activity.property_object_views";

macro_rules! select_views {
    ($condition:literal) => {
        concat!(
            "SELECT id, property_object_id, user_id, session_id, started_at, last_activity_at, engaged_microseconds, closed_at
             FROM user_activity.property_object_views WHERE ",
            $condition
        )
    };
}
pub(super) use select_views;

// `id = ANY` makes the planner use the primary key, however many rows it expects from `unnest`.
// The lists that read closed views as of a time need a `closed_at` that was taken after the table's lock.
const UPDATE_MANY: &str = "
    UPDATE user_activity.property_object_views stored
    SET last_activity_at = new.last_activity_at, engaged_microseconds = new.engaged_microseconds,
        closed_at = CASE WHEN new.closed_at IS NOT NULL THEN greatest(new.closed_at, clock_timestamp()) END,
        user_id = new.user_id, started_at = new.started_at
    FROM unnest($1::uuid[], $2::timestamptz[], $3::bigint[], $4::timestamptz[], $5::uuid[], $6::timestamptz[])
        AS new (id, last_activity_at, engaged_microseconds, closed_at, user_id, started_at)
    WHERE stored.id = ANY($1) AND stored.id = new.id";

/// Stores the user, the engagement and the end of views that the transaction has locked.
pub(super) async fn write_views(transaction: &Connection, views: &[TrackedView]) -> Result<(), Fault> {
    let columns: Parameters = &[
        &column(views, |view| view.id.uuid()),
        &column(views, |view| view.engagement.last_activity_at),
        &column(views, |view| view.engagement.duration.whole_microseconds() as i64),
        &column(views, |view| view.closed_at),
        &column(views, |view| view.user.map(UserId::uuid)),
        &column(views, |view| view.engagement.started_at),
    ];
    transaction.execute(UPDATE_MANY, columns).await?;
    Ok(())
}

pub(crate) fn read_view(row: &Row) -> TrackedView {
    let mut view = TrackedView::open(
        row.get::<_, Uuid>("id").into(),
        row.get::<_, Uuid>("property_object_id").into(),
        row.get::<_, Option<Uuid>>("user_id").map(UserId::from),
        row.get::<_, Option<Uuid>>("session_id").map(SessionId::from),
        row.get("started_at"),
    );
    view.engagement.last_activity_at = row.get("last_activity_at");
    view.engagement.duration = Duration::microseconds(row.get("engaged_microseconds"));
    view.closed_at = row.get("closed_at");
    view
}
