use std::sync::Arc;

use kernel::Fault;
use time::{Duration, OffsetDateTime};

use super::{PartitionRanges, TopicConsumer, TopicReader};

/// An older goal is replaced, because a topic that was created again may never reach its old end.
const MAX_GOAL_AGE: Duration = Duration::HOUR;

/// Tells how far a consumer has got, as a time on our own clock. It trusts no record's timestamp.
pub struct CatchUp {
    consumer: TopicConsumer,
    reader: Arc<dyn TopicReader>,
    /// What the topics held at an earlier time, and the consumer has yet to read.
    goal: Option<(OffsetDateTime, PartitionRanges)>,
    caught_up_at: Option<OffsetDateTime>,
}

impl CatchUp {
    pub fn new(consumer: TopicConsumer, reader: Arc<dyn TopicReader>) -> Self {
        Self { consumer, reader, goal: None, caught_up_at: None }
    }

    /// The consumer has applied every record that was on Kafka at the returned time.
    pub async fn check(&mut self, now: OffsetDateTime) -> Result<Option<OffsetDateTime>, Fault> {
        let (goal_time, mut goal) = match self.goal.take() {
            Some(goal) => goal,
            None => match self.reader.survey(&self.consumer.topics).await {
                Ok(survey) if survey.without_leader.is_empty() => (now, survey.ranges),
                // The caller's work does not need Kafka. It only cannot move on without it.
                _ => return Ok(self.caught_up_at),
            },
        };
        let checkpoints = self.consumer.checkpoints().await?;
        goal.retain(|partition, range| {
            !range.is_empty()
                && checkpoints.get(partition).is_none_or(|stored| stored.next_offset < range.end)
        });
        if goal.is_empty() {
            self.caught_up_at = Some(goal_time);
        } else if now - goal_time < MAX_GOAL_AGE {
            self.goal = Some((goal_time, goal));
        }
        Ok(self.caught_up_at)
    }
}
