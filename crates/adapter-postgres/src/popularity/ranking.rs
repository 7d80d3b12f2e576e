//! Recomputes the ranking. A run goes through the objects in the order of their ids, in short transactions.

use domain_popularity::{RANKING_LIFETIME, RankingRun, Window, WindowFigures};
use kernel::Fault;
use time::{Date, OffsetDateTime};
use tokio_postgres::Row;
use uuid::Uuid;

use super::calendar;
use super::figures::read_figures;
use crate::Database;
use crate::columns::column;
use crate::connection::{Connection, Parameters, WALK_INDEXES, Workload};
use crate::locks::Lock;

const LATEST_RUN: &str = "SELECT * FROM popularity.rankings ORDER BY computed_at DESC LIMIT 1";
const SAVE_RUN: &str = "
    INSERT INTO popularity.rankings VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (computed_at) DO UPDATE SET last_object_id = $4, is_published = $5";
/// Deletes the rankings that are $1 seconds older than the latest, and up to $2 of the entries that only they have needed.
const DELETE_EXPIRED: &str = "
    WITH expired AS (SELECT max(computed_at) - make_interval(secs => $1) FROM popularity.rankings WHERE is_published),
        rankings AS (DELETE FROM popularity.rankings WHERE computed_at < (TABLE expired))
    DELETE FROM popularity.ranking_entries WHERE ctid = ANY (ARRAY (
        SELECT ctid FROM popularity.ranking_entries WHERE valid_until <= (TABLE expired) ORDER BY valid_until LIMIT $2))";

macro_rules! lock_objects {
    ($condition:literal) => {
        concat!(
            "SELECT property_object_id, first_day, audiences FROM popularity.windows WHERE property_object_id > $1 ",
            $condition,
            " ORDER BY property_object_id LIMIT $2 FOR UPDATE"
        )
    };
}
const ALL_OBJECTS: &str = lock_objects!("");
const CHANGED_OBJECTS: &str = lock_objects!("AND NOT is_ranked");
const MARK_RANKED: &str = "
    WITH emptied AS (DELETE FROM popularity.windows WHERE property_object_id = ANY($1))
    UPDATE popularity.windows SET is_ranked = true WHERE property_object_id = ANY($2) AND NOT is_ranked";

pub(super) async fn step(database: &Database, now: OffsetDateTime, limit: usize) -> Result<bool, Fault> {
    let mut transaction = database.transaction_with(Workload::Step, WALK_INDEXES).await?;
    if !Lock::Ranking.try_take(&transaction).await? {
        return Ok(false);
    }
    let Some(calendar) = calendar::stored(&transaction).await? else { return Ok(false) };
    let latest = transaction.query(LATEST_RUN, &[]).await?.first().map(read_run);
    let due = RankingRun::due(latest, now, calendar.day_of(now));
    if let Some(run) = due {
        advance(&transaction, run, limit).await?;
    }
    // One run may follow another without a pause, so each step deletes as many entries as it can replace.
    let max_entries = (limit * Window::ALL.len()) as i64;
    let deleted =
        transaction.execute(DELETE_EXPIRED, &[&RANKING_LIFETIME.as_seconds_f64(), &max_entries]).await?;
    transaction.commit().await?;
    Ok(due.is_some() || deleted == max_entries as u64)
}

async fn advance(transaction: &Connection, run: RankingRun, limit: usize) -> Result<(), Fault> {
    let sql = if run.ranks_all_objects { ALL_OBJECTS } else { CHANGED_OBJECTS };
    let rows = transaction.query(sql, &[&run.last_object, &(limit as i64)]).await?;
    let objects = column(&rows, |row| (row.get("property_object_id"), read_figures(row)));
    write_entries(transaction, &run, &objects).await?;

    let last_object = objects.last().map_or(run.last_object, |(object, _)| *object);
    let is_complete = objects.len() < limit;
    let values: Parameters =
        &[&run.computed_at, &run.day.date(), &run.ranks_all_objects, &last_object, &is_complete];
    transaction.execute(SAVE_RUN, values).await.map(drop)
}

async fn write_entries(
    transaction: &Connection,
    run: &RankingRun,
    objects: &[(Uuid, WindowFigures)],
) -> Result<(), Fault> {
    let mut entries = Vec::new();
    let mut emptied = Vec::new();
    let mut ranked = Vec::new();
    for (object, figures) in objects {
        entries.extend(Window::ALL.map(|window| (object, window, figures.on(run.day, window))));
        if figures.advanced_to(run.day).is_empty() { emptied.push(object) } else { ranked.push(object) }
    }
    let columns: Parameters = &[
        &run.computed_at,
        &column(&entries, |(object, _, _)| object),
        &column(&entries, |(_, window, _)| window.days()),
        &column(&entries, |(_, _, audience)| audience.viewers),
        &column(&entries, |(_, _, audience)| audience.views),
    ];
    transaction.execute(include_str!("write_entries.sql"), columns).await?;
    transaction.execute(MARK_RANKED, &[&emptied, &ranked]).await.map(drop)
}

fn read_run(row: &Row) -> RankingRun {
    RankingRun {
        computed_at: row.get("computed_at"),
        day: row.get::<_, Date>("day").into(),
        ranks_all_objects: row.get("ranks_all_objects"),
        last_object: row.get("last_object_id"),
        is_published: row.get("is_published"),
    }
}
