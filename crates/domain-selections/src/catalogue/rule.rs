//! The minimality rule (ADR-0056).

use super::{Consumer, Need};

/// Whether an event gets a topic, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assessment {
    /// Whether the event gets a topic.
    pub publish: bool,
    /// The reasons for the decision, as sentences.
    pub reasons: Vec<String>,
}

/// An event gets a topic only if it has an existing consumer for which a synchronous API is not enough.
pub fn minimality(consumers: &[Consumer]) -> Assessment {
    let mut in_favour = Vec::new();
    let mut against = Vec::new();
    for Consumer { context, need } in consumers {
        let sentence = |reason: &&str| format!("{context} {reason}.");
        match need {
            Need::Event { because, .. } => in_favour.push(sentence(because)),
            Need::SynchronousApi(reasons) => against.extend(reasons.iter().map(sentence)),
            Need::Nothing(reason) => against.push(sentence(reason)),
        }
    }
    if consumers.is_empty() {
        against.push("Nobody would read it.".into());
    }
    let publish = !in_favour.is_empty();
    Assessment { publish, reasons: if publish { in_favour } else { against } }
}
