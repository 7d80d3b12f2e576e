//! The part that an audit and a rebuild share: compare, decide, and write.

use domain_views::{AuditStore, Comparison, Consent, CounterComparison, LedgerChanges, RecountRun};
use kernel::Fault;
use telemetry::Progress;

use super::audit::warn_unrecorded;
use super::{CounterDifferences, Report, Verdict};
use crate::files::BadFile;

#[derive(Clone, Copy, Debug)]
pub struct RecountOptions {
    /// Whether to write the corrections, or only to report them.
    pub write: bool,
    pub consent: Consent,
    /// The report lists at most this many counters.
    pub max_listed: usize,
}

impl RecountOptions {
    /// Nothing is written, so a counter that is too high is no reason to refuse.
    pub(super) const REPORT: Self = Self { write: false, consent: Consent::AnyChange, max_listed: 0 };
}

#[derive(Debug, thiserror::Error)]
pub enum RecountError {
    #[error("another rebuild, repair or adjustment is running; nothing was changed")]
    Busy,
    #[error(
        "a large change has yet to reach all its counters, so they cannot be compared now. \
         The role `views` finishes that by itself, and so does `views audit --repair`"
    )]
    CorrectionsPending,
    #[error(transparent)]
    BadFile(#[from] BadFile),
    #[error(transparent)]
    Fault(#[from] Fault),
}

pub(crate) struct Review {
    pub(crate) differences: CounterDifferences,
    pub(crate) all_allowed: bool,
}

pub(super) async fn reconcile(
    store: &dyn AuditStore,
    mut run: Box<dyn RecountRun>,
    is_topic_whole: bool,
    options: RecountOptions,
    progress: &dyn Progress,
) -> Result<(Report, LedgerChanges), RecountError> {
    progress.stage("Recounting", None);
    // The self-audit may have yet to see a loss.
    let (earlier, present) = store.gross_sizes().await?;
    let is_recorded = store.record_gross_size(earlier, present).await.inspect_err(warn_unrecorded).is_ok();
    let unrecorded_loss = if is_recorded { 0 } else { present.views_lost_since(earlier) };

    let comparison = run.compare(is_topic_whole).await?;
    if comparison.has_pending_corrections {
        return Err(RecountError::CorrectionsPending);
    }
    let (verdict, counters) = decide_and_write(run, &comparison, options, progress).await?;
    let lost = store.lost_views().await?;
    let report = Report {
        verdict,
        counters,
        adjustments: comparison.adjustments,
        sources: None,
        completeness: None,
        lost_adjustments: 0,
        lost_views: lost.deleted + lost.expired + unrecorded_loss,
    };
    Ok((report, comparison.ledger))
}

async fn decide_and_write(
    mut run: Box<dyn RecountRun>,
    comparison: &Comparison,
    options: RecountOptions,
    progress: &dyn Progress,
) -> Result<(Verdict, CounterDifferences), Fault> {
    let Review { differences, all_allowed } = review(&mut *run, options).await?;
    if !all_allowed {
        return Ok((Verdict::Refused, differences));
    }
    if differences.differing == 0
        && comparison.ledger.rows_to_write() == 0
        && comparison.restored_adjustments == 0
    {
        return Ok((Verdict::Clean, differences));
    }
    if !options.write {
        return Ok((Verdict::Differs, differences));
    }

    progress.stage("Writing the differences", None);
    run.begin_write().await?;
    // The live consumer may have counted a view that we were about to add. So we review again.
    let Review { differences, all_allowed } = review(&mut *run, options).await?;
    if !all_allowed {
        return Ok((Verdict::Refused, differences));
    }
    run.commit().await?;
    Ok((Verdict::Corrected, differences))
}

/// Goes through the corrections of the last comparison.
pub(crate) async fn review(
    run: &mut dyn CounterComparison,
    options: RecountOptions,
) -> Result<Review, Fault> {
    let mut review = Review { differences: CounterDifferences::default(), all_allowed: true };
    let mut after = None;
    loop {
        let page = run.corrections(after).await?;
        let Some(last) = page.last() else { return Ok(review) };
        after = Some(last.object);
        for correction in &page {
            review.all_allowed &= correction.is_allowed(options.consent);
            review.differences.add(correction, options.max_listed);
        }
    }
}
