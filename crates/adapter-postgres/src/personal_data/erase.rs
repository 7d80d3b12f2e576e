//! One step of an erasure.

use domain_personal_data::{DataCategory, ErasedRows, ErasureTime, Treatment};
use kernel::Fault;
use time::OffsetDateTime;
use tokio_postgres::Row;
use usecases::personal_data::person_hash;
use usecases::selections::event_message;
use usecases::tracking::ended_message;
use uuid::Uuid;

use super::rows::{self, ANONYMIZE_SNAPSHOT, Rows};
use super::{letters, markers};
use crate::changes::ERASURES;
use crate::columns::column;
use crate::connection::Connection;
use crate::{dev_stats, popularity, selections, tracking};

const ROWS_PER_STEP: usize = 500;

/// A share may have been made since the person's shares were deleted.
const DELETE_SELECTIONS: &str = "
    WITH shares AS (DELETE FROM selections.shares WHERE selection_id = ANY($1))
    DELETE FROM selections.selections WHERE id = ANY($1)";
const DELETE_VIEWS: &str = "DELETE FROM user_activity.property_object_views WHERE id = ANY($1)";

pub(super) async fn some_rows(
    transaction: &mut Connection,
    person: Uuid,
    category: DataCategory,
    time: ErasureTime,
) -> Result<ErasedRows, Fault> {
    let Some(rows) = rows::of(category) else { return letters::erase_some(transaction, person).await };
    let mut step = Step { transaction, person, rows, time };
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
        Treatment::ForgetViewer => step.forget_viewer().await?,
        Treatment::EmptyLetter => unreachable!("no condition finds dead letters"),
    };
    // Each step selects its rows `FOR UPDATE`, which passes over those that another transaction has just deleted.
    // So a step that changes nothing proves that nothing is left.
    Ok(ErasedRows { count, has_more: count > 0 })
}

struct Step<'a> {
    transaction: &'a mut Connection,
    person: Uuid,
    rows: Rows,
    time: ErasureTime,
}

impl Step<'_> {
    fn select(&self, columns: &str) -> String {
        let Rows { table, condition, made_at, .. } = self.rows;
        format!(
            "SELECT {columns} FROM {table} WHERE ({condition}) AND (NOT $2 OR {made_at} <= $3)
             LIMIT {ROWS_PER_STEP} FOR UPDATE"
        )
    }

    async fn query(&self, sql: &str) -> Result<Vec<Row>, Fault> {
        self.transaction.query(sql, &[&self.person, &self.time.is_repeat, &self.time.at]).await
    }

    /// The marker must cover our events about the erased rows, even those from a clock that is ahead of ours.
    async fn cover(&self, event_times: impl Iterator<Item = OffsetDateTime>) -> Result<(), Fault> {
        match event_times.max() {
            Some(latest) if !self.time.is_repeat => {
                markers::raise(self.transaction, self.person, latest).await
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

    /// ClickHouse is told after the last queued fact has lost the person.
    async fn forget_viewer(&self) -> Result<u64, Fault> {
        let count = self.change_rows(dev_stats::FORGET_VIEWER).await?;
        if count == 0 {
            ERASURES.add_ids(self.transaction, &[person_hash(self.person)]).await?;
        }
        Ok(count)
    }

    async fn delete_selections(&mut self) -> Result<u64, Fault> {
        let mut selections = column(&self.query(&self.select("*")).await?, selections::read_selection);
        let live = selections.iter_mut().filter(|selection| !selection.state().deleted);
        let events: Vec<_> = live.flat_map(|selection| selection.delete(self.time.at)).collect();
        let messages = column(&events, |event| event_message(self.transaction.prefix(), event));
        self.transaction.append(&messages).await?;
        self.cover(selections.iter().map(|selection| selection.state().updated_at)).await?;
        let ids = column(&selections, |selection| selection.state().id.uuid());
        self.transaction.execute(DELETE_SELECTIONS, &[&ids]).await
    }

    async fn end_open_views(&mut self) -> Result<u64, Fault> {
        let rows = self.query(&self.select("*")).await?;
        let views = column(&rows, |row| tracking::read_view(row).end_anonymously(self.time.at));
        let events =
            Vec::from_iter(views.iter().filter_map(|view| ended_message(self.transaction.prefix(), view)));
        self.transaction.append(&events).await?;
        self.transaction.execute(DELETE_VIEWS, &[&column(&views, |view| view.id.uuid())]).await
    }
}
