//! The relay's side of the outbox.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;
use messaging::publishing::{
    Completion, LockedOutbox, NewQueues, Outbox, OutboxPage, OutboxRow, OutgoingRecord, PageLimit, Queue,
    RowState,
};
use tokio::sync::Mutex;
use tokio_postgres::Row;

use super::delivery_mode;
use super::queries::{NEW_QUEUES, READ, SWEEP};
use crate::Database;
use crate::columns::column;
use crate::connection::{Connection, Durability, LIFT_TIMEOUT, Parameters, WALK_INDEXES, Workload};
use crate::locks::Lock;

/// The server ends the lock's transaction if the relay stops renewing it.
const LOCK_SETTINGS: &str = "SET LOCAL idle_in_transaction_session_timeout = '5s'";
/// The statistics of an outbox are always stale: it is empty one moment and huge the next. So the planner
/// is held to the indexes. Each statement covers a limited number of rows, so it needs no timeout.
const WORK_SETTINGS: [&str; 3] =
    [WALK_INDEXES, LIFT_TIMEOUT, "SET LOCAL plan_cache_mode = force_generic_plan"];

struct RelayLock {
    database: Database,
    /// This transaction only holds the lock. It touches no table, so it blocks neither vacuum nor a migration.
    transaction: Mutex<Connection>,
}

#[async_trait]
impl Outbox for Database {
    async fn try_lock(&self) -> Result<Option<Arc<dyn LockedOutbox>>, Fault> {
        let transaction = self.transaction_with(Workload::Step, LOCK_SETTINGS).await?;
        if !Lock::Relay.try_take(&transaction).await? {
            return Ok(None);
        }
        Ok(Some(Arc::new(RelayLock { database: self.clone(), transaction: transaction.into() })))
    }

    async fn wait_for_append(&self, timeout: Duration) -> bool {
        tokio::time::timeout(timeout, self.appended.notified()).await.is_ok()
    }
}

impl RelayLock {
    async fn run(&self, sql: &str, parameters: Parameters<'_>) -> Result<Vec<Row>, Fault> {
        // If a crash undoes a completion, its rows are only sent again.
        self.database
            .query_and_commit(
                Workload::Step,
                Durability::MayBeUndone,
                &WORK_SETTINGS.concat(),
                sql,
                parameters,
            )
            .await
    }
}

#[async_trait]
impl LockedOutbox for RelayLock {
    async fn renew(&self) -> Result<(), Fault> {
        let mut transaction = self.transaction.lock().await;
        transaction.restart_deadline();
        // This keeps the transaction from being idle. A query would take a snapshot, and an index build that saw it
        // would wait until the relay stops.
        transaction.script("SHOW transaction_isolation").await
    }

    async fn new_queues(&self, after: i64) -> Result<NewQueues, Fault> {
        let rows = self.run(NEW_QUEUES, &[&after]).await?;
        let newest_row = rows.iter().map(|row| row.get("newest_row")).max();
        Ok(NewQueues { queues: rows.iter().map(read_queue).collect(), newest_row })
    }

    async fn sweep(&self, after: Option<i64>, limit: usize) -> Result<Vec<(Queue, RowState)>, Fault> {
        let from = after.map_or(i64::MIN, |after| after.saturating_add(1));
        let rows = self.run(SWEEP, &[&from, &(limit as i64)]).await?;
        let read_state = |row: &Row| row_state(row.get("is_refused"), row.get("is_delayed"));
        Ok(rows.iter().map(|row| (read_queue(row), read_state(row))).collect())
    }

    async fn read(&self, queues: &[Queue], limit: PageLimit) -> Result<OutboxPage, Fault> {
        let Some(Queue { topic, .. }) = queues.first() else { return Ok(OutboxPage::default()) };
        let ids: Vec<_> = queues.iter().map(|queue| queue.id).collect();
        let keys: Vec<_> = queues.iter().map(|queue| &*queue.key).collect();
        let max_rows = limit.rows as i64;
        let max_bytes = limit.bytes as i64;
        let rows = self.run(READ, &[&&**topic, &ids, &keys, &max_rows, &max_bytes]).await?;

        let bytes = rows.last().map_or(0, |row| row.get("bytes_so_far"));
        let is_full = rows.len() >= limit.rows || bytes >= max_bytes;
        let mut rows_by_queue = Vec::new();
        for row in &rows {
            let position = row.get::<_, i64>(0) as usize;
            assert!(position >= rows_by_queue.len(), "the queues are read one after another");
            rows_by_queue.resize_with(position, Vec::new);
            rows_by_queue[position - 1].push(read_row(topic, row));
        }
        if !is_full {
            rows_by_queue.resize_with(queues.len(), Vec::new);
        }
        Ok(OutboxPage { rows_by_queue, is_full })
    }

    async fn complete(&self, completion: &Completion) -> Result<(), Fault> {
        let Completion { delivered, refusals } = completion;
        let ids = column(refusals, |refusal| refusal.id);
        let reasons = column(refusals, |refusal| &refusal.reason);
        let seconds = column(refusals, |refusal| refusal.retry_in.as_secs_f64());
        self.run(include_str!("complete.sql"), &[delivered, &ids, &reasons, &seconds]).await?;
        Ok(())
    }
}

fn read_queue(row: &Row) -> Queue {
    let topic: &str = row.get("topic");
    let key: &[u8] = row.get("short_key");
    Queue { id: row.get("queue"), topic: topic.into(), key: key.into() }
}

/// This runs for every event, so it reads the columns of `read.sql` by their position.
fn read_row(topic: &Arc<str>, row: &Row) -> OutboxRow {
    let record = OutgoingRecord {
        topic: topic.clone(),
        key: row.get(2),
        value: row.get(3),
        headers: serde_json::from_str(row.get(4)).unwrap_or_default(),
        created_at: row.get(6),
    };
    OutboxRow {
        id: row.get(1),
        record,
        mode: delivery_mode(row.get(5)),
        state: row_state(row.get(8), row.get(9)),
        attempts: row.get::<_, i32>(7).unsigned_abs(),
    }
}

fn row_state(is_refused: bool, is_delayed: Option<bool>) -> RowState {
    match (is_refused, is_delayed) {
        (false, _) => RowState::NeverRefused,
        (true, Some(true)) => RowState::RetryLater,
        (true, _) => RowState::RetryNow,
    }
}
