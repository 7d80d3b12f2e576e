use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use kernel::Fault;
use telemetry::Gauge;

use super::{Check, Findings, Status};
use crate::topic_admin::TopicAdmin;

/// Names the topics that can lose records which Kafka has acknowledged. The relay deletes its own copy of those.
pub struct TopicSafety {
    pub admin: Arc<dyn TopicAdmin>,
    pub topics: Vec<Arc<str>>,
    /// The one among them that must keep its records for ever.
    pub permanent_topic: Arc<str>,
}

#[async_trait]
impl Check for TopicSafety {
    async fn run(&self, _: &Status) -> Result<Findings, Fault> {
        let mut topics_by_remedy = BTreeMap::<_, Vec<_>>::new();
        for settings in self.admin.settings(&self.topics).await? {
            let drops_records = settings.time_limit.is_some() || settings.has_size_limit || settings.compacts;
            let remedy = if drops_records && settings.topic == *self.permanent_topic {
                Some("Set retention.ms and retention.bytes to -1, and cleanup.policy to delete")
            } else {
                settings.missing_safeguard()
            };
            if let Some(remedy) = remedy {
                topics_by_remedy.entry(remedy).or_default().push(settings.topic);
            }
        }

        let count = topics_by_remedy.values().map(|topics| topics.len() as i64).sum();
        let problems = topics_by_remedy.iter().map(|(remedy, topics)| {
            format!("Topics that can lose acknowledged records: {}. {remedy}.", topics.join(", "))
        });
        Ok(Findings {
            problems: problems.collect(),
            gauges: vec![Gauge::single(
                "topics_unsafe",
                "Topics that can lose acknowledged records",
                Some(count),
            )],
            ..Findings::default()
        })
    }

    fn needs_kafka(&self) -> bool {
        true
    }
}
