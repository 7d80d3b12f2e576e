//! Asks Kafka where the topics end, for the tombstone of an erasure.

use std::sync::Arc;
use std::time::Duration;

use contracts::{Contract, DecisionCopy};
use domain_personal_data::TopicEnds;
use messaging::consuming::TopicReader;
use messaging::topics::TopicPrefix;

use super::PersonalData;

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
    /// It is `None` if Kafka cannot tell now. The [`erasure_finisher`](super::erasure_finisher) then asks again later.
    pub(super) async fn topic_ends(&self, timeout: Duration) -> Option<TopicEnds> {
        let PersonalTopics { reader, names } = self.topics.clone()?;
        // The survey blocks its task, so it needs one of its own for the timeout to work.
        let survey = tokio::spawn(async move { reader.survey(&names).await });
        let survey = tokio::time::timeout(timeout, survey).await.ok()?.ok()?.ok()?;

        let mut ends = TopicEnds::new();
        for (partition, range) in survey.ranges {
            ends.entry(partition.topic.to_string()).or_default().push(range.end);
        }
        survey.without_leader.is_empty().then_some(ends)
    }
}
