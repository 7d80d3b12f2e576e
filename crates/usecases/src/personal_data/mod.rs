//! Exporting and erasing all that we hold on one person.

mod erase;
mod export;
mod finish;
mod topic_ends;

use std::sync::Arc;

use contracts::{Fields, scalar};
use domain_personal_data::{Origin, PersonalDataStore};
use messaging::clock::Clock;
use messaging::consuming::Record;
use sha2::{Digest, Sha256};
use time::OffsetDateTime;
use uuid::Uuid;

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

/// Hashes are stored, so this calculation must never change.
pub fn person_hash(person: Uuid) -> Uuid {
    Uuid::from_bytes(*Sha256::digest(person.as_bytes()).first_chunk().expect("SHA-256 has 32 bytes"))
}

/// The event's time is the earliest of its `OccurredAt`, its `LastActivityAt` and Kafka's timestamp. A view that a
/// restore has opened again may end long after its last activity.
pub fn origin_of(record: &Record, fields: Option<&Fields<'_>>) -> Origin {
    let stated = ["OccurredAt", "LastActivityAt"].map(|name| fields?.get(name, scalar::time).ok());
    Origin {
        occurred_at: stated
            .into_iter()
            .flatten()
            .chain(record.sent_at())
            .min()
            .unwrap_or(OffsetDateTime::UNIX_EPOCH),
        topic: record.partition.topic.clone(),
        partition: record.partition.index,
        offset: record.offset,
    }
}
