//! `dev-stats audit`.

use std::collections::HashSet;
use std::time::Duration;

use domain_dev_stats::{Difference, Standing};
use kernel::Fault;
use serde::Serialize;
use telemetry::Progress;
use uuid::Uuid;

use super::DevStats;

const MAX_LISTED: usize = 20;
/// A difference may be a view that is on its way. So we look again, for as long as anything is, up to this many times.
const MAX_LOOKS: usize = 10;
const LOOK_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditReport {
    /// `clean` or `differs`.
    pub verdict: &'static str,
    pub ledger_views: usize,
    /// Views of the ledger that ClickHouse lacks.
    pub missing: usize,
    /// Views that ClickHouse counts with other values than the adjusted ledger has, or although they are void.
    pub differing: usize,
    pub not_in_ledger: usize,
    /// The ids of the first few.
    pub examples: Vec<Uuid>,
    /// Whether anything was still on its way at the end.
    pub is_behind: bool,
}

impl DevStats {
    pub async fn audit(&self, progress: &dyn Progress) -> Result<AuditReport, Fault> {
        progress.stage("Comparing the ledger with ClickHouse", None);
        let mut report = AuditReport::default();
        let mut after = None;
        loop {
            let range = self.compare_range(after).await?;
            // Once there is a difference, the verdict is known, and patience would only make the figures better.
            let looks = if report.examples.is_empty() { MAX_LOOKS } else { 1 };
            for difference in self.lasting(range.differences, after, looks).await? {
                report.add(difference);
            }
            report.ledger_views += range.ledger_views;
            progress.advance(range.ledger_views as u64);
            after = range.until;
            if after.is_none() {
                let verdict = if report.examples.is_empty() { "clean" } else { "differs" };
                return Ok(AuditReport { verdict, is_behind: self.is_behind().await?, ..report });
            }
        }
    }

    async fn lasting(
        &self,
        mut differences: Vec<Difference>,
        after: Option<Uuid>,
        looks: usize,
    ) -> Result<Vec<Difference>, Fault> {
        for _ in 0..looks {
            if differences.is_empty() {
                break;
            }
            let is_behind = self.is_behind().await?;
            if is_behind {
                tokio::time::sleep(LOOK_INTERVAL).await;
            }
            // New views may have pushed some of ours into the next range.
            let last_id = differences.iter().map(Difference::view_id).max();
            let mut again = self.compare_range(after).await?;
            let mut ids = HashSet::<_>::from_iter(again.differences.iter().map(Difference::view_id));
            while again.until.is_some() && again.until < last_id {
                again = self.compare_range(again.until).await?;
                ids.extend(again.differences.iter().map(Difference::view_id));
            }
            differences.retain(|difference| ids.contains(&difference.view_id()));
            if !is_behind {
                break;
            }
        }
        Ok(differences)
    }

    async fn is_behind(&self) -> Result<bool, Fault> {
        Ok(self.source.has_unread_views().await? || self.source.has_work().await?)
    }
}

impl AuditReport {
    fn add(&mut self, difference: Difference) {
        match difference {
            Difference::MissingFact(_) => self.missing += 1,
            Difference::WrongStanding(view) if view.standing == Standing::Lost => self.not_in_ledger += 1,
            Difference::WrongStanding(_) => self.differing += 1,
        }
        if self.examples.len() < MAX_LISTED {
            self.examples.push(difference.view_id());
        }
    }
}
