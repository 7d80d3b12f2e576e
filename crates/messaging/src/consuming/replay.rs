use kernel::Fault;
use serde::Serialize;
use telemetry::Progress;

use super::{TopicConsumer, TopicHistory, TopicReader};

const PACED_BATCH: usize = 20_000;

#[derive(Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReplayReport {
    pub read: u64,
    pub applied: u64,
    /// Records that were skipped because their dead letter is open or discarded.
    pub set_aside: u64,
    /// Bad records that had no dead letter yet.
    pub new_dead_letters: u64,
    /// Offsets that could not be read because Kafka had deleted them.
    pub deleted_from_topics: u64,
}

/// Reads a consumer's topics from the start, and applies the events that its store lacks.
///
/// It moves no offset and uses the same dedupe keys as the live consumer, so both can run at once.
pub async fn replay(
    consumer: &TopicConsumer,
    reader: &dyn TopicReader,
    progress: &dyn Progress,
) -> Result<ReplayReport, Fault> {
    let mut report = ReplayReport::default();
    for topic in &consumer.topics {
        let mut history = TopicHistory::open(consumer, reader, topic.clone(), progress).await?;
        while let Some(mut records) = history.next().await? {
            while consumer.is_paced
                && records.len() < PACED_BATCH
                && let Some(more) = history.next().await?
            {
                records.extend(more);
            }
            let handled = consumer.handle_without_offsets(&records).await?;
            report.applied += handled.applied as u64;
            report.new_dead_letters += handled.letters.len() as u64;
        }
        report.read += history.read;
        report.set_aside += history.skipped;
        report.deleted_from_topics += history.deleted;
    }
    Ok(report)
}
