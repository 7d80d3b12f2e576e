//! Turns events into facts.

use std::collections::HashMap;
use std::sync::Arc;

use contracts::{Fields, scalar};
use domain_dev_stats::{ItemFact, ViewFact};
use domain_personal_data::Tombstone;
use domain_views::AdjustedView;
use messaging::clock::Clock;
use messaging::consuming::{Decoder, Poison, Record};
use uuid::Uuid;

use crate::popularity::{ViewerDecoder, ViewerOfView};

/// An event has the same viewer here as in popularity.
pub struct ViewEvent(ViewerOfView);

impl ViewEvent {
    pub fn id(&self) -> Uuid {
        self.0.view.id().uuid()
    }

    /// Only such an event makes a fact. `ledger` is sorted by id.
    pub fn has_counted(&self, ledger: &[AdjustedView]) -> bool {
        self.0.row_in(ledger).is_some_and(|row| self.0.view.has_counted_as(row.counted))
    }

    pub fn viewer(&self) -> Option<Uuid> {
        self.0.viewer.id()
    }

    /// `tombstones` must have the viewer's, if there is one.
    pub fn fact(&self, tombstones: &HashMap<Uuid, Tombstone>) -> ViewFact {
        let Self(ViewerOfView { view, session, origin, .. }) = self;
        let fact = ViewFact::from_event((*view).into(), self.viewer(), *session, origin.offset);
        match self.viewer().and_then(|viewer| tombstones.get(&viewer)) {
            Some(tombstone) => fact.after_erasure(tombstone.erased_at, tombstone.covers(origin)),
            None => fact,
        }
    }
}

pub struct ViewEventDecoder(pub ViewerDecoder);

impl Decoder for ViewEventDecoder {
    type Event = ViewEvent;

    const MAKES_DEAD_LETTERS: bool = false;

    fn decode(&self, record: &Record, fields: &Fields<'_>) -> Result<ViewEvent, Poison> {
        self.0.decode(record, fields).map(ViewEvent)
    }
}

pub struct ItemDecoder(pub Arc<dyn Clock>);

impl Decoder for ItemDecoder {
    type Event = ItemFact;

    fn decode(&self, _record: &Record, fields: &Fields<'_>) -> Result<ItemFact, Poison> {
        let Self(clock) = self;
        Ok(ItemFact {
            item: fields.get("SelectionItemId", scalar::id)?,
            object: fields.get("PropertyObjectId", scalar::id)?,
            // It cannot have happened after we have heard of it.
            added_at: fields.get("OccurredAt", scalar::storable_time)?.min(clock.now()),
        })
    }
}
