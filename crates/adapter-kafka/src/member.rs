//! A member of a consumer group.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;
use messaging::broker::Broker;
use messaging::consuming::{Delivery, Offsets, Partition, Polled, Record, Subscription};
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext, Rebalance};
use rdkafka::{ClientConfig, ClientContext, Offset};
use tokio::task::block_in_place;

use crate::access::Access;
use crate::batch::poll_batch;
use crate::config::{BY_OFFSET, PEEKING};
use crate::fetch_size::FetchSize;
use crate::login::Login;
use crate::offsets::{from_list, to_list};
use crate::owner_check::OwnerCheck;
use crate::{Kafka, ffi, unavailable};

/// How long a poll waits for a record.
const IDLE_WAIT: Duration = Duration::from_millis(250);
/// The wait is shorter while a seek is pending, so that we can try that seek again soon.
const SEEK_WAIT: Duration = Duration::from_millis(5);
/// Fewer records than this may be those of a transaction that is still open, which no poll would deliver.
const MIN_BACKLOG: i64 = 1000;
const CALL_TIMEOUT: Duration = Duration::from_secs(3);

struct Member {
    consumer: Arc<BaseConsumer<Rebalances>>,
    /// Seeks that librdkafka has not accepted yet. It refuses a seek until the partition's fetcher
    /// has started.
    pending_seeks: Offsets,
    access: Access,
    owner_check: OwnerCheck,
    config: ClientConfig,
    login: Login,
    topics: Vec<Arc<str>>,
    fetch_size: FetchSize,
    /// Whether the present client was made for small fetches.
    has_small_fetches: bool,
}

/// Rebalances that happened inside a poll, and have not been reported to the lane yet.
#[derive(Default)]
struct Rebalances {
    queue: Mutex<VecDeque<Polled>>,
}

impl Rebalances {
    fn queue(&self) -> MutexGuard<'_, VecDeque<Polled>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn assigned_partitions(&self) -> Vec<Partition> {
        let mut partitions = Vec::new();
        for rebalance in self.queue().iter() {
            if let Polled::Assigned(offsets) = rebalance {
                partitions.extend(offsets.keys().cloned());
            }
        }
        partitions
    }
}

impl ClientContext for Rebalances {}

impl ConsumerContext for Rebalances {
    fn post_rebalance(&self, _: &BaseConsumer<Self>, rebalance: &Rebalance<'_>) {
        match rebalance {
            Rebalance::Assign(list) => self.queue().push_back(Polled::Assigned(from_list(list))),
            Rebalance::Revoke(list) => {
                self.queue().push_back(Polled::Revoked(from_list(list).into_keys().collect()))
            }
            Rebalance::Error(_) => {}
        }
    }
}

impl Kafka {
    pub fn subscribe(&self, group: &str, topics: &[Arc<str>]) -> Result<Box<dyn Subscription>, Fault> {
        let probes = self.clients(self.consumer_config(group, &[BY_OFFSET, PEEKING]));
        let config = self.member_config(group);
        let fetch_size = FetchSize::sample(&*self.reader(group)?, topics);
        let consumer = join(&fetch_size.apply(&config), &self.login, topics)?;
        Ok(Box::new(Member {
            consumer,
            pending_seeks: Offsets::new(),
            access: Access::new(group, topics, probes.clone()),
            owner_check: OwnerCheck::new(group, topics, probes),
            config,
            login: self.login.clone(),
            topics: topics.into(),
            has_small_fetches: fetch_size.is_small(),
            fetch_size,
        }))
    }
}

fn join(
    config: &ClientConfig,
    login: &Login,
    topics: &[Arc<str>],
) -> Result<Arc<BaseConsumer<Rebalances>>, Fault> {
    let consumer: BaseConsumer<_> = config.create_with_context(Rebalances::default()).map_err(unavailable)?;
    let topics: Vec<&str> = topics.iter().map(Arc::as_ref).collect();
    consumer.subscribe(&topics).map_err(unavailable)?;
    Ok(login.keep_signed_in(consumer, Consumer::client))
}

#[async_trait]
impl Subscription for Member {
    async fn poll(&mut self, max_records: usize) -> Result<Polled, Fault> {
        let rebalance = self.consumer.context().queue().pop_front();
        if rebalance.is_none() {
            let small = self.fetch_size.is_small();
            if self.has_small_fetches != small {
                tracing::info!(small, "joining the group again with another fetch size");
                return self.revoke_and_rejoin();
            }
            if let Some(partition) = self.owner_check.take_unowned() {
                tracing::warn!(%partition, "no member of the group owns the partition; joining the group again");
                return self.revoke_and_rejoin();
            }
        }
        block_in_place(|| match rebalance {
            Some(Polled::Assigned(partitions)) => {
                self.access.note_joined();
                self.owner_check.restart();
                self.committed_offsets(partitions).map(Polled::Assigned)
            }
            Some(Polled::Revoked(partitions)) => {
                self.pending_seeks.retain(|partition, _| !partitions.contains(partition));
                Ok(Polled::Revoked(partitions))
            }
            _ => Ok(Polled::Delivered(self.deliver(max_records))),
        })
    }

