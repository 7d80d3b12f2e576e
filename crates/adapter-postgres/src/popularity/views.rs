//! The rows of `popularity.views`.

use async_trait::async_trait;
use domain_popularity::{CountedDay, DatedView, DatedViewFilter, DatedViews, ViewTable, Viewer};
use kernel::{AdjustedView, Fault};
use time::{Date, Duration};
use tokio_postgres::Row;
use uuid::Uuid;

use crate::columns::column;
use crate::connection::{Connection, Parameters};
use crate::ledger::adjusted_views;

const COLUMNS: &str = "id, property_object_id, duration_microseconds, day, is_counted, viewer_state, viewer_id, latest_day, session_id";
const NEW_ROWS: &str = "
    SELECT unnest($1::uuid[]), unnest($2::uuid[]), unnest($3::bigint[]), unnest($4::date[]),
        unnest($5::bool[]), unnest($6::text[]), unnest($7::uuid[]), unnest($8::date[]), unnest($9::uuid[])";
const REPLACE: &str = "
    UPDATE SET (property_object_id, duration_microseconds, day, is_counted, viewer_state, viewer_id, latest_day, session_id) = (
        excluded.property_object_id, excluded.duration_microseconds, excluded.day, excluded.is_counted,
        excluded.viewer_state, excluded.viewer_id, excluded.latest_day, excluded.session_id)";
/// A session may have any number of views that are with its user already. The index is read on both sides of those.
const MISPLACED: &str = "
    id = ANY (ARRAY (SELECT id FROM unnest($1::uuid[], $2::uuid[]) AS wanted (session, viewer), LATERAL (
        SELECT id FROM popularity.views WHERE session_id = session AND viewer_id = session AND viewer <> session
        UNION ALL SELECT id FROM popularity.views WHERE session_id = session AND session_id <> viewer_id AND viewer_id < viewer
        UNION ALL SELECT id FROM popularity.views WHERE session_id = session AND session_id <> viewer_id AND viewer_id > viewer
        OFFSET 0) misplaced LIMIT $3))
    ORDER BY id FOR UPDATE";

#[async_trait]
impl ViewTable for Connection {
    async fn ledger(&self, ids: &[Uuid]) -> Result<Vec<AdjustedView>, Fault> {
        adjusted_views(self, ids).await
    }

    async fn lock_views(&self, filter: DatedViewFilter<'_>) -> Result<DatedViews, Fault> {
        match filter {
            DatedViewFilter::Ids(ids) => select(self, "id = ANY($1) ORDER BY id FOR UPDATE", &[&ids]).await,
            DatedViewFilter::Unsettled(ids) => {
                let clauses =
                    "id = ANY($1) AND (viewer_state = 'awaited' OR NOT is_counted) ORDER BY id FOR UPDATE";
                select(self, clauses, &[&ids]).await
            }
            DatedViewFilter::Misplaced { sessions, viewers, limit } => {
                select(self, MISPLACED, &[&sessions, &viewers, &(limit as i64)]).await
            }
            DatedViewFilter::Expired { last_day, limit } => {
                let clauses = "viewer_id IS NOT NULL AND latest_day <= $1 ORDER BY latest_day LIMIT $2 FOR UPDATE SKIP LOCKED";
                select(self, clauses, &[&last_day.date(), &(limit as i64)]).await
            }
        }
    }

    async fn insert_views(&self, views: &DatedViews) -> Result<Vec<Uuid>, Fault> {
        write(self, "NOTHING", views).await
    }

    async fn update_views(&self, views: &DatedViews) -> Result<(), Fault> {
        write(self, REPLACE, views).await.map(drop)
    }
}

async fn select(
    transaction: &Connection,
    clauses: &str,
    values: Parameters<'_>,
) -> Result<DatedViews, Fault> {
    let sql = format!("SELECT {COLUMNS} FROM popularity.views WHERE {clauses}");
    Ok(transaction.query(&sql, values).await?.iter().map(read_view).collect())
}

/// Returns the ids of the rows that it has written.
async fn write(transaction: &Connection, on_conflict: &str, views: &DatedViews) -> Result<Vec<Uuid>, Fault> {
    if views.is_empty() {
        return Ok(Vec::new());
    }
    let rows = Vec::from_iter(views.values());
    let columns: Parameters = &[
        &Vec::from_iter(views.keys()),
        &column(&rows, |view| view.counted_day.object),
        &column(&rows, |view| view.counted_day.duration.whole_microseconds() as i64),
        &column(&rows, |view| view.counted_day.day.date()),
        &column(&rows, |view| view.is_counted),
        &column(&rows, |view| viewer_state(view.viewer)),
        &column(&rows, |view| view.viewer.id()),
        &column(&rows, |view| viewer_state(view.viewer).and(Some(view.latest_day.date()))),
        &column(&rows, |view| view.session),
    ];
    let sql = format!(
        "WITH written AS (INSERT INTO popularity.views ({COLUMNS}) {NEW_ROWS} ON CONFLICT (id) DO {on_conflict} RETURNING id)
         SELECT ARRAY (TABLE written)"
    );
    Ok(transaction.one(&sql, columns).await?.get(0))
}

/// In the end nearly every viewer is forgotten, so such a row stores neither its state nor its latest day.
fn viewer_state(viewer: Viewer) -> Option<&'static str> {
    match viewer {
        Viewer::Known(_) => Some("known"),
        Viewer::Anonymous => Some("anonymous"),
        Viewer::Awaited => Some("awaited"),
        Viewer::Erased => Some("erased"),
        Viewer::Forgotten => None,
    }
}

pub(super) fn read_viewer(row: &Row) -> Viewer {
    match (row.get("viewer_id"), row.get("viewer_state")) {
        (Some(id), _) => Viewer::Known(id),
        (None, Some("awaited")) => Viewer::Awaited,
        (None, None | Some("forgotten")) => Viewer::Forgotten,
        (None, Some("erased")) => Viewer::Erased,
        (None, _) => Viewer::Anonymous,
    }
}

fn read_view(row: &Row) -> (Uuid, DatedView) {
    let viewer = read_viewer(row);
    let counted_day = CountedDay {
        object: row.get("property_object_id"),
        day: row.get::<_, Date>("day").into(),
        duration: Duration::microseconds(row.get("duration_microseconds")),
    };
    let latest_day = row.get::<_, Option<Date>>("latest_day").map_or(counted_day.day, Into::into);
    let session = viewer.id().and(row.get("session_id"));
    (row.get("id"), DatedView { counted_day, is_counted: row.get("is_counted"), viewer, session, latest_day })
}
