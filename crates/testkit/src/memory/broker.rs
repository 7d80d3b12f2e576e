use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::stream;
use kernel::{Fault, RowStream};
use messaging::consuming::{Offsets, Partition, PartitionRanges, Record, TopicReader, TopicSurvey};
use messaging::publishing::OutgoingRecord;

use super::FaultInjector;

const PARTITIONS: i32 = 2;

#[derive(Default)]
pub struct Cluster {
    pub records: BTreeMap<Partition, Vec<Record>>,
    pub committed: BTreeMap<&'static str, Offsets>,
    /// For each group and partition, the index of the member that should read it. The default is 0.
    pub assignments: BTreeMap<(&'static str, Partition), usize>,
    /// The values of the records that are over a size limit.
    pub too_large: BTreeSet<Option<Vec<u8>>>,
    /// The batches whose senders have given up, and that may still arrive.
    pub delayed_batches: Vec<Vec<OutgoingRecord>>,
    /// How many times a refused record had later records of its key behind it in its batch.
    pub refusals_with_followers: usize,
}

#[derive(Clone)]
pub struct MemoryBroker {
    cluster: Arc<Mutex<Cluster>>,
    pub(super) faults: FaultInjector,
}

impl MemoryBroker {
    pub fn new(topics: &[&str], faults: FaultInjector) -> Self {
        let partitions = topics
            .iter()
            .flat_map(|&topic| (0..PARTITIONS).map(move |index| Partition { topic: topic.into(), index }));
        let records = partitions.map(|partition| (partition, Vec::new())).collect();
        let cluster = Cluster { records, ..Cluster::default() };
        Self { cluster: Arc::new(Mutex::new(cluster)), faults }
    }

    pub fn cluster(&self) -> MutexGuard<'_, Cluster> {
        self.cluster.lock().unwrap()
    }

    pub fn produce(&self, topic: &str, key: Option<Vec<u8>>, value: Option<Vec<u8>>) {
        let index = partition_of(key.as_deref().unwrap_or_default());
        let partition = Partition { topic: topic.into(), index };
        let mut cluster = self.cluster();
        let records = cluster.records.get_mut(&partition).unwrap();
        records.push(Record {
            partition,
            offset: records.len() as i64,
            timestamp: 0,
            key,
            value,
            headers: vec![],
        });
    }
}

pub(super) fn partition_of(key: &[u8]) -> i32 {
    key.iter().map(|&byte| i32::from(byte)).sum::<i32>() % PARTITIONS
}

#[async_trait]
impl TopicReader for MemoryBroker {
    async fn survey(&self, topics: &[Arc<str>]) -> Result<TopicSurvey, Fault> {
        self.faults
            .call(|| {
                let cluster = self.cluster();
                let requested =
                    cluster.records.iter().filter(|(partition, _)| topics.contains(&partition.topic));
                let ranges =
                    requested.map(|(partition, records)| (partition.clone(), 0..records.len() as i64));
                TopicSurvey { ranges: ranges.collect(), ..TopicSurvey::default() }
            })
            .await
    }

    fn read(&self, ranges: PartitionRanges) -> Result<RowStream<'static, Record>, Fault> {
        let cluster = self.cluster();
        let records_in = |(partition, range): (Partition, Range<i64>)| {
            Ok(cluster.records[&partition][range.start as usize..range.end as usize].to_vec())
        };
        Ok(Box::pin(stream::iter(Vec::from_iter(ranges.into_iter().map(records_in)))))
    }

    async fn first_records(&self, ranges: &PartitionRanges, _: Duration) -> Result<Vec<Record>, Fault> {
        let first_records = || {
            let cluster = self.cluster();
            let with_offsets = ranges.iter().filter(|(_, range)| !range.is_empty());
            with_offsets
                .filter_map(|(partition, range)| {
                    cluster.records[partition].get(range.start as usize).cloned()
                })
                .collect()
        };
        self.faults.call(first_records).await
    }
}
