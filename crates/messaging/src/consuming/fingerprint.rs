//! Finds out whether a partition still holds the records that a consumer has applied.
//!
//! An offset alone cannot tell. A partition may lose its tail and grow again, and a topic may be deleted and
//! created again. The same offsets then belong to other records.

use std::collections::BTreeMap;
use std::time::Duration;

use kernel::Fault;
use sha2::{Digest, Sha256};

use super::{Partition, PartitionRanges, Record, TopicReader};

/// How far a consumer has got in one partition, according to the database.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checkpoint {
    pub next_offset: i64,
    /// It is `None` until a record has been applied.
    pub last_record: Option<Fingerprint>,
    /// Whether the partition has ever lost records that were applied, other than through retention.
    pub log_has_changed: bool,
}

pub type Checkpoints = BTreeMap<Partition, Checkpoint>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    pub offset: i64,
    pub hash: i64,
}

impl Fingerprint {
    /// Fingerprints are stored, so this calculation must never change.
    pub fn of(record: &Record) -> Self {
        let mut hasher = Sha256::new();
        hasher.update(record.timestamp.to_be_bytes());
        hasher.update(record.key.as_deref().unwrap_or_default());
        hasher.update(record.value.as_deref().unwrap_or_default());
        let first_bytes = *hasher.finalize().first_chunk().expect("SHA-256 has 32 bytes");
        Self { offset: record.offset, hash: i64::from_be_bytes(first_bytes) }
    }
}

/// Returns the partitions that no longer hold their record, each with the offsets that it holds now.
/// A record that retention has removed is not a change.
pub(crate) async fn find_changed_logs(
    reader: &dyn TopicReader,
    mut fingerprints: BTreeMap<Partition, Fingerprint>,
    timeout: Duration,
) -> Result<PartitionRanges, Fault> {
    remove_matching(reader, &mut fingerprints, timeout).await?;
    if fingerprints.is_empty() {
        return Ok(PartitionRanges::new());
    }

    // A new leader hides its newest records for a moment, and refuses to tell its offsets until it shows
    // them. So we ask for the offsets, and then look once more.
    current_ranges(reader, &fingerprints).await?;
    remove_matching(reader, &mut fingerprints, timeout).await?;

    let mut changed = current_ranges(reader, &fingerprints).await?;
    changed.retain(|partition, range| range.start <= fingerprints[partition].offset);
    Ok(changed)
}

/// The offsets that the partitions of the fingerprints hold now. It fails unless Kafka tells them all.
async fn current_ranges(
    reader: &dyn TopicReader,
    fingerprints: &BTreeMap<Partition, Fingerprint>,
) -> Result<PartitionRanges, Fault> {
    let mut topics: Vec<_> = fingerprints.keys().map(|partition| partition.topic.clone()).collect();
    topics.dedup();
    let mut ranges = reader.survey(&topics).await?.ranges;
    ranges.retain(|partition, _| fingerprints.contains_key(partition));
    match fingerprints.keys().find(|partition| !ranges.contains_key(partition)) {
        Some(partition) => {
            Err(Fault::unavailable("Kafka", format!("{partition} is missing or has no leader")))
        }
        None => Ok(ranges),
    }
}

async fn remove_matching(
    reader: &dyn TopicReader,
    fingerprints: &mut BTreeMap<Partition, Fingerprint>,
    timeout: Duration,
) -> Result<(), Fault> {
    if fingerprints.is_empty() {
        return Ok(());
    }
    let only_its_offset = |(partition, fingerprint): (&Partition, &Fingerprint)| {
        (partition.clone(), fingerprint.offset..fingerprint.offset + 1)
    };
    let ranges = fingerprints.iter().map(only_its_offset).collect();
    for record in reader.first_records(&ranges, timeout).await? {
        if fingerprints.get(&record.partition) == Some(&Fingerprint::of(&record)) {
            fingerprints.remove(&record.partition);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::consuming::TopicSurvey;
    use crate::consuming::history::MockTopicReader;

    #[tokio::test]
    async fn a_record_that_a_new_leader_still_hides_is_no_change() {
        let partition = Partition { topic: "views".into(), index: 0 };
        let refused = TopicSurvey { without_leader: vec![partition.clone()], ..TopicSurvey::default() };
        let served = TopicSurvey { ranges: [(partition.clone(), 0..4)].into(), ..TopicSurvey::default() };
        let mut surveys = [refused, served].into_iter();
        let mut reader = MockTopicReader::new();
        reader.expect_first_records().returning(|_, _| Ok(Vec::new()));
        reader.expect_survey().returning(move |_| Ok(surveys.next().unwrap()));

        let fingerprints = [(partition, Fingerprint { offset: 3, hash: 0 })].into();
        let fault = find_changed_logs(&reader, fingerprints, Duration::ZERO).await.unwrap_err();
        assert!(kernel::explain(&fault).contains("views[0] is missing or has no leader"), "{fault:?}");
    }

    #[test]
    fn the_stored_hash_is_the_start_of_the_sha_256_of_timestamp_key_and_value() {
        let partition = Partition { topic: "views".into(), index: 0 };
        let key = Some(b"k".into());
        let record =
            Record { partition, offset: 3, timestamp: 1, key, value: Some(b"v".into()), headers: vec![] };
        assert_eq!(Fingerprint::of(&record), Fingerprint { offset: 3, hash: 1612513176324723019 });
    }
}
