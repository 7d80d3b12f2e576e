//! The steps that every adjustment and undoing takes.

use domain_views::{
    AdjustmentDraft, AdjustmentId, AdjustmentRequest, ImportConsent, NamedObjects, Note, OpeningTotal,
    RecountError, RecountStore, View,
};
use futures_util::TryStreamExt;
use serde::Serialize;
use telemetry::Progress;

use super::ViewerSearch;
use crate::files::FileRows;
use crate::recount::{CounterDifferences, RecountOptions, Verdict, review};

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

impl Adjuster<'_> {
    /// Replaces the object, the duration and the time of those views of the file that the ledger holds.
    pub async fn amend(&self, file: FileRows<View>) -> Result<AdjustmentReport, RecountError> {
        self.decide(AdjustmentRequest::Amend(file.read(self.progress)), false).await
    }

    /// Sets the opening total of each object in the file.
    pub async fn import_totals(
        &self,
        file: FileRows<OpeningTotal>,
        consent: ImportConsent,
    ) -> Result<AdjustmentReport, RecountError> {
        let request = AdjustmentRequest::ImportTotals(file.read(self.progress), consent.overlap);
        self.decide(request, consent.takes_over_drift).await
    }

    pub async fn undo(&self, id: AdjustmentId) -> Result<AdjustmentReport, RecountError> {
        let report = self.decide(AdjustmentRequest::Undo(id), false).await?;
        if report.selected == 0 { Err(RecountError::NotLive(id.0)) } else { Ok(report) }
    }

    pub(super) async fn decide(
        &self,
        request: AdjustmentRequest<'_>,
        takes_over_drift: bool,
    ) -> Result<AdjustmentReport, RecountError> {
        let (selected, mut draft) = self.store.begin_adjustment(request).await?;
        self.progress.stage("Recounting", None);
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
        if !takes_over_drift {
            refuse_drift(&mut *draft).await?;
        }

        let (id, change) = draft.record(&self.note).await?;
        let review = review(change.corrections(), self.options).await?;
        report.counters = review.differences;
        if !review.all_allowed {
            report.verdict = Verdict::Refused;
        } else if !self.options.write {
            report.verdict = Verdict::Differs;
        } else {
            self.progress.stage("Writing the differences", None);
            change.commit().await?;
            report.verdict = Verdict::Corrected;
            report.id = Some(id.0);
        }
        Ok(report)
    }
}

/// The recount would remove the drift too. But the operator has agreed only to the adjustment, and a counter
/// that is too high may be the last trace of some views.
async fn refuse_drift(draft: &mut dyn AdjustmentDraft) -> Result<(), RecountError> {
    let mut drifted = NamedObjects::default();
    let mut corrections = draft.find_drift().await?;
    while let Some(page) = corrections.try_next().await? {
        page.iter().for_each(|correction| drifted.add(correction.object));
    }
    drifted.refuse_as(RecountError::Drift)
}
