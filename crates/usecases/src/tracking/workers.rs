use std::sync::Arc;
use std::time::Duration;

use domain_views::{RawViews, TrackedView};
use messaging::clock::Clock;
use messaging::periodic::periodic;
use messaging::worker::Worker;

use crate::settings::CurrentLimits;

/// Deleting is never urgent, so requests get the database between two batches.
const DELETION_BREAK: Duration = Duration::from_millis(50);

/// Ends the views whose page has stopped sending heartbeats. Finding them reads all open views, so it does that only
/// after it has handled those that it has found before.
pub fn closer(store: Arc<dyn RawViews>, clock: Arc<dyn Clock>, limits: CurrentLimits) -> impl Worker {
    periodic(Duration::from_secs(1), 1000, (store, Vec::new()), move |(store, inactive), limit| {
        let now = clock.now();
        let limits = limits.get();
        Box::pin(async move {
            if inactive.is_empty() {
                *inactive = store.inactive(now - limits.max_idle).await?;
            }
            let batch = inactive.split_off(inactive.len().saturating_sub(limit));
            if !batch.is_empty() {
                store.end_all(&batch, &|view: TrackedView| view.close_if_idle(now, &limits)).await?;
            }
            Ok(!inactive.is_empty())
        })
    })
}

/// Deletes old raw views. The counters and the ledger do not depend on them.
pub fn raw_view_cleaner(
    store: Arc<dyn RawViews>,
    clock: Arc<dyn Clock>,
    limits: CurrentLimits,
) -> impl Worker {
    periodic(Duration::from_secs(60), 1000, store, move |store, limit| {
        let deletion = store.delete_old(limits.get().retention_months, clock.now(), limit);
        Box::pin(async move {
            tokio::time::sleep(DELETION_BREAK).await;
            Ok(deletion.await? == limit)
        })
    })
}
