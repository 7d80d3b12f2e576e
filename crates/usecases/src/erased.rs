//! How the people and the events of an erasure are recognised.

use contracts::{Fields, scalar};
use domain_personal_data::Origin;
use messaging::consuming::Record;
use sha2::{Digest, Sha256};
use time::OffsetDateTime;
use uuid::Uuid;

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
