use telemetry::Progress;

use super::reconcile::reconcile;
use super::{RecountError, RecountKind, RecountOptions, RecountStore, Report};

/// Compares every counter with the ledger. With `options.write` it also repairs the counters.
pub async fn audit(
    store: &dyn RecountStore,
    options: RecountOptions,
    progress: &dyn Progress,
) -> Result<Report, RecountError> {
    let mut session = store.begin_recount(RecountKind::Audit).await?;
    if options.write && !session.try_lock().await? {
        return Err(RecountError::Busy);
    }
    let (report, _no_ledger_changes) = reconcile(session, false, options, progress).await?;
    Ok(report)
}
