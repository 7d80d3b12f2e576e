use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use async_trait::async_trait;
use domain_views::{ObjectId, Totals, View, ViewId};
use kernel::Fault;
use usecases::consuming::{Batch, Committed, Consumer, Inbox, Offsets, Partition, Poison};

/// Everything that the database holds. A clone of it is a backup.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub offsets: BTreeMap<(Consumer, Partition), i64>,
    pub letters: BTreeMap<(Consumer, Partition, i64), Poison>,
    pub ledger: BTreeMap<ViewId, View>,
    pub counters: BTreeMap<ObjectId, Totals>,
}

#[derive(Clone, Default)]
pub struct MemoryDatabase {
    state: Arc<Mutex<State>>,
}

impl MemoryDatabase {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Runs `work` atomically.
    pub(super) async fn transaction<T>(&self, work: impl FnOnce(&mut State) -> T) -> Result<T, Fault> {
        Ok(work(&mut self.state()))
    }
}

/// A consumer's own part of a commit. Returns how many events were new.
pub(super) trait Apply: Sized + Send + Sync {
    fn apply(state: &mut State, events: &[Self]) -> usize;
}

#[async_trait]
impl<Event: Apply> Inbox<Event> for MemoryDatabase {
    async fn commit(
        &self,
        Batch { consumer, events, letters, spans }: Batch<'_, Event>,
    ) -> Result<Committed, Fault> {
        self.transaction(|state| {
            let stored = |partition: &Partition| {
                state.offsets.get(&(consumer, partition.clone())).copied().unwrap_or(0)
            };
            let short = spans.iter().filter(|span| stored(&span.partition) < span.from);
            let behind: Offsets =
                short.map(|span| (span.partition.clone(), stored(&span.partition))).collect();
            if !behind.is_empty() {
                return Committed::Behind(behind);
            }
            let moved = spans.iter().filter(|span| span.next != span.from);
            state.offsets.extend(moved.map(|span| ((consumer, span.partition.clone()), span.next)));
            for &(record, poison) in letters {
                state
                    .letters
                    .entry((consumer, record.partition.clone(), record.offset))
                    .or_insert_with(|| poison.clone());
            }
            Committed::Applied { fresh: Event::apply(state, events) }
        })
        .await
    }
}
