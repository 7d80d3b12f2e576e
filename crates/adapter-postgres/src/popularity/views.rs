//! The rows of `popularity.views`.

use std::collections::BTreeMap;

use domain_popularity::{CountedDay, DatedView, ViewChange, Viewer};
use kernel::Fault;
use time::{Date, Duration};
use tokio_postgres::Row;
use uuid::Uuid;

use crate::columns::column;
use crate::connection::{Connection, Parameters};

macro_rules! view_columns {
    () => {
        "id, property_object_id, duration_microseconds, day, is_counted, viewer_state, viewer_id, latest_day, session_id"
    };
}

macro_rules! insert_views {
    ($on_conflict:literal) => {
        concat!(
            "WITH written AS (
                INSERT INTO popularity.views (",
            view_columns!(),
            ")
                SELECT unnest($1::uuid[]), unnest($2::uuid[]), unnest($3::bigint[]), unnest($4::date[]),
                    unnest($5::bool[]), unnest($6::text[]), unnest($7::uuid[]), unnest($8::date[]), unnest($9::uuid[])
                ON CONFLICT (id) ",
            $on_conflict,
            " RETURNING id)
            SELECT coalesce(array_agg(id), '{}') FROM written"
        )
    };
}

pub(super) const INSERT_NEW: &str = insert_views!("DO NOTHING");
const UPSERT: &str = insert_views!(
    "DO UPDATE SET (property_object_id, duration_microseconds, day, is_counted, viewer_state, viewer_id, latest_day, session_id) = (
        excluded.property_object_id, excluded.duration_microseconds, excluded.day, excluded.is_counted,
        excluded.viewer_state, excluded.viewer_id, excluded.latest_day, excluded.session_id)"
);

pub(super) type Views = BTreeMap<Uuid, DatedView>;

/// `clauses` follow `WHERE`, and must lock the rows.
pub(super) async fn select(
    transaction: &Connection,
    clauses: &str,
    values: Parameters<'_>,
) -> Result<Views, Fault> {
    let sql = format!("SELECT {} FROM popularity.views WHERE {clauses}", view_columns!());
    Ok(transaction.query(&sql, values).await?.iter().map(read_view).collect())
}

/// Those of the views that an event can still change. For any other view, an event is a repeat.
pub(super) async fn lock_unsettled(transaction: &Connection, ids: &[Uuid]) -> Result<Views, Fault> {
    let clauses = "id = ANY($1) AND (viewer_state = 'awaited' OR NOT is_counted) ORDER BY id FOR UPDATE";
    select(transaction, clauses, &[&ids]).await
}

/// Applies `change` to views that the transaction has locked, and writes those that it has changed.
pub(super) async fn change(
    transaction: &Connection,
    stored: &Views,
    change: impl Fn(Uuid, DatedView) -> DatedView,
) -> Result<Vec<ViewChange>, Fault> {
    let changes =
        stored.iter().filter_map(|(&id, &view)| Some((id, ViewChange::between(view, change(id, view))?)));
    let changes = Vec::from_iter(changes);
    write(transaction, UPSERT, &changes.iter().map(|(id, change)| (*id, change.after)).collect()).await?;
    Ok(column(&changes, |&(_, change)| change))
}

/// `sql` is [`INSERT_NEW`] or `UPSERT`. Returns the ids of the rows that it has written.
pub(super) async fn write(transaction: &Connection, sql: &str, views: &Views) -> Result<Vec<Uuid>, Fault> {
    if views.is_empty() {
        return Ok(Vec::new());
    }
    let rows = Vec::from_iter(views.values());
    let viewers = column(&rows, |view| viewer_columns(view.viewer));
    let columns: Parameters = &[
        &Vec::from_iter(views.keys()),
        &column(&rows, |view| view.counted_day.object),
        &column(&rows, |view| view.counted_day.duration.whole_microseconds() as i64),
        &column(&rows, |view| view.counted_day.day.date()),
        &column(&rows, |view| view.is_counted),
        &column(&viewers, |(state, _)| *state),
        &column(&viewers, |(_, id)| *id),
        &column(&rows, |view| view.latest_day.date()),
        &column(&rows, |view| view.session),
    ];
    Ok(transaction.one(sql, columns).await?.get(0))
}

fn viewer_columns(viewer: Viewer) -> (&'static str, Option<Uuid>) {
    match viewer {
        Viewer::Known(id) => ("known", Some(id)),
        Viewer::Anonymous => ("anonymous", None),
        Viewer::Awaited => ("awaited", None),
        Viewer::Forgotten => ("forgotten", None),
        Viewer::Erased => ("erased", None),
    }
}

pub(super) fn read_viewer(row: &Row) -> Viewer {
    match (row.get("viewer_id"), row.get("viewer_state")) {
        (Some(id), _) => Viewer::Known(id),
        (None, "awaited") => Viewer::Awaited,
        (None, "forgotten") => Viewer::Forgotten,
        (None, "erased") => Viewer::Erased,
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
    let latest_day = row.get::<_, Date>("latest_day").into();
    let session = viewer.id().and(row.get("session_id"));
    (row.get("id"), DatedView { counted_day, is_counted: row.get("is_counted"), viewer, session, latest_day })
}
