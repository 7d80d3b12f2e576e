//! Describes every event of the service: those in the catalogue of selections, view-ended and decision-copied.

mod asyncapi;

use std::sync::Arc;

use contracts::{Contract, DecisionCopy, Schema, ViewEnded};
use domain_selections::catalogue::{self, Consumer, Entry, Need, Status, minimality};
use messaging::topic_admin::WantedTopic;
use messaging::topics::{TopicPrefix, dead_letter_topic};
use schemars::JsonSchema;
use serde::Serialize;
use time::Duration;

pub use self::asyncapi::asyncapi;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "CatalogueEntry")]
pub struct EventDescription {
    pub name: &'static str,
    pub topic: &'static str,
    /// A rejected event has no type.
    pub message_type: Option<&'static str>,
    pub key: &'static str,
    pub operations: Vec<&'static str>,
    pub consumers: Vec<LiveConsumer>,
    pub published: bool,
    pub reasons: Vec<String>,
    pub revisit: Option<&'static str>,
    pub notes: &'static [&'static str],
}

/// A context that reads the event from its topic.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "CatalogueConsumer")]
pub struct LiveConsumer {
    pub context: &'static str,
    pub dedupe_keys: &'static [&'static str],
}

pub fn events() -> Vec<EventDescription> {
    catalogue::ALL.iter().map(selection_event).chain([view_ended(), decision_copied()]).collect()
}

/// Finds an event by its name, its topic or its type. The name may begin with `selection-`.
pub fn find(name: &str) -> Option<EventDescription> {
    let short_name = name.strip_prefix("selection-").unwrap_or(name);
    let has_name = |event: &EventDescription| {
        event.name == short_name || event.topic == name || event.message_type == Some(name)
    };
    events().into_iter().find(has_name)
}

/// The topics of the published events.
pub fn topics(prefix: &TopicPrefix) -> Vec<Arc<str>> {
    events().into_iter().filter(|event| event.published).map(|event| prefix.topic(event.topic)).collect()
}

/// Those topics, each with the topic for the copies of its dead letters. `retention` limits how long personal data
/// stays on Kafka. The copies of decisions hold none, and must never expire.
pub fn wanted_topics(prefix: &TopicPrefix, retention: Option<Duration>) -> Vec<WantedTopic> {
    let mut wanted = Vec::new();
    for name in topics(prefix) {
        let is_permanent = name == prefix.topic(DecisionCopy::TOPIC);
        let dead_letters = WantedTopic {
            name: dead_letter_topic(&name),
            retention,
            is_replayed: false,
            is_permanent: false,
        };
        wanted.push(WantedTopic {
            name,
            retention: retention.filter(|_| !is_permanent),
            is_replayed: true,
            is_permanent,
        });
        wanted.extend((!is_permanent).then_some(dead_letters));
    }
    wanted
}

fn selection_event(entry: &Entry) -> EventDescription {
    let revisit = match entry.status {
        Status::Published(_) => None,
        Status::Rejected { revisit } => Some(revisit),
    };
    EventDescription {
        operations: entry.operations.iter().map(|operation| operation.route()).collect(),
        published: revisit.is_none(),
        revisit,
        notes: entry.notes,
        ..describe(entry.name, entry.topic, "SelectionId", entry.consumers)
    }
}

fn view_ended() -> EventDescription {
    let need = Need::Event {
        because: "keeps all-time counters, which must remain after the raw views are deleted, and which a replay must be able to rebuild",
        dedupe_keys: &["PropertyObjectViewId"],
    };
    let need_for_viewers = Need::Event {
        because: "counts distinct viewers, and only the event says who the viewer was",
        dedupe_keys: &["PropertyObjectViewId"],
    };
    let consumers = [
        Consumer { context: "user-activity", need },
        Consumer { context: "popularity", need: need_for_viewers },
        Consumer { context: "dev-stats", need: need_for_viewers },
    ];
    EventDescription {
        operations: vec!["POST /api/user-activity/property-object-views/{id}/close", "the closer job"],
        notes: &["These events may arrive in any order, even if they have the same key."],
        ..describe("view-ended", ViewEnded::TOPIC, "PropertyObjectId", &consumers)
    }
}

fn decision_copied() -> EventDescription {
    let need = Need::Event {
        because: "must bring back the decisions that a restore of the database has lost",
        dedupe_keys: &["PersonHash", "MadeAt", "At"],
    };
    EventDescription {
        operations: vec![
            "an erasure",
            "an adjustment",
            "taking a link back",
            "deleting a selection",
            "a new time zone",
        ],
        notes: &["The topic must keep its records for ever. They name no user and no code."],
        ..describe(
            "decision-copied",
            DecisionCopy::TOPIC,
            "The all-zero id",
            &[Consumer { context: "engagement", need }],
        )
    }
}

fn describe(
    name: &'static str,
    topic: &'static str,
    key: &'static str,
    consumers: &[Consumer],
) -> EventDescription {
    let decision = minimality(consumers);
    let live_consumers = consumers.iter().filter_map(|&Consumer { context, need }| match need {
        Need::Event { dedupe_keys, .. } => Some(LiveConsumer { context, dedupe_keys }),
        Need::SynchronousApi(_) | Need::Nothing(_) => None,
    });
    EventDescription {
        name,
        topic,
        message_type: Schema::for_topic(topic).map(|schema| schema.message_type),
        key,
        operations: Vec::new(),
        consumers: live_consumers.collect(),
        published: decision.publish,
        reasons: decision.reasons,
        revisit: None,
        notes: &[],
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_event_of_the_catalogue_has_a_wire_contract_exactly_when_it_is_published() {
        for event in super::events() {
            assert_eq!(event.message_type.is_some(), event.published, "see `contracts` for {}", event.topic);
        }
    }
}
