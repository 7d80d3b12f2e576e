//! The markers that keep an erased person's events from being stored again.

use std::collections::{BTreeMap, HashMap, HashSet};

use domain_personal_data::{Marker, Origin, TopicEnds};
use kernel::Fault;
use time::OffsetDateTime;
use tokio_postgres::Row;
use usecases::personal_data::person_hash;
use uuid::Uuid;

use crate::connection::Connection;

/// An erasure takes this lock to wait for the batches that have looked for markers and not yet committed.
pub(super) const EXCLUSIVE_LOCK: &str =
    "SELECT pg_advisory_xact_lock(hashtextextended('pin-engagement erasure', 0))";
const SHARED_LOCK: &str =
    "SELECT pg_advisory_xact_lock_shared(hashtextextended('pin-engagement erasure', 0))";

const ANY: &str = "SELECT FROM engagement.erasures LIMIT 1";
const FIND: &str =
    "SELECT person_hash, erased_at, topic_ends::text FROM engagement.erasures WHERE person_hash = ANY($1)";
const RAISE: &str = "
    INSERT INTO engagement.erasures AS marker (person_hash, erased_at) VALUES ($1, $2)
    ON CONFLICT (person_hash) DO UPDATE SET erased_at = greatest(marker.erased_at, $2)";
/// The time also serves as the marker's version. So a backup from the middle of an erasure is older than the copy
/// from its end.
const SET_TOPIC_ENDS: &str = "
    UPDATE engagement.erasures SET topic_ends = $2::text::jsonb, erased_at = erased_at + interval '1 microsecond'
    WHERE person_hash = $1";

pub(super) async fn raise(transaction: &Connection, person: Uuid, time: OffsetDateTime) -> Result<(), Fault> {
    transaction.execute(RAISE, &[&person_hash(person), &time]).await.map(drop)
}

pub(super) async fn set_topic_ends(
    transaction: &Connection,
    person: Uuid,
    ends: Option<&TopicEnds>,
) -> Result<(), Fault> {
    transaction.execute(SET_TOPIC_ENDS, &[&person_hash(person), &ends.map(to_json)]).await.map(drop)
}

pub(super) fn to_json(ends: &TopicEnds) -> String {
    serde_json::json!(ends).to_string()
}

/// The row must have `topic_ends` as text.
pub(super) fn read_marker(row: &Row) -> Marker {
    let topic_ends =
        row.get::<_, Option<&str>>("topic_ends").and_then(|json| serde_json::from_str(json).ok());
    Marker { erased_at: row.get("erased_at"), topic_ends }
}

/// The markers of some people.
pub(crate) struct Markers(pub(crate) HashMap<Uuid, Marker>);

// Call one of these before you store anything personal. A new marker then waits until the transaction has ended.
impl Markers {
    pub(super) async fn exist(transaction: &Connection) -> Result<bool, Fault> {
        transaction.script(SHARED_LOCK).await?;
        Ok(!transaction.query(ANY, &[]).await?.is_empty())
    }

    pub(crate) async fn of(
        transaction: &Connection,
        people: impl Iterator<Item = Uuid>,
    ) -> Result<Self, Fault> {
        let by_hash: BTreeMap<_, _> =
            HashSet::<_>::from_iter(people).into_iter().map(|id| (person_hash(id), id)).collect();
        let hashes = Vec::from_iter(by_hash.keys());
        // The driver sends both at once, in this order.
        let ((), rows) = tokio::try_join!(biased; transaction.script(SHARED_LOCK), async {
            transaction.query(FIND, &[&hashes]).await
        })?;
        Ok(Self(rows.iter().map(|row| (by_hash[&row.get("person_hash")], read_marker(row))).collect()))
    }
}

impl Markers {
    /// Whether an event of this person must not be stored.
    pub(crate) fn cover(&self, person: Uuid, origin: &Origin) -> bool {
        self.0.get(&person).is_some_and(|marker| marker.covers(origin))
    }
}
