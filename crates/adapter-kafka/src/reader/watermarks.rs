//! Asks the leaders of partitions where each partition starts and ends.

use std::time::Instant;

use backon::{BlockingRetryable, ConstantBuilder};
use messaging::consuming::{Offsets, Partition, PartitionRanges, TopicSurvey};
use rdkafka::Offset;
use rdkafka::consumer::Consumer;
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode as Code};

use super::RETRY_DELAY;
use crate::cluster::REQUEST_TIMEOUT;
use crate::connection_errors::Client;
use crate::offsets::{from_list, to_list};

/// Fills in the ranges of a survey, with one request to each leader. It retries for a while, because a
/// leader refuses for a moment after a partition is created or moved.
pub(super) fn fetch_together(client: &Client, mut survey: TopicSurvey) -> KafkaResult<TopicSurvey> {
    let deadline = Instant::now() + REQUEST_TIMEOUT;
    let backoff = ConstantBuilder::new().with_delay(RETRY_DELAY).without_max_times();
    let partitions = Vec::from_iter(survey.ranges.into_keys());
    let fetch = || fetch_ranges(client, &partitions);
    survey.ranges =
        fetch.retry(backoff).sleep(std::thread::sleep).when(|_| Instant::now() < deadline).call()?;
    Ok(survey)
}

/// Fills in the ranges of a survey, and counts a partition whose leader refuses as one without a leader.
/// This takes requests for each partition, because librdkafka fails a whole request for one refusal.
pub(super) fn fetch_one_by_one(client: &Client, mut survey: TopicSurvey) -> KafkaResult<TopicSurvey> {
    for partition in std::mem::take(&mut survey.ranges).into_keys() {
        match fetch_ranges(client, std::slice::from_ref(&partition)) {
            Ok(ranges) => survey.ranges.extend(ranges),
            Err(error) if is_refusal_to_lead(&error) => survey.without_leader.push(partition),
            Err(error) => return Err(error),
        }
    }
    Ok(survey)
}

/// Whether a broker has answered, and does not serve a partition although the metadata names it as the
/// leader. A broker publishes the metadata first, so on a slow disk this can last for many seconds.
pub(super) fn is_refusal_to_lead(error: &KafkaError) -> bool {
    matches!(
        error.rdkafka_error_code(),
        Some(
            Code::FencedLeaderEpoch
                | Code::KafkaStorageError
                | Code::LeaderNotAvailable
                | Code::NotLeaderForPartition
                | Code::OffsetNotAvailable
                | Code::ReplicaNotAvailable
                | Code::UnknownLeaderEpoch
                | Code::UnknownTopicOrPartition
        )
    )
}

fn fetch_ranges(client: &Client, partitions: &[Partition]) -> KafkaResult<PartitionRanges> {
    if partitions.is_empty() {
        return Ok(PartitionRanges::new());
    }
    let starts = fetch_watermarks(client, partitions, Offset::Beginning)?;
    let ends = fetch_watermarks(client, partitions, Offset::End)?;
    let both = starts.into_iter().zip(ends.into_values());
    Ok(both.map(|((partition, start), end)| (partition, start..end)).collect())
}

/// `watermark` is `Offset::Beginning` or `Offset::End`.
fn fetch_watermarks(client: &Client, partitions: &[Partition], watermark: Offset) -> KafkaResult<Offsets> {
    let placeholders: Offsets = partitions.iter().map(|partition| (partition.clone(), 0)).collect();
    let mut request = to_list(&placeholders);
    request.set_all_offsets(watermark)?;
    let response = client.offsets_for_times(request, REQUEST_TIMEOUT)?;
    for partition in response.elements() {
        partition.error()?;
    }
    Ok(from_list(&response))
}
