use domain_views::{AdjustmentCopies, Consent, RecountKind, RecountStore};
use kernel::explain;
use messaging::status::{BacklogStore, LetterCount, StatusReader};
use serde::Serialize;
use telemetry::Progress;

use super::proof::record_verdict;
use super::reconcile::reconcile;
use super::{RecountError, RecountOptions, Report};
use crate::consumers::VIEWS;
use crate::decisions::count_lost_adjustments;

/// `views audit`. It also says whether the ledger has every view and every adjustment.
pub struct Audit<'a, Store> {
    pub store: &'a Store,
    /// It is an error if Kafka is not configured.
    pub status: Result<StatusReader, String>,
    pub progress: &'a dyn Progress,
}

/// A figure is `None` if it could not be read.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Completeness {
    /// How many records on Kafka the consumer has not read yet.
    pub lag: Option<i64>,
    /// Why the lag could not be read.
    pub lag_error: Option<String>,
    pub open_dead_letters: Option<i64>,
}

impl<Store: RecountStore + BacklogStore + AdjustmentCopies> Audit<'_, Store> {
    pub async fn run(&self, is_repair: bool, options: RecountOptions) -> Result<Report, RecountError> {
        // Without a repair nothing is written, so a counter that is too high is no reason to refuse.
        let only_report = RecountOptions { write: false, consent: Consent::AnyChange, ..options };
        let options = if is_repair { options } else { only_report };
        let (report, completeness) =
            tokio::join!(audit(self.store, options, self.progress), self.completeness());
        let report = report?;
        let status = self.status.as_ref().ok().filter(|_| completeness.lag.is_some());
        let lost_adjustments = count_lost_adjustments(self.store, status).await?;
        Ok(Report { completeness: Some(completeness), lost_adjustments, ..report })
    }

    async fn completeness(&self) -> Completeness {
        let letters = self.store.open_letters().await.ok();
        let open_dead_letters = letters.map(|counts| LetterCount::total_of(VIEWS, &counts));
        let lag = match &self.status {
            Ok(reader) => reader.lag_of(VIEWS).await.map_err(|fault| explain(&fault)),
            Err(reason) => Err(reason.clone()),
        };
        Completeness { lag: lag.as_ref().ok().copied(), lag_error: lag.err(), open_dead_letters }
    }
}

/// Compares every counter with the ledger. With `options.write` it also repairs the counters.
pub async fn audit(
    store: &dyn RecountStore,
    options: RecountOptions,
    progress: &dyn Progress,
) -> Result<Report, RecountError> {
    let mut run = store.begin_recount(RecountKind::Audit).await?;
    if options.write && !run.try_lock().await? {
        return Err(RecountError::Busy);
    }
    let began_at = store.proof().await.ok().map(|proof| proof.read_at);
    let (report, _no_ledger_changes) = reconcile(run, false, options, progress).await?;
    record_verdict(store, report.verdict, began_at).await;
    Ok(report)
}
