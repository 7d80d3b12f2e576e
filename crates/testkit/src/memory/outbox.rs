use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;
use messaging::publishing::{
    Completion, DeliveryMode, LockedOutbox, Message, NewQueues, Outbox, OutboxPage, OutboxRow, PageLimit,
    Queue, RowState,
};

use super::database::Connection;
use super::faults::yield_once;
use super::{MemoryDatabase, State};

impl State {
    pub fn append(&mut self, message: &Message) {
        let id = self.appended.len() as i64 + 1;
        let record = message.record().clone();
        let row = OutboxRow { id, record, mode: message.mode(), state: RowState::NeverRefused, attempts: 0 };
        self.appended.push(row.clone());
        self.outbox.insert(id, row);
    }

    /// Lets the delay of every refused row pass.
    pub fn make_retries_due(&mut self) {
        for row in self.outbox.values_mut().filter(|row| row.state == RowState::RetryLater) {
            row.state = RowState::RetryNow;
        }
    }
}

fn queue_of(row: &OutboxRow) -> Queue {
    let topic = row.record.topic.clone();
    let key: Arc<[u8]> = row.record.key.as_deref().unwrap_or_default().into();
    let is_alone = row.mode != DeliveryMode::Ordered && row.state != RowState::NeverRefused;
    let hash =
        BuildHasherDefault::<DefaultHasher>::default().hash_one((&topic, &key, is_alone.then_some(row.id)));
    Queue { id: hash.cast_signed(), topic, key }
}

/// The lock is always granted, so relays overlap as they would after one was frozen.
#[async_trait]
impl Outbox for MemoryDatabase {
    async fn try_lock(&self) -> Result<Option<Arc<dyn LockedOutbox>>, Fault> {
        Ok(Some(Arc::new(self.connection())))
    }

    async fn wait_for_append(&self, _: Duration) -> bool {
        yield_once().await;
        true
    }
}

#[async_trait]
impl LockedOutbox for Connection {
    async fn renew(&self) -> Result<(), Fault> {
        self.transaction(|_| ()).await
    }

    async fn new_queues(&self, after: i64) -> Result<NewQueues, Fault> {
        // It finds only a few rows, so that the others are left to the sweep.
        let limit = self.database.faults.pick(1..4);
        self.transaction(|state| {
            let newest: Vec<_> =
                state.outbox.range(after + 1..).map(|(_, row)| row).rev().take(limit).collect();
            let queues = newest.iter().rev().map(|row| queue_of(row)).collect();
            NewQueues { queues, newest_row: newest.first().map(|row| row.id) }
        })
        .await
    }

    async fn sweep(&self, after: Option<i64>, limit: usize) -> Result<Vec<(Queue, RowState)>, Fault> {
        self.transaction(|state| {
            let mut queues = BTreeMap::new();
            for row in state.outbox.values() {
                let queue = queue_of(row);
                queues.entry(queue.id).or_insert((queue, row.state));
            }
            queues.into_values().filter(|(queue, _)| Some(queue.id) > after).take(limit).collect()
        })
        .await
    }

    async fn read(&self, queues: &[Queue], limit: PageLimit) -> Result<OutboxPage, Fault> {
        // A random number of rows stands for the limit in bytes.
        let mut room = limit.rows.min(self.database.faults.pick(1..8));
        self.transaction(|state| {
            let mut page = OutboxPage::default();
            for queue in queues {
                let rows = state.outbox.values().filter(|row| queue_of(row) == *queue);
                let rows: Vec<_> = rows.take(room).cloned().collect();
                room -= rows.len();
                page.rows_by_queue.push(rows);
                if room == 0 {
                    page.is_full = true;
                    break;
                }
            }
            page
        })
        .await
    }

    async fn complete(&self, completion: &Completion) -> Result<(), Fault> {
        self.transaction(|state| {
            state.outbox.retain(|id, _| !completion.delivered.contains(id));
            for refusal in &completion.refusals {
                state.outbox.entry(refusal.id).and_modify(|row| {
                    row.attempts += 1;
                    row.state = RowState::RetryLater;
                });
            }
        })
        .await
    }
}
