//! What one insert brings to the store.

use std::collections::HashSet;

use kernel::{AdjustedView, ViewId};
use time::OffsetDateTime;

use crate::comparison::former_row;
use crate::{FactStatus, ImportedPlacement, ItemFact, ViewFact, is_expired};

/// Storing it again changes nothing, and neither does the order of two shipments.
#[derive(Debug)]
pub struct Shipment {
    /// A time before the ledger was read. Of two statuses of a fact, the one that was read later holds.
    pub read_at: OffsetDateTime,
    pub views: Vec<ViewFact>,
    pub statuses: Vec<FactStatus>,
    pub items: Vec<ItemFact>,
    pub placements: Vec<ImportedPlacement>,
}

impl Shipment {
    pub fn new(read_at: OffsetDateTime) -> Self {
        Self { read_at, views: Vec::new(), statuses: Vec::new(), items: Vec::new(), placements: Vec::new() }
    }

    /// Adds the rows that the ledger has for some changed views, sorted by id. The shipment must already hold the
    /// facts that were queued with those views.
    ///
    /// A fact without a status counts. So a view needs one only if the store may hold another: it has been adjusted at
    /// some time, or it has a queued fact.
    pub fn add_changed_views(&mut self, ledger: &[AdjustedView], mut ever_adjusted: HashSet<ViewId>) {
        self.statuses.extend(self.views.iter().filter_map(|fact| former_row(ledger, fact.view)));
        ever_adjusted.extend(self.views.iter().map(|fact| fact.view.id));
        let with_status = ledger.iter().filter(|view| ever_adjusted.contains(&view.counted.id));
        self.statuses.extend(with_status.copied().map(FactStatus::from));
        self.views.extend(ledger.iter().map(|view| ViewFact::from_ledger(view.counted)));
    }

    pub fn remove_expired(&mut self) {
        self.views.retain(|fact| !is_expired(fact.view.last_activity_at, self.read_at));
        self.items.retain(|item| !is_expired(item.added_at, self.read_at));
    }
}
