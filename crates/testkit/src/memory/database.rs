use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use async_trait::async_trait;
use domain_feeds::Action;
use domain_personal_data::{Tombstone, WithOrigin};
use domain_views::{ObjectId, Totals, TrackedView, View, ViewId};
use kernel::Fault;
use messaging::consuming::RecordId;
use messaging::consuming::{
    Batch, Checkpoint, Checkpoints, Committed, ConsumerProgress, Inbox, OffsetRange, Offsets, Partition,
    Poison, Record,
};
use messaging::publishing::OutboxRow;
use uuid::Uuid;

use super::FaultInjector;
use super::popularity::PopularityState;

/// Everything that the database holds. A clone of it is a backup.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub offsets: BTreeMap<(&'static str, Partition), Checkpoint>,
    pub letters: BTreeMap<(&'static str, Partition, i64), Poison>,
    pub ledger: BTreeMap<ViewId, View>,
    pub counters: BTreeMap<ObjectId, Totals>,
    pub actions: BTreeMap<Uuid, Action>,
    pub raw_views: BTreeMap<ViewId, TrackedView>,
    pub popularity: PopularityState,
    pub tombstones: HashMap<Uuid, Tombstone>,
    pub outbox: BTreeMap<i64, OutboxRow>,
    /// Every row that was ever appended. The real database does not keep this.
    pub appended: Vec<OutboxRow>,
    /// Nor does it keep these two: the views that the counter has been given, and the number of transactions.
    pub arrived: Vec<View>,
    pub transactions: u64,
}

#[derive(Clone, Default)]
pub struct MemoryDatabase {
    state: Arc<Mutex<State>>,
    pub(super) faults: FaultInjector,
    /// Open connections hold a weak reference to this. A restore replaces it, which ends those connections.
    server: Arc<Mutex<Arc<()>>>,
}

impl MemoryDatabase {
    pub fn new(faults: FaultInjector) -> Self {
        Self { faults, ..Self::default() }
    }

    pub fn restore(&self, backup: State) {
        *self.state() = backup;
        *self.server.lock().unwrap() = Arc::default();
    }

    pub(super) fn connection(&self) -> Connection {
        Connection { database: self.clone(), server: Arc::downgrade(&self.server.lock().unwrap()) }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Runs `work` atomically.
    pub(super) async fn transaction<T>(&self, work: impl FnOnce(&mut State) -> T) -> Result<T, Fault> {
        let counted_work = || {
            let mut state = self.state();
            state.transactions += 1;
            work(&mut state)
        };
        self.faults.call(counted_work).await
    }
}

/// A connection that is held across several calls.
pub(super) struct Connection {
    pub(super) database: MemoryDatabase,
    server: Weak<()>,
}

impl Connection {
    pub(super) async fn transaction<T>(&self, work: impl FnOnce(&mut State) -> T) -> Result<T, Fault> {
        let done = self.database.transaction(|state| self.server.upgrade().map(|_| work(state))).await?;
        done.ok_or_else(|| Fault::unavailable("the simulated database", "it was restored"))
    }
}

#[async_trait]
impl ConsumerProgress for MemoryDatabase {
    async fn checkpoints(&self, consumer: &str) -> Result<Checkpoints, Fault> {
        self.transaction(|state| {
            let own = state.offsets.iter().filter(|((owner, _), _)| *owner == consumer);
            own.map(|((_, partition), &checkpoint)| (partition.clone(), checkpoint)).collect()
        })
        .await
    }
    async fn unapplied_among(&self, consumer: &str, records: &[Record]) -> Result<HashSet<RecordId>, Fault> {
        self.transaction(|state| {
            let has_letter = |record: &&Record| {
                state.letters.contains_key(&(consumer, record.partition.clone(), record.offset))
            };
            records.iter().filter(has_letter).map(RecordId::of).collect()
        })
        .await
    }
}

impl Apply for WithOrigin<Action> {
    fn apply(state: &mut State, actions: &[Self]) -> usize {
        let before = state.actions.len();
        for WithOrigin { event: action, origin } in actions {
            if !state.tombstones.get(&action.user).is_some_and(|tombstone| tombstone.covers(origin)) {
                state.actions.entry(action.position.message_id).or_insert_with(|| action.clone());
            }
        }
        state.actions.len() - before
    }
}

/// The part of a commit that differs between consumers. It returns how many events were new.
pub(super) trait Apply: Sized + Send + Sync {
    fn apply(state: &mut State, events: &[Self]) -> usize;
}

#[async_trait]
impl<Event: Apply> Inbox<Event> for MemoryDatabase {
    async fn commit(
        &self,
        Batch { consumer, events, letters, ranges, .. }: Batch<'_, Event>,
    ) -> Result<Committed, Fault> {
        self.transaction(|state| {
            let offset_of = |consumer, partition: &Partition| {
                state.offsets.get(&(consumer, partition.clone())).map_or(0, |stored| stored.next_offset)
            };
            let stored = |partition| offset_of(consumer, partition);
            let passes_upstream = |range: &OffsetRange| {
                let upstream =
                    usecases::consumers::upstream_of(consumer).filter(|_| range.next != range.from);
                upstream.is_some_and(|upstream| offset_of(upstream, &range.partition) < range.next)
            };
            let with_a_gap =
                ranges.iter().filter(|range| stored(&range.partition) < range.from || passes_upstream(range));
            let behind: Offsets =
                with_a_gap.map(|range| (range.partition.clone(), stored(&range.partition))).collect();
            if !behind.is_empty() {
                return Committed::Behind(behind);
            }
            let moved = ranges.iter().filter(|range| range.next != range.from);
            for range in moved {
                let checkpoint = Checkpoint {
                    next_offset: range.next,
                    last_record: range.last_record,
                    log_has_changed: range.log_has_changed,
                };
                state.offsets.insert((consumer, range.partition.clone()), checkpoint);
            }
            for (record, poison) in letters {
                state
                    .letters
                    .entry((consumer, record.partition.clone(), record.offset))
                    .or_insert_with(|| poison.clone());
            }
            Committed::Applied { new: Event::apply(state, events) }
        })
        .await
    }
}
