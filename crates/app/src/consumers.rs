//! Declares every consumer of this service. The roles, `status`, `replay`, `dlq` and the metrics all use
//! this one list.

use std::sync::{Arc, LazyLock};

use adapter_postgres::Database;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use contracts::selections::{ItemAdded, Shared};
use contracts::{Contract, DecisionCopy, ViewEnded};
use messaging::clock::SystemClock;
use messaging::consuming::{BatchHandler, Batches, Consumer, handler};
use time::Duration;
use usecases::popularity::ViewerDecoder;
use usecases::settings::CurrentLimits;
use usecases::views::ViewDecoder;
use usecases::{decisions, feeds};

pub(crate) const VIEWS: &str = "views";
pub(crate) const POPULARITY: &str = "popularity";

static DECLARATIONS: LazyLock<Vec<Declaration>> = LazyLock::new(|| {
    vec![
        Declaration {
            name: VIEWS,
            context: "user-activity",
            topics: vec![ViewEnded::TOPIC],
            freshness: Duration::MINUTE,
            follows: None,
            batches: Batches::Large,
            handler: |database, limits| {
                handler(ViewDecoder { limits, clock: Arc::new(SystemClock) }, database)
            },
        },
        Declaration {
            name: "actions",
            context: "user-activity",
            topics: feeds::ActionDecoder::topics(),
            freshness: Duration::MINUTE,
            follows: None,
            batches: Batches::Small,
            handler: |database, _| handler(feeds::ActionDecoder, database),
        },
        Declaration {
            name: "crm",
            context: "crm",
            topics: vec![Shared::TOPIC],
            freshness: Duration::minutes(5),
            follows: None,
            batches: Batches::Small,
            handler: |database, _| handler(feeds::AttachmentDecoder, database),
        },
        Declaration {
            name: "funnel",
            context: "dev-stats",
            topics: vec![ItemAdded::TOPIC],
            freshness: Duration::minutes(5),
            follows: None,
            batches: Batches::Small,
            handler: |database, _| handler(feeds::FunnelDecoder, database),
        },
        Declaration {
            name: POPULARITY,
            context: "popularity",
            topics: vec![ViewEnded::TOPIC],
            freshness: Duration::minutes(5),
            follows: Some(VIEWS),
            batches: Batches::Small,
            handler: |database, _| handler(ViewerDecoder(Arc::new(SystemClock)), database),
        },
        Declaration {
            name: decisions::CONSUMER,
            context: "engagement",
            topics: vec![DecisionCopy::TOPIC],
            freshness: Duration::minutes(5),
            follows: None,
            batches: Batches::Small,
            handler: |database, _| handler(decisions::DecisionDecoder, database),
        },
    ]
});

/// What is known about a [`Consumer`] without the settings. The command line needs the consumers' names
/// before it has parsed the settings.
struct Declaration {
    name: &'static str,
    /// The bounded context that the event catalogue lists for its topics.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the test below compares it with the catalogue"))]
    context: &'static str,
    topics: Vec<&'static str>,
    freshness: Duration,
    follows: Option<&'static str>,
    batches: Batches,
    /// Builds the handler from the consumer's decoder and its store.
    handler: fn(Database, CurrentLimits) -> Arc<dyn BatchHandler>,
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    DECLARATIONS.iter().map(|declaration| declaration.name)
}

/// Parses a command-line argument that names a consumer.
pub(crate) fn name_parser() -> impl TypedValueParser<Value = &'static str> {
    PossibleValuesParser::new(names()).map(|name| declaration(&name).name)
}

pub(crate) fn all(database: &Database, limits: &CurrentLimits) -> Vec<Consumer> {
    names().map(|name| named(name, database, limits)).collect()
}

pub(crate) fn named(name: &'static str, database: &Database, limits: &CurrentLimits) -> Consumer {
    let declaration = declaration(name);
    Consumer {
        name,
        topics: declaration.topics.iter().map(|topic| database.prefix().topic(topic)).collect(),
        freshness: declaration.freshness,
        follows: declaration.follows,
        batches: declaration.batches,
        handler: (declaration.handler)(database.clone(), limits.clone()),
        progress: Arc::new(database.clone()),
    }
}

fn declaration(name: &str) -> &'static Declaration {
    DECLARATIONS.iter().find(|declaration| declaration.name == name).expect("the name comes from `names`")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_consumers_in_the_catalogue_are_those_that_really_subscribe() {
        let mut listed = BTreeSet::new();
        for event in usecases::catalogue::events() {
            listed.extend(event.consumers.iter().map(|consumer| (event.topic, consumer.context)));
        }
        let mut subscribed = BTreeSet::new();
        for declaration in DECLARATIONS.iter() {
            subscribed.extend(declaration.topics.iter().map(|&topic| (topic, declaration.context)));
        }
        assert_eq!(listed, subscribed);
    }
}
