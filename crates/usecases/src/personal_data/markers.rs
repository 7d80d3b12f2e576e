//! Completes the markers of erased people, and erases those people again after a restore.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use contracts::{Contract, DecisionCopy};
use domain_personal_data::{DataCategory, ErasureTime, MarkerStore, TopicEnds, UnfinishedMarker};
use kernel::Fault;
use messaging::batch_size::BatchJob;
use messaging::consuming::TopicReader;
use messaging::topics::TopicPrefix;

use super::PersonalData;

/// A request must not wait long for a broker that is unreachable.
const SURVEY_TIMEOUT: Duration = Duration::from_secs(2);

/// The topics whose events can name a person.
#[derive(Clone)]
pub struct PersonalTopics {
    reader: Arc<dyn TopicReader>,
    names: Vec<Arc<str>>,
}

impl PersonalTopics {
    pub fn new(reader: Arc<dyn TopicReader>, prefix: &TopicPrefix) -> Self {
        let mut names = crate::catalogue::topics(prefix);
        names.retain(|name| *name != prefix.topic(DecisionCopy::TOPIC));
        Self { reader, names }
    }
}

impl PersonalData {
    /// It is `None` if Kafka cannot tell now. [`MarkerKeeper`] then asks again later.
    pub(super) async fn topic_ends(&self) -> Option<TopicEnds> {
        let PersonalTopics { reader, names } = self.topics.clone()?;
        // The survey blocks its task, so it needs one of its own for the timeout to work.
        let survey = tokio::spawn(async move { reader.survey(&names).await });
        let survey = tokio::time::timeout(SURVEY_TIMEOUT, survey).await.ok()?.ok()?.ok()?;

        let mut ends = TopicEnds::new();
        for (partition, range) in survey.ranges {
            ends.entry(partition.topic.to_string()).or_default().push(range.end);
        }
        survey.without_leader.is_empty().then_some(ends)
    }
}

pub struct MarkerKeeper {
    pub markers: Arc<dyn MarkerStore>,
    pub personal_data: PersonalData,
}

#[async_trait]
impl BatchJob for MarkerKeeper {
    const MAX_BATCH: usize = 5000;
    const INTERVAL: Duration = Duration::from_secs(1);

    async fn run_batch(&mut self, limit: usize) -> Result<bool, Fault> {
        let unfinished = self.markers.unfinished_markers(limit).await?;
        if !unfinished.is_empty() {
            self.erase_again(&unfinished).await?;
            self.markers.settle(&unfinished, self.personal_data.topic_ends().await.as_ref()).await?;
        }
        Ok(self.markers.copy_markers(limit).await? == limit)
    }
}

impl MarkerKeeper {
    async fn erase_again(&self, markers: &[UnfinishedMarker]) -> Result<(), Fault> {
        let restored = Vec::from_iter(markers.iter().filter(|marker| marker.is_restored));
        if restored.is_empty() {
            return Ok(());
        }
        let hashes = Vec::from_iter(restored.iter().map(|marker| marker.person));
        let people = HashMap::<_, _>::from_iter(self.markers.find_people(&hashes).await?);
        for UnfinishedMarker { person, marker, .. } in &restored {
            if let Some(&person) = people.get(person) {
                let time = ErasureTime { at: marker.erased_at, is_repeat: true };
                for &category in DataCategory::ALL {
                    self.personal_data.erase_category(person, category, time).await?;
                }
            }
            // Before the marker returned, consumers may have stored what the person did after the first erasure. This
            // attempt or an interrupted one has deleted that too.
            self.markers.rewind_consumers(&marker.topic_ends.clone().unwrap_or_default()).await?;
        }
        tracing::warn!(count = restored.len(), "applied erasures again that the database had lost");
        Ok(())
    }
}
