//! Declares every consumer of this service. The roles, `status`, `replay`, `dlq` and the metrics all use this one list.

use contracts::selections::{ItemAdded, Shared};
use contracts::{Contract, DecisionCopy, ViewEnded};
use time::Duration;

use crate::feeds::ActionDecoder;

pub const VIEWS: &str = "views";
pub const ACTIONS: &str = "actions";
pub const CRM: &str = "crm";
pub const FUNNEL: &str = "funnel";
pub const POPULARITY: &str = "popularity";
pub const DEV_STATS: &str = "dev-stats";
pub const DEV_STATS_ITEMS: &str = "dev-stats-items";
pub const DECISIONS: &str = "decisions";
/// The role that sends the outbox. It also runs the consumer `decisions`.
pub const RELAY: &str = "relay";

/// One copy may list thousands of views.
pub(crate) const MAX_DECISIONS_PER_BATCH: usize = 50;

/// What is known about a [`TopicConsumer`](messaging::consuming::TopicConsumer) without the settings.
pub struct Declaration {
    pub name: &'static str,
    pub role: &'static str,
    /// The bounded context that the event catalogue lists for its topics.
    pub context: &'static str,
    pub topics: Vec<&'static str>,
    pub freshness: Duration,
    pub follows: Option<&'static str>,
    /// A consumer that sums events has a large one, because more of them then share one update.
    pub max_batch: usize,
}

pub fn declarations() -> Vec<Declaration> {
    let declare = |name, context, topics| Declaration {
        name,
        role: name,
        context,
        topics,
        freshness: Duration::minutes(5),
        follows: None,
        max_batch: 2000,
    };
    let views = declare(VIEWS, "user-activity", vec![ViewEnded::TOPIC]);
    let actions = declare(ACTIONS, "user-activity", ActionDecoder::topics());
    let popularity = declare(POPULARITY, "popularity", vec![ViewEnded::TOPIC]);
    let dev_stats = declare(DEV_STATS, "dev-stats", vec![ViewEnded::TOPIC]);
    vec![
        Declaration { freshness: Duration::MINUTE, max_batch: 150_000, ..views },
        Declaration { freshness: Duration::MINUTE, ..actions },
        declare(CRM, "crm", vec![Shared::TOPIC]),
        declare(FUNNEL, "dev-stats", vec![ItemAdded::TOPIC]),
        Declaration { follows: Some(VIEWS), max_batch: 20_000, ..popularity },
        Declaration { follows: Some(VIEWS), max_batch: 40_000, ..dev_stats },
        Declaration {
            role: DEV_STATS,
            max_batch: 40_000,
            ..declare(DEV_STATS_ITEMS, "dev-stats", vec![ItemAdded::TOPIC])
        },
        Declaration {
            role: RELAY,
            max_batch: MAX_DECISIONS_PER_BATCH,
            ..declare(DECISIONS, "engagement", vec![DecisionCopy::TOPIC])
        },
    ]
}

pub fn upstream_of(name: &str) -> Option<&'static str> {
    declarations().into_iter().find(|declaration| declaration.name == name)?.follows
}

pub fn names() -> impl Iterator<Item = &'static str> {
    declarations().into_iter().map(|declaration| declaration.name)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn the_consumers_in_the_catalogue_are_those_that_really_subscribe() {
        let mut listed = BTreeSet::new();
        for event in crate::catalogue::events() {
            listed.extend(event.consumers.iter().map(|consumer| (event.topic, consumer.context)));
        }
        let mut subscribed = BTreeSet::new();
        for declaration in super::declarations() {
            subscribed.extend(declaration.topics.iter().map(|&topic| (topic, declaration.context)));
        }
        assert_eq!(listed, subscribed);
    }
}
