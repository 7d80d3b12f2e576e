//! One step of an erasure.

use std::sync::LazyLock;

use domain_personal_data::{DataCategory, ErasedRows, ErasureTime, Treatment};
use itertools::Itertools;
use kernel::Fault;
use time::OffsetDateTime;
use tokio_postgres::Row;
use usecases::erased::person_hash;
use usecases::selections::event_message;
use usecases::tracking::ended_message;
use uuid::Uuid;

use super::letters;
use super::rows::{self, ANONYMIZE_SNAPSHOT, Rows};
use crate::columns::column;
use crate::connection::{Connection, Parameters};
use crate::tombstones;
use crate::{dev_stats, popularity, selections, tracking};

const ROWS_PER_STEP: usize = 500;

/// A share may have been made since the person's shares were deleted.
const DELETE_SELECTIONS: &str = "
    WITH shares AS (DELETE FROM selections.shares WHERE selection_id = ANY($1))
    DELETE FROM selections.selections WHERE id = ANY($1)";
const DELETE_VIEWS: &str = "DELETE FROM user_activity.property_object_views WHERE id = ANY($1)";

/// Asks about all categories in one round trip. `$4` has the names of those that are wanted.
static FIRST_CATEGORY: LazyLock<String> = LazyLock::new(|| {
    let case = |&category: &DataCategory| {
        let source = rows::of(category).map_or(letters::UNSEARCHED.into(), |rows| rows_to_erase(&rows));
        format!("WHEN '{0}' = ANY($4) AND EXISTS (SELECT FROM {source}) THEN '{0}'", category.name())
    };
    format!("SELECT CASE {} END AS name", DataCategory::ALL.iter().map(case).join(" "))
});

/// `$1` is the person, and `$2` and `$3` are the fields of an [`ErasureTime`].
fn rows_to_erase(Rows { table, condition, made_at, .. }: &Rows) -> String {
    format!("{table} WHERE ({condition}) AND (NOT $2 OR {made_at} <= $3)")
}

/// Begins the transaction, and returns the first of the categories in which the person has rows.
pub(super) async fn begin_and_find_category(
    connection: &mut Connection,
    settings: &str,
    person: Uuid,
    categories: &[DataCategory],
    time: ErasureTime,
) -> Result<Option<DataCategory>, Fault> {
    let names = column(categories, |category| category.name());
    let values: Parameters = &[&person, &time.is_repeat, &time.at, &names, &person_hash(person)];
    let rows = connection.begin_with_query(settings, &FIRST_CATEGORY, values).await?;
    let found: Option<&str> = rows[0].get("name");
    Ok(categories.iter().copied().find(|category| Some(category.name()) == found))
}

pub(super) async fn some_rows(
    transaction: &Connection,
    person: Uuid,
    category: DataCategory,
    time: ErasureTime,
) -> Result<ErasedRows, Fault> {
    let Some(rows) = rows::of(category) else { return letters::erase_some(transaction, person).await };
    let step = Step { transaction, person, rows, time };
    let count = match category.treatment() {
        Treatment::Delete => step.change_rows(&format!("DELETE FROM {}", step.rows.table)).await?,
        Treatment::AnonymizeSnapshot => step.change_rows(ANONYMIZE_SNAPSHOT).await?,
        Treatment::DeleteSelection => step.delete_selections().await?,
        Treatment::EndView => step.end_open_views().await?,
        Treatment::Untie => {
            popularity::erase_sign_ins(step.transaction, person, ROWS_PER_STEP, time.at).await?
        }
        Treatment::Uncount => {
            popularity::erase_viewer(step.transaction, person, ROWS_PER_STEP, time.at).await?
        }
        Treatment::ForgetViewer => step.change_rows(dev_stats::FORGET_VIEWER).await?,
        Treatment::EmptyLetter => unreachable!("no condition finds dead letters"),
    };
    // Each step selects its rows `FOR UPDATE`, which passes over those that another transaction has just deleted.
    // So a step that changes nothing proves that nothing is left.
    Ok(ErasedRows { category, count, has_more: count > 0 })
}

struct Step<'a> {
    transaction: &'a Connection,
    person: Uuid,
    rows: Rows,
    time: ErasureTime,
}

impl Step<'_> {
    fn select(&self, columns: &str) -> String {
        format!("SELECT {columns} FROM {} LIMIT {ROWS_PER_STEP} FOR UPDATE", rows_to_erase(&self.rows))
    }

    async fn query(&self, sql: &str) -> Result<Vec<Row>, Fault> {
        self.transaction.query(sql, &[&self.person, &self.time.is_repeat, &self.time.at]).await
    }

    /// The tombstone must cover our events about the erased rows, even those from a clock that is ahead of ours.
    async fn cover(&self, event_times: impl Iterator<Item = OffsetDateTime>) -> Result<(), Fault> {
        match event_times.max() {
            Some(latest) if !self.time.is_repeat => {
                tombstones::raise(self.transaction, self.person, latest).await
            }
            _ => Ok(()),
        }
    }

    async fn change_rows(&self, statement: &str) -> Result<u64, Fault> {
        let Rows { key, event_time, .. } = self.rows;
        let keys = self.select(key);
        let changed = self
            .query(&format!("{statement} WHERE {key} = ANY (ARRAY ({keys})) RETURNING {event_time}"))
            .await?;
        self.cover(changed.iter().filter_map(|row| row.get::<_, Option<OffsetDateTime>>(0))).await?;
        Ok(changed.len() as u64)
    }

    async fn delete_selections(&self) -> Result<u64, Fault> {
        let mut selections = column(&self.query(&self.select("*")).await?, selections::read_selection);
        let live = selections.iter_mut().filter_map(|selection| selection.edit_as(self.person.into()).ok());
        let events: Vec<_> = live.flat_map(|editor| editor.delete(self.time.at)).collect();
        let messages = column(&events, |event| event_message(self.transaction.prefix(), event));
        self.transaction.append(&messages).await?;
        self.cover(selections.iter().map(|selection| selection.state().updated_at)).await?;
        let ids = column(&selections, |selection| selection.state().id.uuid());
        self.transaction.execute(DELETE_SELECTIONS, &[&ids]).await
    }

    async fn end_open_views(&self) -> Result<u64, Fault> {
        let rows = self.query(&self.select("*")).await?;
        let views = column(&rows, |row| tracking::read_view(row).end_anonymously(self.time.at));
        let events =
            Vec::from_iter(views.iter().filter_map(|view| ended_message(self.transaction.prefix(), view)));
        self.transaction.append(&events).await?;
        self.transaction.execute(DELETE_VIEWS, &[&column(&views, |view| view.id.uuid())]).await
    }
}
