//! Exporting and erasing all that we hold on one person.

mod erase;
mod export;
mod finish;
mod topic_ends;

use std::sync::Arc;

use domain_personal_data::PersonalDataStore;
use messaging::clock::Clock;

use crate::dev_stats::DevStats;

pub use erase::{Erased, ErasureReport};
pub use finish::erasure_finisher;
pub use topic_ends::PersonalTopics;

#[derive(Clone)]
pub struct PersonalData {
    pub store: Arc<dyn PersonalDataStore>,
    pub clock: Arc<dyn Clock>,
    /// It is `None` for a command that was not told where Kafka is.
    pub topics: Option<PersonalTopics>,
    /// Only a simulation has none.
    pub dev_stats: Option<DevStats>,
}
