//! One step of an erasure.

use domain_personal_data::{DataCategory, ErasedRows, Treatment};
use kernel::Fault;
use time::OffsetDateTime;
use tokio_postgres::Row;
use usecases::selections::event_message;
use usecases::tracking::ended_message;
use uuid::Uuid;

use super::rows::{self, ANONYMIZE_SNAPSHOT, Rows};
use super::{letters, markers};
use crate::columns::column;
use crate::connection::Session;
use crate::{popularity, selections, tracking};

const ROWS_PER_STEP: usize = 500;

/// A share may have been made since the person's shares were deleted.
const DELETE_SELECTIONS: &str = "
    WITH shares AS (DELETE FROM selections.shares WHERE selection_id = ANY($1))
    DELETE FROM selections.selections WHERE id = ANY($1)";
const DELETE_VIEWS: &str = "DELETE FROM user_activity.property_object_views WHERE id = ANY($1)";

pub(super) async fn some_rows(
    transaction: &mut Session,
    person: Uuid,
    category: DataCategory,
    now: OffsetDateTime,
) -> Result<ErasedRows, Fault> {
    let Some(rows) = rows::of(category) else { return letters::erase_some(transaction, person).await };
    let count = match category.treatment() {
        Treatment::Delete => {
            change_rows(transaction, person, &rows, &format!("DELETE FROM {}", rows.table)).await?
        }
        Treatment::AnonymizeSnapshot => change_rows(transaction, person, &rows, ANONYMIZE_SNAPSHOT).await?,
        Treatment::DeleteSelection => delete_selections(transaction, person, &rows, now).await?,
        Treatment::EndView => end_open_views(transaction, person, &rows, now).await?,
        Treatment::Uncount => popularity::erase_viewer(transaction, person, ROWS_PER_STEP, now).await?,
        Treatment::EmptyLetter => unreachable!("no condition finds dead letters"),
    };
    // Each step selects its rows `FOR UPDATE`, which passes over those that another transaction has just deleted.
    // So a step that changes nothing proves that nothing is left.
    Ok(ErasedRows { count, has_more: count > 0 })
}

/// Runs `statement` on some of the rows. The marker must cover our events about them, even those from a clock that is
/// ahead of ours.
async fn change_rows(
    transaction: &Session,
    person: Uuid,
    rows: &Rows,
    statement: &str,
) -> Result<u64, Fault> {
    let Rows { table, key, condition, event_time, .. } = rows;
    let sql = format!(
        "{statement} WHERE {key} = ANY (ARRAY (SELECT {key} FROM {table} WHERE {condition} LIMIT {ROWS_PER_STEP} FOR UPDATE))
         RETURNING {event_time}"
    );
    let changed = transaction.query(&sql, &[&person]).await?;
    if let Some(latest) = changed.iter().filter_map(|row| row.get::<_, Option<OffsetDateTime>>(0)).max() {
        markers::raise(transaction, person, latest).await?;
    }
    Ok(changed.len() as u64)
}

async fn lock_rows(transaction: &Session, person: Uuid, rows: &Rows) -> Result<Vec<Row>, Fault> {
    let Rows { table, condition, .. } = rows;
    transaction
        .query(
            &format!("SELECT * FROM {table} WHERE {condition} LIMIT {ROWS_PER_STEP} FOR UPDATE"),
            &[&person],
        )
        .await
}

async fn delete_selections(
    transaction: &mut Session,
    person: Uuid,
    rows: &Rows,
    now: OffsetDateTime,
) -> Result<u64, Fault> {
    let mut selections = column(&lock_rows(transaction, person, rows).await?, selections::read_selection);
    let live = selections.iter_mut().filter(|selection| !selection.state().deleted);
    let events: Vec<_> = live.flat_map(|selection| selection.delete(now)).collect();
    transaction.append(&column(&events, |event| event_message(transaction.prefix(), event))).await?;
    // The time of a selection's latest event may be ahead of our clock.
    if let Some(latest) = selections.iter().map(|selection| selection.state().updated_at).max() {
        markers::raise(transaction, person, latest).await?;
    }
    transaction
        .execute(DELETE_SELECTIONS, &[&column(&selections, |selection| selection.state().id.uuid())])
        .await
}

async fn end_open_views(
    transaction: &mut Session,
    person: Uuid,
    rows: &Rows,
    now: OffsetDateTime,
) -> Result<u64, Fault> {
    let views = column(&lock_rows(transaction, person, rows).await?, |row| {
        tracking::read_view(row).end_anonymously(now)
    });
    let events = views.iter().filter_map(|view| ended_message(transaction.prefix(), view));
    transaction.append(&Vec::from_iter(events)).await?;
    transaction.execute(DELETE_VIEWS, &[&column(&views, |view| view.id.uuid())]).await
}