    async fn check_access(&mut self) -> Result<(), Fault> {
        self.access.check()
    }

    fn rejoin(&mut self) -> Result<(), Fault> {
        let consumer = join(&self.fetch_size.apply(&self.config), &self.login, &self.topics)?;
        self.has_small_fetches = self.fetch_size.is_small();
        block_in_place(|| self.consumer = consumer);
        self.pending_seeks.clear();
        Ok(())
    }

    fn seek(&mut self, partition: &Partition, offset: i64) {
        self.pending_seeks.insert(partition.clone(), offset);
    }

    fn acknowledge(&mut self, offsets: &Offsets) {
        if !offsets.is_empty()
            && let Err(error) = self.consumer.store_offsets(&to_list(offsets))
        {
            tracing::debug!(%error, "offsets were not stored, which is normal in a rebalance");
        }
    }

    fn low_watermark(&self, partition: &Partition) -> i64 {
        ffi::watermarks(&self.consumer, partition).start
    }
}

impl Member {
    fn revoke_and_rejoin(&mut self) -> Result<Polled, Fault> {
        let partitions = from_list(&self.consumer.assignment().map_err(unavailable)?);
        self.rejoin()?;
        Ok(Polled::Revoked(partitions.into_keys().collect()))
    }

    /// The group's offsets in newly assigned partitions. After an error, the next poll asks again.
    fn committed_offsets(&self, partitions: Offsets) -> Result<Offsets, Fault> {
        if partitions.is_empty() {
            return Ok(partitions);
        }
        match self.consumer.committed_offsets(to_list(&partitions), CALL_TIMEOUT) {
            Ok(list) => Ok(from_list(&list)),
            Err(error) => {
                self.consumer.context().queue().push_front(Polled::Assigned(partitions));
                Err(unavailable(error))
            }
        }
    }

    fn deliver(&mut self, max_records: usize) -> Delivery {
        self.try_pending_seeks();
        let wait = if self.pending_seeks.is_empty() { IDLE_WAIT } else { SEEK_WAIT };
        let (mut records, error) = poll_batch(&self.consumer, wait, max_records);
        self.fetch_size.note(&records);
        if let Some(error) = &error {
            self.access.note_error(error);
        }
        // The lane seeks in a partition that it is given. Until a seek is done, records come from elsewhere.
        let just_assigned = self.consumer.context().assigned_partitions();
        let is_ready =
            |partition: &_| !self.pending_seeks.contains_key(partition) && !just_assigned.contains(partition);
        records.retain(|record| is_ready(&record.partition));
        let mut reached =
            if records.is_empty() { self.reached_without_records() } else { offsets_after(&records) };
        reached.retain(|partition, _| is_ready(partition));
        let unread =
            |(partition, next): (_, &i64)| (ffi::watermarks(&self.consumer, partition).end - next).max(0);
        let has_backlog = reached.iter().map(unread).sum::<i64>() >= MIN_BACKLOG;
        Delivery { records, reached, was_interrupted: error.is_some(), has_backlog }
    }

    /// A seek that librdkafka refuses stays pending.
    fn try_pending_seeks(&mut self) {
        self.pending_seeks.retain(|partition, &mut offset| {
            let offset = if offset == 0 { Offset::Beginning } else { Offset::Offset(offset) };
            let result = self.consumer.seek(&partition.topic, partition.index, offset, CALL_TIMEOUT);
            result.is_err()
        });
    }

    /// The consumer's positions. They are past any transaction markers at the end of a partition, which
    /// would otherwise look like lag that never goes away.
    fn reached_without_records(&self) -> Offsets {
        let mut positions = self.consumer.position().map(|list| from_list(&list)).unwrap_or_default();
        positions.retain(|_, position| *position > 0);
        positions
    }
}

/// The offset after the last record of each partition.
fn offsets_after(records: &[Record]) -> Offsets {
    let groups = records.chunk_by(|left, right| left.partition == right.partition);
    let last_records = groups.filter_map(|group| group.last());
    last_records.map(|record| (record.partition.clone(), record.offset + 1)).collect()
}
