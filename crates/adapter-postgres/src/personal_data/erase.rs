//! Erases rows in short steps. Their keys are read first, because a search for each step would read the same rows again.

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
use crate::connection::{Connection, LIFT_TIMEOUT, Parameters, USE_INDEXES};
use crate::{Database, dev_stats, popularity, selections, tombstones, tracking};

const ROWS_PER_STEP: usize = 500;

/// A share may have been made since the person's shares were deleted.
const DELETE_SELECTIONS: &str = "
    WITH shares AS (DELETE FROM selections.shares WHERE selection_id = ANY($1))
    DELETE FROM selections.selections WHERE id = ANY($1)";

/// Asks about all categories in one round trip.
static FIRST_CATEGORY: LazyLock<String> =
    LazyLock::new(|| DataCategory::ALL.iter().copied().map(search).join(" UNION ALL ") + " LIMIT 1");

/// `$2` and `$3` are the fields of an [`ErasureTime`], and `$4` has the names of the categories that are wanted.
fn search(category: DataCategory) -> String {
    let name = category.name();
    let keys = match rows::of(category) {
        Some(Rows { key, table, condition, made_at, .. }) => {
            format!("SELECT {key} FROM {table} WHERE ({condition}) AND (NOT $2 OR {made_at} <= $3) LIMIT $6")
        }
        None => letters::UNSEARCHED.into(),
    };
    let columns = format!("'{name}' AS name, array_agg(key ORDER BY key) AS keys");
    format!("SELECT {columns} FROM ({keys}) found (key) WHERE '{name}' = ANY($4) HAVING count(*) > 0")
}

pub(super) async fn some_rows(
    database: &Database,
    person: Uuid,
    categories: &[DataCategory],
    time: ErasureTime,
    limit: u64,
) -> Result<Option<ErasedRows>, Fault> {
    let mut transaction = database.connection(database.erasure_workload()).await?;
    let names = column(categories, |category| category.name());
    let values: Parameters =
        &[&person, &time.is_repeat, &time.at, &names, &person_hash(person), &(limit as i64)];
    let rows =
        transaction.begin_with_query(&[LIFT_TIMEOUT, USE_INDEXES].concat(), &FIRST_CATEGORY, values).await?;
    let found: Option<&str> = rows.first().map(|row| row.get("name"));
    let Some(&category) = categories.iter().find(|category| Some(category.name()) == found) else {
        return Ok(None);
    };

    transaction.restart_deadline();
    let mut count = 0;
    for (number, keys) in rows[0].get::<_, Vec<Uuid>>("keys").chunks(ROWS_PER_STEP).enumerate() {
        if number > 0 {
            drop(transaction);
            transaction = database.begin_erasure_step(USE_INDEXES).await?;
        }
        count += match rows::of(category) {
            Some(rows) => {
                Step { transaction: &transaction, person, rows, keys, time }.run(category.treatment()).await?
            }
            None => letters::erase_some(&transaction, person).await?,
        };
        transaction.commit().await?;
    }
    Ok(Some(ErasedRows { category, count }))
}

struct Step<'a> {
    transaction: &'a Connection,
    person: Uuid,
    rows: Rows,
    keys: &'a [Uuid],
    time: ErasureTime,
}

impl Step<'_> {
    async fn run(&self, treatment: Treatment) -> Result<u64, Fault> {
        let delete = format!("DELETE FROM {}", self.rows.table);
        match treatment {
            Treatment::Delete => self.change_rows(&delete).await,
            Treatment::AnonymizeSnapshot => self.change_rows(ANONYMIZE_SNAPSHOT).await,
            Treatment::ForgetViewer => self.change_rows(dev_stats::FORGET_VIEWER).await,
            Treatment::DeleteSelection => self.delete_selections().await,
            Treatment::EndView => {
                let rows = self.query(&delete, "RETURNING *").await?;
                let views = rows.iter().map(|row| tracking::read_view(row).end_anonymously(self.time.at));
                let events = views.filter_map(|view| ended_message(self.transaction.prefix(), &view));
                self.transaction.append(&Vec::from_iter(events)).await?;
                Ok(rows.len() as u64)
            }
            // The lock also waits for the batches that have read a sign-in.
            Treatment::Untie | Treatment::Uncount => {
                match popularity::exclusive_writer(self.transaction, self.time.at).await? {
                    Some(writer) if treatment == Treatment::Uncount => {
                        Ok(writer.erase_viewer(self.person, self.keys).await? as u64)
                    }
                    _ => self.change_rows(&delete).await,
                }
            }
            Treatment::EmptyLetter => unreachable!("no condition finds dead letters"),
        }
    }

    /// A key may be shared with somebody else's row. `IS TRUE` keeps the planner away from the index of the person.
    async fn query(&self, statement: &str, ending: &str) -> Result<Vec<Row>, Fault> {
        let Rows { key, people, .. } = self.rows;
        let sql = format!(
            "{statement} WHERE {key} = ANY($2) AND ($1::uuid IN ({})) IS TRUE {ending}",
            people.join(", ")
        );
        self.transaction.query(&sql, &[&self.person, &self.keys]).await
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
        let changed = self.query(statement, &format!("RETURNING {}", self.rows.event_time)).await?;
        self.cover(changed.iter().filter_map(|row| row.get::<_, Option<OffsetDateTime>>(0))).await?;
        Ok(changed.len() as u64)
    }

    async fn delete_selections(&self) -> Result<u64, Fault> {
        let rows = self.query("SELECT * FROM selections.selections", "FOR UPDATE").await?;
        let mut selections = column(&rows, selections::read_selection);
        let live = selections.iter_mut().filter_map(|selection| selection.edit_as(self.person.into()).ok());
        let events: Vec<_> = live.flat_map(|editor| editor.delete(self.time.at)).collect();
        let messages = column(&events, |event| event_message(self.transaction.prefix(), event));
        self.transaction.append(&messages).await?;
        self.cover(selections.iter().map(|selection| selection.state().updated_at)).await?;
        let ids = column(&selections, |selection| selection.state().id.uuid());
        self.transaction.execute(DELETE_SELECTIONS, &[&ids]).await
    }
}
