//! Compares the ledger with ClickHouse, one range of ids at a time.

use std::collections::HashSet;

use domain_dev_stats::{Difference, LedgerView, Shipment, Standing, SyncPosition, ViewFact, compare};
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
        let mut stored = self.store.stored_views(after, until, STORED_VIEWS_PER_RANGE).await?;
        if let Some(cut_off) = stored.get(STORED_VIEWS_PER_RANGE - 1).map(|view| view.counted.id) {
            stored.retain(|view| view.counted.id < cut_off);
            until = stored.last().map(|view| view.counted.id);
            ledger.views.retain(|view| Some(view.counted.id) <= until);
        }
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

    /// Ships the differences of the next range, and returns whether it had any.
    pub(super) async fn sync_some(&self, position: SyncPosition) -> Result<bool, Fault> {
        let RangeComparison { until, differences, version, .. } = self.compare_range(position.after).await?;
        let has_differences = !differences.is_empty();
        let mut shipment = Shipment::default();
        shipment.standings.version = version;
        for difference in differences {
            match difference {
                Difference::MissingFact(view) => shipment.views.push(ViewFact::from_ledger(view)),
                Difference::WrongStanding(view) => shipment.standings.views.push(view),
            }
        }
        self.store.insert(&shipment).await?;
        self.source.advance_sync(position, until).await?;
        Ok(has_differences)
    }
}
