use domain_views::{Conflict, Decision, View};

use super::{Adjuster, AdjustmentError, AdjustmentReport};
use crate::files::{BadFile, FileRows};

impl Adjuster<'_> {
    /// Replaces the object, the duration and the time of those views of the file that the ledger holds.
    pub async fn amend(&self, mut file: FileRows<View>) -> Result<AdjustmentReport, AdjustmentError> {
        let mut run = self.begin().await?;
        while let Some(rows) = file.next_rows(self.progress)? {
            run.stage_amendments(&rows).await?;
        }
        if let Some(Conflict { first_line, line }) = run.find_conflict().await? {
            let problem = format!("line {line}: the same view is on line {first_line}, with other values");
            return Err(BadFile::new(&file.name, &problem).into());
        }
        self.decide(run, Decision::Amend).await
    }
}
