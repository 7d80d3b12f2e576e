use domain_views::{AdjustmentRun, Conflict, Decision, ImportConsent, OpeningTotal, OverlapChoice};

use super::decide::NamedObjects;
use super::{Adjuster, AdjustmentError, AdjustmentReport};
use crate::files::{BadFile, FileRows};

impl Adjuster<'_> {
    /// Sets the opening total of each object in the file.
    pub async fn import_totals(
        &self,
        mut file: FileRows<OpeningTotal>,
        consent: ImportConsent,
    ) -> Result<AdjustmentReport, AdjustmentError> {
        let mut run = self.begin().await?;
        while let Some(rows) = file.next_rows(self.progress)? {
            run.stage_totals(&rows).await?;
        }
        if let Some(Conflict { first_line, line }) = run.find_conflict().await? {
            let problem = format!("line {line}: the object stands twice, here and on line {first_line}");
            return Err(BadFile::new(&file.name, &problem).into());
        }
        if consent.overlap != Some(OverlapChoice::Separate) {
            remove_overlaps(&mut *run, consent.overlap).await?;
        }
        self.decide(run, Decision::ImportTotals { takes_over_drift: consent.takes_over_drift }).await
    }
}

/// Takes the views that both systems have counted out of the staged totals, if the operator has said so.
async fn remove_overlaps(
    run: &mut dyn AdjustmentRun,
    choice: Option<OverlapChoice>,
) -> Result<(), AdjustmentError> {
    let mut refused = NamedObjects::default();
    let mut after = None;
    loop {
        let overlaps = run.overlaps(after).await?;
        let Some(last) = overlaps.last() else { break };
        after = Some(last.imported.object);

        let mut remainders = Vec::new();
        for overlap in overlaps {
            match choice.and(overlap.remainder()) {
                Some(remainder) => remainders.push(remainder),
                None => refused.add(overlap.imported.object),
            }
        }
        run.replace_totals(&remainders).await?;
    }
    match choice {
        _ if refused.count == 0 => Ok(()),
        None => Err(AdjustmentError::Overlap(refused)),
        Some(_) => Err(AdjustmentError::TotalTooSmall(refused)),
    }
}
