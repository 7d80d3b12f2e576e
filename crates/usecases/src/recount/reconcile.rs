//! The part that an audit and a rebuild share: compare, decide, and write.

use domain_views::{Comparison, Consent, CounterComparison, LedgerChanges, RecountRun};
use kernel::Fault;
use telemetry::Progress;

use super::{Differences, Report, Verdict};
use crate::files::BadFile;

#[derive(Clone, Copy, Debug)]
pub struct RecountOptions {
    /// Whether to write the corrections, or only to report them.
    pub write: bool,
    pub consent: Consent,
    /// The report lists at most this many counters.
    pub max_listed: usize,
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
    pub(crate) differences: Differences,
    pub(crate) all_allowed: bool,
}

pub(super) async fn reconcile(
    mut run: Box<dyn RecountRun>,
    is_topic_whole: bool,
    options: RecountOptions,
    progress: &dyn Progress,
) -> Result<(Report, LedgerChanges), RecountError> {
    progress.stage("Recounting", None);
    let Comparison { ledger: ledger_changes, adjustments, restored_adjustments, has_pending_corrections } =
        run.compare(is_topic_whole).await?;
    if has_pending_corrections {
        return Err(RecountError::CorrectionsPending);
    }
    let finish = |verdict, review: Review| {
        Ok((
            Report {
                verdict,
                counters: review.differences,
                adjustments,
                sources: None,
                completeness: None,
                lost_adjustments: 0,
            },
            ledger_changes,
        ))
    };

    let in_snapshot = review(&mut *run, options).await?;
    if !in_snapshot.all_allowed {
        return finish(Verdict::Refused, in_snapshot);
    }
    if in_snapshot.differences.differing == 0
        && ledger_changes.rows_to_write() == 0
        && restored_adjustments == 0
    {
        return finish(Verdict::Clean, in_snapshot);
    }
    if !options.write {
        return finish(Verdict::Differs, in_snapshot);
    }

    progress.stage("Writing the differences", None);
    run.begin_write().await?;
    // The live consumer may have counted a view that we were about to add. So we review again.
    let caught_up = review(&mut *run, options).await?;
    if !caught_up.all_allowed {
        return finish(Verdict::Refused, caught_up);
    }
    run.commit().await?;
    finish(Verdict::Corrected, caught_up)
}

/// Goes through the corrections of the last comparison.
pub(crate) async fn review(
    run: &mut dyn CounterComparison,
    options: RecountOptions,
) -> Result<Review, Fault> {
    let mut review = Review { differences: Differences::default(), all_allowed: true };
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
