//! Keeps a consumer behind another one, its *upstream*.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use kernel::Fault;

use super::assignment::Assignment;
use crate::consuming::{ConsumerProgress, Delivery, Offsets, Partition, TopicReader, find_changed_logs};

/// The upstream usually commits the same records a moment later. Waiting is cheaper than fetching them again.
const WAIT_MILLISECONDS: [u64; 5] = [25, 50, 100, 300, 500];
const LOG_CHECK_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Upstream {
    pub(super) name: &'static str,
    pub(super) progress: Arc<dyn ConsumerProgress>,
    pub(super) reader: Arc<dyn TopicReader>,
    /// The partitions whose stored offset is known to belong to the log that Kafka has now.
    pub(super) verified: BTreeSet<Partition>,
}

impl Upstream {
    /// Removes the records that the upstream has not handled yet.
    pub(super) async fn hold_back(
        &mut self,
        delivery: &mut Delivery,
        assignment: &Assignment,
    ) -> Result<(), Fault> {
        let mut wanted = delivery.reached.clone();
        wanted.retain(|partition, &mut next| {
            assignment.position(partition).is_some_and(|position| position < next)
        });
        if wanted.is_empty() {
            return Ok(());
        }

        let mut allowed = self.limit(&wanted).await?;
        for milliseconds in WAIT_MILLISECONDS {
            if allowed == wanted {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(milliseconds)).await;
            allowed = self.limit(&wanted).await?;
        }

        delivery
            .records
            .retain(|record| allowed.get(&record.partition).is_some_and(|&next| record.offset < next));
        for (partition, next) in allowed {
            let position = assignment.position(&partition).unwrap_or_default();
            delivery.reached.insert(partition, next.max(position));
        }
        Ok(())
    }

    /// Lowers each offset to the upstream's.
    async fn limit(&mut self, wanted: &Offsets) -> Result<Offsets, Fault> {
        let mut checkpoints = self.progress.checkpoints(self.name).await?;
        checkpoints.retain(|partition, _| wanted.contains_key(partition));

        let unverified = checkpoints.iter().filter(|(partition, _)| !self.verified.contains(partition));
        let fingerprints: BTreeMap<_, _> = unverified
            .filter_map(|(partition, stored)| Some((partition.clone(), stored.last_record?)))
            .collect();
        let changed = find_changed_logs(&*self.reader, fingerprints, LOG_CHECK_TIMEOUT).await?;
        checkpoints.retain(|partition, _| !changed.contains_key(partition));
        self.verified.extend(checkpoints.keys().cloned());

        let limited = wanted.iter().map(|(partition, &next)| {
            let of_upstream = checkpoints.get(partition).map_or(0, |stored| stored.next_offset);
            (partition.clone(), next.min(of_upstream))
        });
        Ok(limited.collect())
    }
}
