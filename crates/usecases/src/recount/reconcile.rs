//! The part that an audit and a rebuild share: compare, decide, and write.

use domain_views::{AuditStore, Comparison, Consent, Correction, LedgerChanges, RecountError, RecountRun};
use futures_util::TryStreamExt;
use kernel::{Fault, RowStream};
use telemetry::Progress;

use super::audit::warn_unrecorded;
use super::{CounterDifferences, Report, Verdict};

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

    let (comparison, corrections) = run.compare(is_topic_whole).await?;
    let first_review = review(corrections, options).await?;
    let (verdict, counters) = decide_and_write(run, &comparison, first_review, options, progress).await?;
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
    run: Box<dyn RecountRun>,
    comparison: &Comparison,
    Review { differences, all_allowed }: Review,
    options: RecountOptions,
    progress: &dyn Progress,
) -> Result<(Verdict, CounterDifferences), Fault> {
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
    let change = run.write().await?;
    // The live consumer may have counted a view that we were about to add. So we review again.
    let Review { differences, all_allowed } = review(change.corrections(), options).await?;
    if !all_allowed {
        return Ok((Verdict::Refused, differences));
    }
    change.commit().await?;
    Ok((Verdict::Corrected, differences))
}

pub(crate) async fn review(
    mut corrections: RowStream<'_, Correction>,
    options: RecountOptions,
) -> Result<Review, Fault> {
    let mut review = Review { differences: CounterDifferences::default(), all_allowed: true };
    while let Some(page) = corrections.try_next().await? {
        for correction in &page {
            review.all_allowed &= correction.is_allowed(options.consent);
            review.differences.add(correction, options.max_listed);
        }
    }
    Ok(review)
}
