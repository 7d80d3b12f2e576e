//! Compares the ledger with ClickHouse, one range of ids at a time.

use std::collections::HashSet;

use domain_dev_stats::{Difference, LedgerView, Shipment, Standing, ViewFact, compare};
use kernel::Fault;
use uuid::Uuid;

use super::DevStats;

const VIEWS_PER_RANGE: usize = 100_000;
/// ClickHouse may have views in a range that the ledger lacks.
const STORED_VIEWS_PER_RANGE: usize = 120_000;

pub(super) struct RangeComparison {
    /// It is `None` for the last range.
    pub(super) until: Option<Uuid>,
    pub(super) ledger_views: usize,
    pub(super) differences: Vec<Difference>,
    version: i64,
}

impl DevStats {
    pub(super) async fn compare_range(&self, after: Option<Uuid>) -> Result<RangeComparison, Fault> {
        let mut ledger = self.source.ledger_after(after, VIEWS_PER_RANGE).await?;
        let mut until = ledger.views.get(VIEWS_PER_RANGE - 1).map(|view| view.counted.id);
        if let Some(earlier_end) = self.store.id_at(after, until, STORED_VIEWS_PER_RANGE).await? {
            until = Some(earlier_end);
            ledger.views.retain(|view| view.counted.id <= earlier_end);
        }
        let stored = self.store.stored_views(after, until).await?;
        let mut differences = compare(&ledger.views, &stored, self.clock.now());

        // A view that seems lost may have been counted after we had read the ledger.
        let is_lost = |difference: &Difference| {
            matches!(difference, Difference::WrongStanding(LedgerView { standing: Standing::Lost, .. }))
        };
        let lost_ids =
            Vec::from_iter(differences.iter().filter(|&found| is_lost(found)).map(Difference::view_id));
        let counted_since = self.source.ledger_views(&lost_ids).await?.views;
        let counted_since = HashSet::<_>::from_iter(counted_since.iter().map(|view| view.counted.id));
        differences.retain(|difference| !counted_since.contains(&difference.view_id()));
        Ok(RangeComparison { until, ledger_views: ledger.views.len(), differences, version: ledger.version })
    }

    /// Ships the differences of the range that follows `after`.
    pub(super) async fn sync_range(&self, after: Option<Uuid>) -> Result<RangeComparison, Fault> {
        let range = self.compare_range(after).await?;
        let mut shipment = Shipment::default();
        shipment.standings.version = range.version;
        for &difference in &range.differences {
            match difference {
                Difference::MissingFact(view) => shipment.views.push(ViewFact::from_ledger(view)),
                Difference::WrongStanding(view) => shipment.standings.views.push(view),
            }
        }
        self.store.insert(&shipment).await?;
        Ok(range)
    }
}
