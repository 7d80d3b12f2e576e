//! The steps that every adjustment and undoing takes.

use domain_views::{AdjustmentId, AdjustmentRun, Consent, Decision, Note, ObjectId, RecountStore};
use kernel::Fault;
use serde::Serialize;
use telemetry::Progress;

use super::ViewerSearch;
use crate::files::BadFile;
use crate::recount::{CounterDifferences, RecountError, RecountOptions, Verdict, review};

/// An error message names at most this many objects.
const MAX_NAMED_OBJECTS: usize = 5;

pub struct Adjuster<'a> {
    pub store: &'a dyn RecountStore,
    pub note: Note,
    pub options: RecountOptions,
    pub progress: &'a dyn Progress,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AdjustmentReport {
    /// The adjustment that was made or undone. It is `None` if nothing was written.
    pub id: Option<i64>,
    /// `Clean` means that no view or total was selected.
    pub verdict: Verdict,
    /// The number of views or opening totals.
    pub selected: u64,
    /// The number of views that were named, but that the ledger does not hold.
    pub never_counted: u64,
    /// The first few of them.
    pub never_counted_ids: Vec<String>,
    pub counters: CounterDifferences,
    /// Only a void by user or session has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewer_search: Option<ViewerSearch>,
}

/// A number of objects, and the first few of them.
#[derive(Debug, Default)]
pub struct NamedObjects {
    pub(super) count: u64,
    examples: Vec<String>,
}

impl NamedObjects {
    pub(super) fn add(&mut self, object: ObjectId) {
        self.count += 1;
        if self.examples.len() < MAX_NAMED_OBJECTS {
            self.examples.push(object.to_string());
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum AdjustmentError {
    #[error("adjustment {0} does not exist, or is already undone; nothing was changed")]
    NotLive(i64),
    #[error(
        "{} of the counters that this would change differ from the ledger already, such as {}. Nothing was changed. \
         Run `views audit`, and remove the drift first. To replace totals that were written by hand, run \
         `views import-totals --take-over`",
        .0.count, .0.examples.join(", ")
    )]
    Drift(NamedObjects),
    #[error(
        "{} of the objects have views in the ledger from before their lastViewedAt, such as {}. Nothing was changed. \
         If the totals include those views, add `--overlap included`. If they do not, add `--overlap separate`",
        .0.count, .0.examples.join(", ")
    )]
    Overlap(NamedObjects),
    #[error(
        "{} of the totals have fewer views than the ledger has from before their lastViewedAt, so they cannot include \
         those, such as {}. Nothing was changed",
        .0.count, .0.examples.join(", ")
    )]
    TotalTooSmall(NamedObjects),
    #[error(transparent)]
    Recount(#[from] RecountError),
    #[error(transparent)]
    BadFile(#[from] BadFile),
    #[error(transparent)]
    Fault(#[from] Fault),
}

impl Adjuster<'_> {
    pub async fn undo(&self, id: AdjustmentId) -> Result<AdjustmentReport, AdjustmentError> {
        let report = self.decide(self.begin().await?, Decision::Undo(id)).await?;
        if report.selected == 0 { Err(AdjustmentError::NotLive(id.0)) } else { Ok(report) }
    }

    pub(super) async fn begin(&self) -> Result<Box<dyn AdjustmentRun>, RecountError> {
        let mut run = self.store.begin_adjustment().await?;
        if run.try_lock().await? { Ok(run) } else { Err(RecountError::Busy) }
    }

    pub(super) async fn decide(
        &self,
        mut run: Box<dyn AdjustmentRun>,
        decision: Decision,
    ) -> Result<AdjustmentReport, AdjustmentError> {
        self.progress.stage("Recounting", None);
        let selected = run.select(&decision).await?;
        let mut report = AdjustmentReport {
            id: None,
            verdict: Verdict::Clean,
            selected: selected.count,
            never_counted: selected.never_counted,
            never_counted_ids: selected
                .never_counted_ids
                .iter()
                .take(self.options.max_listed)
                .map(ToString::to_string)
                .collect(),
            counters: CounterDifferences::default(),
            viewer_search: None,
        };
        if selected.count == 0 {
            return Ok(report);
        }
        if !matches!(decision, Decision::ImportTotals { takes_over_drift: true }) {
            refuse_drift(&mut *run).await?;
        }

        let id = run.record(&decision, &self.note).await?;
        run.compare().await?;
        let review = review(&mut *run, self.options).await?;
        report.counters = review.differences;
        if !review.all_allowed {
            report.verdict = Verdict::Refused;
        } else if !self.options.write {
            report.verdict = Verdict::Differs;
        } else {
            self.progress.stage("Writing the differences", None);
            run.commit().await?;
            report.verdict = Verdict::Corrected;
            report.id = Some(id.0);
        }
        Ok(report)
    }
}

/// The recount would remove the drift too. But the operator has agreed only to the adjustment, and a counter
/// that is too high may be the last trace of some views.
async fn refuse_drift(run: &mut dyn AdjustmentRun) -> Result<(), AdjustmentError> {
    run.compare().await?;
    let options = RecountOptions { write: false, consent: Consent::AnyChange, max_listed: MAX_NAMED_OBJECTS };
    let drift = review(run, options).await?.differences;
    if drift.differing == 0 {
        return Ok(());
    }
    let examples = drift.listed.into_iter().map(|counter| counter.property_object_id).collect();
    Err(AdjustmentError::Drift(NamedObjects { count: drift.differing, examples }))
}
