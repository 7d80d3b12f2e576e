use domain_views::{AuditStore, RecountError, RecountKind, RecountStore};
use kernel::{Fault, explain};
use messaging::backlog::{LagReader, LetterCount};
use serde::Serialize;
use telemetry::Progress;
use time::OffsetDateTime;

use super::reconcile::reconcile;
use super::{RecountOptions, Report, Verdict};
use crate::consumers::RELAY;
use crate::consumers::VIEWS;
use crate::decisions::unread_copies;
use crate::installation::Store;

/// `views audit`. It also says whether the ledger has every view and every adjustment.
pub struct Audit<'a> {
    pub store: &'a dyn Store,
    /// It is an error if Kafka is not configured.
    pub lag: Result<LagReader, String>,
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
    /// Why the copies on Kafka could not be searched for adjustments that a restore has lost.
    pub decisions_error: Option<String>,
}

impl Audit<'_> {
    pub async fn run(&self, is_repair: bool, options: RecountOptions) -> Result<Report, RecountError> {
        let only_report = RecountOptions { max_listed: options.max_listed, ..RecountOptions::REPORT };
        let options = if is_repair { options } else { only_report };
        let report = audit(self.store, options, self.progress).await?;

        let lag = match &self.lag {
            Ok(reader) => reader.lag_of(VIEWS).await.map_err(|fault| explain(&fault)),
            Err(reason) => Err(reason.clone()),
        };
        let unread = match &self.lag {
            Ok(reader) if !self.store.disabled_roles().await?.contains(RELAY) => unread_copies(reader).await,
            _ => Ok(Vec::new()),
        };
        let letters = self.store.open_letters().await.ok();
        let completeness = Completeness {
            lag: lag.as_ref().ok().copied(),
            lag_error: lag.err(),
            open_dead_letters: letters.map(|counts| LetterCount::total_of(VIEWS, &counts)),
            decisions_error: unread.as_ref().err().map(|fault| explain(fault)),
        };
        Ok(Report {
            completeness: Some(completeness),
            lost_adjustments: self.store.count_lost_adjustments(&unread.unwrap_or_default()).await?,
            ..report
        })
    }
}

/// Compares every counter with the ledger. With `options.write` it also repairs the counters.
pub(super) async fn audit(
    store: &dyn RecountStore,
    options: RecountOptions,
    progress: &dyn Progress,
) -> Result<Report, RecountError> {
    let began_at = store.audit_result().await?.read_at;
    let run =
        store.begin_recount(if options.write { RecountKind::Repair } else { RecountKind::Audit }).await?;
    let (report, _no_ledger_changes) = reconcile(store, run, false, options, progress).await?;
    record_verdict(store, report.verdict, began_at).await;
    Ok(report)
}

pub(super) async fn record_verdict(store: &dyn AuditStore, verdict: Verdict, began_at: OffsetDateTime) {
    let has_drift = matches!(verdict, Verdict::Differs | Verdict::Refused);
    let at = (verdict != Verdict::Corrected).then_some(began_at);
    _ = store.record_finding(has_drift, at).await.inspect_err(warn_unrecorded);
}

/// An audit also works for a database user who may only read.
pub(super) fn warn_unrecorded(fault: &Fault) {
    tracing::warn!(error = explain(fault), "`status` will not show this result");
}
