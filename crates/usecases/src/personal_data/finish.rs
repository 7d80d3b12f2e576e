//! Finishes the erasures that nobody else does: those that were interrupted, and those that a restore has undone.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use domain_personal_data::{Erasure, TombstoneStore, TopicEnds};
use kernel::Fault;
use messaging::lease::Leases;
use messaging::periodic::every;
use messaging::worker::Worker;
use uuid::Uuid;

use super::PersonalData;
use super::erase::patience;

/// An erasure is left to its caller for this long, so that the caller's report has all its rows.
const CALLERS_TURN: time::Duration = time::Duration::seconds(10);
const MAX_BATCH: usize = 5000;
/// It only saves work. Two instances that finish one erasure do no harm.
const LEASE: &str = "erasures";
const LEASE_TIME: Duration = Duration::from_secs(5);

pub fn erasure_finisher(
    personal_data: PersonalData,
    tombstones: Arc<dyn TombstoneStore>,
    leases: Arc<dyn Leases>,
) -> impl Worker {
    let holder = Uuid::new_v4();
    every(Duration::from_secs(1), personal_data, move |personal_data| {
        let tombstones = tombstones.clone();
        let leases = leases.clone();
        Box::pin(async move {
            let mut unfinished = tombstones.unfinished_erasures(CALLERS_TURN, MAX_BATCH).await?;
            // Topic ends need no lease. Its holder may be an instance that cannot reach Kafka.
            let has_rows = |erasure: &Erasure| erasure.begun_at.is_some();
            if unfinished.iter().any(has_rows) && !leases.acquire_lease(LEASE, holder, LEASE_TIME).await? {
                unfinished.retain(|erasure| !has_rows(erasure));
            }
            if unfinished.is_empty() {
                Ok(())
            } else {
                personal_data.finish_all(&*tombstones, unfinished).await
            }
        })
    })
}

impl PersonalData {
    /// An erasure that fails does not hold up the others.
    async fn finish_all(&self, tombstones: &dyn TombstoneStore, erasures: Vec<Erasure>) -> Result<(), Fault> {
        let restored = erasures.iter().filter(|erasure| erasure.restored.is_some());
        let hashes = Vec::from_iter(restored.map(|erasure| erasure.hash));
        let people = if hashes.is_empty() { Vec::new() } else { tombstones.find_people(&hashes).await? };
        let people = HashMap::<_, _>::from_iter(people);
        let mut outcome = Ok(());
        let mut emptied = Vec::new();
        for mut erasure in erasures {
            erasure.person = erasure.person.or(people.get(&erasure.hash).copied());
            match self.remove_rows(&erasure).await {
                Ok(_) => emptied.push(erasure),
                Err(fault) => outcome = Err(fault),
            }
        }

        let present_ends = self.topic_ends(patience(None)).await;
        for erasure in emptied.iter().filter(|erasure| erasure.begun_at.is_some() || present_ends.is_some()) {
            let first_ends = erasure.restored.as_ref().and_then(|tombstone| tombstone.topic_ends.as_ref());
            // Before the tombstone returned, consumers may have stored what the person did after the first erasure. This
            // attempt or an interrupted one has deleted that too.
            if erasure.restored.is_some() {
                tombstones.rewind_consumers(first_ends.unwrap_or(&TopicEnds::new())).await?;
            }
            self.store.finish(erasure, first_ends.or(present_ends.as_ref())).await?;
        }
        outcome
    }
}
