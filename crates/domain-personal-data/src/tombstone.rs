//! Decides which events of an erased person must not be stored.

use std::collections::BTreeMap;
use std::sync::Arc;

use time::{Duration, OffsetDateTime};

/// An event that is later than the erasure by more than this is not from a clock that was ahead. Its offset is low
/// because the topic was created again.
const MAX_CLOCK_LEAD: Duration = Duration::WEEK;

/// For each topic, the end offsets of its partitions, in their order.
pub type TopicEnds = BTreeMap<String, Vec<i64>>;

/// What remains of a person who was erased.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tombstone {
    pub erased_at: OffsetDateTime,
    /// Where the topics ended after the erasure. It is `None` until Kafka has told us.
    pub topic_ends: Option<TopicEnds>,
}

/// When an event happened, according to its producer, and where it is on Kafka.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub occurred_at: OffsetDateTime,
    pub topic: Arc<str>,
    pub partition: i32,
    pub offset: i64,
}

/// An event that names a person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WithOrigin<Event> {
    pub event: Event,
    pub origin: Origin,
}

impl Tombstone {
    /// Whether a request that began at this time was overtaken by the erasure.
    pub fn covers_request(&self, began_at: OffsetDateTime) -> bool {
        began_at <= self.erased_at
    }
    /// Whether the event is from before the erasure. Its time catches an event that is sent late or again. Its
    /// offset catches an event whose producer's clock was ahead.
    pub fn covers(&self, origin: &Origin) -> bool {
        let Some(topic_ends) = &self.topic_ends else { return true };
        let partition_end =
            topic_ends.get(&*origin.topic).and_then(|ends| ends.get(origin.partition as usize));
        let was_on_topic = partition_end.is_some_and(|&end| origin.offset < end);
        origin.occurred_at - self.erased_at <= if was_on_topic { MAX_CLOCK_LEAD } else { Duration::ZERO }
    }
}
