//! How a tracked view is stored in a row.

use std::collections::HashSet;

use domain_views::{Fault, SessionId, TrackedView, UserId};
use time::Duration;
use tokio_postgres::Row;
use uuid::Uuid;

use crate::columns::column;
use crate::connection::{Connection, Parameters};

pub(super) const RAW_VIEWS: &str = "user_activity.property_object_views";

macro_rules! open_columns {
    () => {
        "id, property_object_id, user_id, session_id, started_at, last_activity_at, engaged_microseconds"
    };
}

macro_rules! select_views {
    ($source:literal) => {
        concat!("SELECT ", super::row::open_columns!(), ", closed_at FROM user_activity.", $source)
    };
}
pub(super) use {open_columns, select_views};

macro_rules! new_views {
    () => {
        concat!(
            "unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::uuid[], $5::timestamptz[], $6::timestamptz[], $7::bigint[],
                $8::timestamptz[]) AS new (",
            open_columns!(),
            ", closed_at)"
        )
    };
}

/// `ON CONFLICT` alone would wait for a transaction that is changing the existing view.
const INSERT: &str = concat!(
    "INSERT INTO user_activity.open_views SELECT * FROM ",
    new_views!(),
    " WHERE NOT EXISTS (SELECT FROM user_activity.open_views stored WHERE stored.id = new.id OFFSET 0)
     ON CONFLICT (id) DO NOTHING RETURNING id"
);
/// No key spans both tables. A closing frees the id in `open_views` only when it commits, so a statement that begins after
/// the insert sees every closed view with one of these ids.
const TAKE_BACK_CLOSED: &str = "
    DELETE FROM user_activity.open_views
    WHERE id = ANY (ARRAY (SELECT id FROM ONLY user_activity.property_object_views WHERE id = ANY($1))) RETURNING id";
/// `id = ANY` makes the planner use the primary key, however many rows it expects from `unnest`.
const UPDATE: &str = concat!(
    "UPDATE user_activity.open_views stored SET user_id = new.user_id, started_at = new.started_at,
         last_activity_at = new.last_activity_at, engaged_microseconds = new.engaged_microseconds FROM ",
    new_views!(),
    " WHERE stored.id = ANY($1) AND stored.id = new.id"
);
/// The lists that read closed views as of a time need a `closed_at` that was taken after the table's lock.
const CLOSE: &str = concat!(
    "WITH ended AS (DELETE FROM user_activity.open_views WHERE id = ANY($1))
     INSERT INTO user_activity.property_object_views SELECT ",
    open_columns!(),
    ", greatest(closed_at, clock_timestamp()) FROM ",
    new_views!()
);

/// Returns the ids of the views that were new. If two have the same id, the first one is stored.
pub(super) async fn insert_new(
    transaction: &Connection,
    mut views: Vec<&TrackedView>,
) -> Result<HashSet<Uuid>, Fault> {
    views.sort_by_key(|view| view.id);
    let read_id = |row: &Row| row.get::<_, Uuid>("id");
    let inserted = column(&write(transaction, INSERT, &views).await?, read_id);
    if inserted.is_empty() {
        return Ok(HashSet::new());
    }
    let closed = column(&transaction.query(TAKE_BACK_CLOSED, &[&inserted]).await?, read_id);
    Ok(inserted.into_iter().filter(|id| !closed.contains(id)).collect())
}

/// Stores the user and the engagement of views that the transaction has locked.
pub(super) async fn update_open(transaction: &Connection, views: &[&TrackedView]) -> Result<(), Fault> {
    write(transaction, UPDATE, views).await.map(drop)
}

/// Moves views that the transaction has locked to the closed ones.
pub(super) async fn close(transaction: &Connection, views: &[&TrackedView]) -> Result<(), Fault> {
    write(transaction, CLOSE, views).await.map(drop)
}

async fn write(transaction: &Connection, sql: &str, views: &[&TrackedView]) -> Result<Vec<Row>, Fault> {
    if views.is_empty() {
        return Ok(Vec::new());
    }
    let columns: Parameters = &[
        &column(views, |view| view.id.uuid()),
        &column(views, |view| view.object.uuid()),
        &column(views, |view| view.user.map(UserId::uuid)),
        &column(views, |view| view.session.map(SessionId::uuid)),
        &column(views, |view| view.engagement.started_at),
        &column(views, |view| view.engagement.last_activity_at),
        &column(views, |view| view.engagement.duration.whole_microseconds() as i64),
        &column(views, |view| view.closed_at),
    ];
    transaction.query(sql, columns).await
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
