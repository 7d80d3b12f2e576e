//! Compares ClickHouse with the adjusted ledger and the hierarchy.

use std::collections::HashSet;

use domain_dev_stats::{
    FactDifference, compare_placements, compare_views, lost_views, time_until_next_audit,
};
use kernel::{Fault, explain};
use serde::Serialize;
use telemetry::Progress;
use time::Duration;
use uuid::Uuid;

use super::DevStats;
use super::merge::Side;

const MAX_LISTED: usize = 20;
/// An audit waits this long for what is on its way to ClickHouse.
const PATIENCE: Duration = Duration::seconds(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AuditMode {
    /// It changes no fact.
    Report,
    /// It runs only if it is due. It mends only after a request to fill ClickHouse, and never hides a view that the
    /// ledger has lost.
    Scheduled,
    /// It queues what mends every difference.
    Mend,
}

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
    /// Objects whose place in the hierarchy differs.
    pub misplaced: usize,
    /// The ids of the first few.
    pub examples: Vec<Uuid>,
    /// Whether something was still on its way.
    pub is_behind: bool,
}

impl DevStats {
    /// It is `None` if a scheduled audit did not run.
    pub async fn audit(
        &self,
        mode: AuditMode,
        progress: &dyn Progress,
    ) -> Result<Option<AuditReport>, Fault> {
        let store = self.store()?;
        let patience = if mode == AuditMode::Mend { Duration::ZERO } else { PATIENCE };
        let Some(snapshot) = self.source.snapshot(patience, mode == AuditMode::Scheduled).await? else {
            return Ok(None);
        };
        let must_fill = !snapshot.fills.changes.is_empty();
        let mends = |difference: &FactDifference| match mode {
            AuditMode::Report => false,
            AuditMode::Scheduled => must_fill && !difference.is_lost_view(),
            AuditMode::Mend => true,
        };
        let is_behind = snapshot.is_behind || (must_fill && mode == AuditMode::Report);
        let mut report = AuditReport { verdict: "clean", is_behind, ..AuditReport::default() };
        let now = self.clock.now();
        progress.stage("Comparing the ledger with ClickHouse", None);

        // ClickHouse is read after the snapshot. So a suspect is compared again, with what the database has by then.
        let mut ledger = Side::new(snapshot.views, |view| view.counted.id.uuid());
        let mut facts = Side::new(store.stored_views().await?, |view| view.counted.id.uuid());
        while let Some((views, stored)) = ledger.next_with(&mut facts).await? {
            report.ledger_views += views.len();
            progress.advance(views.len() as u64);
            let lost = lost_views(&views, &stored, now);
            if mode != AuditMode::Report && !lost.is_empty() {
                self.source.mend(&lost).await?;
            }
            let suspects = compare_views(&views, &stored, now);
            if !suspects.is_empty() {
                let current = self.source.ledger_views(&ids_of(&suspects)).await?;
                self.settle(suspects, compare_views(&current, &stored, now), mends, &mut report).await?;
            }
        }
        let mut hierarchy = Side::new(snapshot.placements, |row| row.placement.object);
        let mut placements = Side::new(store.placements().await?, |row| row.placement.object);
        while let Some((imported, stored)) = hierarchy.next_with(&mut placements).await? {
            let suspects = compare_placements(&imported, &stored);
            let current = self.source.placements(&ids_of(&suspects)).await?;
            self.settle(suspects, compare_placements(&current, &stored), mends, &mut report).await?;
        }

        let differences = report.missing + report.differing + report.not_in_ledger + report.misplaced;
        let time_until_next = time_until_next_audit(differences, self.clock.now() - now);
        // Otherwise a difference may be something that was still on its way.
        let is_conclusive = differences == 0 || !is_behind;
        let recorded =
            if is_conclusive { self.source.record_audit(differences, time_until_next).await } else { Ok(()) };
        if mode != AuditMode::Report {
            recorded?;
            self.source.confirm(&snapshot.fills).await?;
        } else if let Err(fault) = recorded {
            // The command also works for a database user who may only read.
            tracing::warn!(error = explain(&fault), "`status` will not show this result");
        }
        Ok(Some(report))
    }

    /// Mends or reports the suspects that the second comparison has found too.
    async fn settle(
        &self,
        suspects: Vec<FactDifference>,
        found_again: Vec<FactDifference>,
        mends: impl Fn(&FactDifference) -> bool,
        report: &mut AuditReport,
    ) -> Result<(), Fault> {
        let found_again = HashSet::<_>::from_iter(found_again);
        let lasting = suspects.into_iter().filter(|suspect| found_again.contains(suspect));
        let (to_mend, to_report): (Vec<_>, Vec<_>) = lasting.partition(mends);
        to_report.into_iter().for_each(|difference| report.add(difference));
        if to_mend.is_empty() { Ok(()) } else { self.source.mend(&to_mend).await }
    }
}

fn ids_of(differences: &[FactDifference]) -> Vec<Uuid> {
    differences.iter().map(FactDifference::id).collect()
}

impl AuditReport {
    fn add(&mut self, difference: FactDifference) {
        self.verdict = "differs";
        match difference {
            FactDifference::MissingFact(_) => self.missing += 1,
            FactDifference::WrongStatus(_) if difference.is_lost_view() => self.not_in_ledger += 1,
            FactDifference::WrongStatus(_) => self.differing += 1,
            FactDifference::WrongPlacement(_) => self.misplaced += 1,
        }
        if self.examples.len() < MAX_LISTED {
            self.examples.push(difference.id());
        }
    }
}
