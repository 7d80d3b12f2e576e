//! The tombstones that keep an erased person's events from being stored again.

use std::collections::{BTreeMap, HashMap, HashSet};

use domain_personal_data::{Origin, Tombstone, TopicEnds};
use kernel::Fault;
use time::OffsetDateTime;
use tokio_postgres::Row;
use usecases::erased::person_hash;
use uuid::Uuid;

use crate::connection::Connection;
use crate::locks::Lock;

const ANY: &str = "SELECT FROM engagement.erasures LIMIT 1";
const FIND: &str =
    "SELECT person_hash, erased_at, topic_ends::text FROM engagement.erasures WHERE person_hash = ANY($1)";
const RAISE: &str =
    "UPDATE engagement.erasures SET erased_at = greatest(erased_at, $2) WHERE person_hash = $1";

pub(crate) async fn raise(transaction: &Connection, person: Uuid, time: OffsetDateTime) -> Result<(), Fault> {
    transaction.execute(RAISE, &[&person_hash(person), &time]).await.map(drop)
}

pub(crate) fn to_json(ends: &TopicEnds) -> String {
    serde_json::json!(ends).to_string()
}

/// The row must have `topic_ends` as text.
pub(crate) fn read_tombstone(row: &Row) -> Tombstone {
    let topic_ends =
        row.get::<_, Option<&str>>("topic_ends").and_then(|json| serde_json::from_str(json).ok());
    Tombstone { erased_at: row.get("erased_at"), topic_ends }
}

/// The tombstones of some people.
pub(crate) struct Tombstones(pub(crate) HashMap<Uuid, Tombstone>);

// Call one of these before you store anything personal. A new tombstone then waits until the transaction has ended.
impl Tombstones {
    pub(crate) async fn exist(transaction: &Connection) -> Result<bool, Fault> {
        transaction.script(&Lock::Erasure.shared()).await?;
        Ok(!transaction.query(ANY, &[]).await?.is_empty())
    }

    pub(crate) async fn of(
        transaction: &Connection,
        people: impl Iterator<Item = Uuid>,
    ) -> Result<Self, Fault> {
        let by_hash: BTreeMap<_, _> =
            HashSet::<_>::from_iter(people).into_iter().map(|id| (person_hash(id), id)).collect();
        let hashes = Vec::from_iter(by_hash.keys());
        let lock = Lock::Erasure.shared();
        // The driver sends both at once, in this order.
        let ((), rows) = tokio::try_join!(biased; transaction.script(&lock), async {
            transaction.query(FIND, &[&hashes]).await
        })?;
        Ok(Self(rows.iter().map(|row| (by_hash[&row.get("person_hash")], read_tombstone(row))).collect()))
    }

    /// Whether an event of this person must not be stored.
    pub(crate) fn cover(&self, person: Uuid, origin: &Origin) -> bool {
        self.0.get(&person).is_some_and(|tombstone| tombstone.covers(origin))
    }
}
