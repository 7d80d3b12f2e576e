use std::sync::Arc;

use contracts::{Fields, scalar};
use domain_personal_data::Origin;
use domain_popularity::{StatedId, Viewer};
use domain_views::{AdjustedView, Limits, View};
use messaging::clock::Clock;
use messaging::consuming::{Decoder, Poison, Record};
use time::OffsetDateTime;
use uuid::Uuid;

use crate::erased::origin_of;
use crate::views::read_view;

/// Who has made a view, according to one event. That holds only if the event is the one that has counted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ViewerOfView {
    pub view: View,
    pub viewer: Viewer,
    pub session: Option<Uuid>,
    pub origin: Origin,
    /// When we read the event. It tells the store which day is today.
    pub read_at: OffsetDateTime,
}

impl ViewerOfView {
    /// `ledger` is sorted by id.
    pub fn row_in<'a>(&self, ledger: &'a [AdjustedView]) -> Option<&'a AdjustedView> {
        ledger.binary_search_by_key(&self.view.id(), |row| row.counted.id).ok().map(|index| &ledger[index])
    }
}

pub struct ViewerDecoder(pub Arc<dyn Clock>);

impl Decoder for ViewerDecoder {
    type Event = ViewerOfView;

    const MAKES_DEAD_LETTERS: bool = false;

    fn decode(&self, record: &Record, fields: &Fields<'_>) -> Result<ViewerOfView, Poison> {
        let Self(clock) = self;
        let now = clock.now();
        let session = stated_id(fields, "SessionId");
        Ok(ViewerOfView {
            // The counter's clock has judged the time already, and ours may be behind it.
            view: read_view(fields, &Limits::widest(), now + time::Duration::DAY)?,
            viewer: Viewer::of(stated_id(fields, "UserId"), session),
            session: Viewer::of(StatedId::Missing, session).id(),
            origin: origin_of(record, Some(fields)),
            read_at: now,
        })
    }
}

/// The all-zero id is how .NET writes one that was never set.
fn stated_id(fields: &Fields<'_>, name: &str) -> StatedId {
    let read = |text: &str| {
        let is_unset = text.is_empty() || Uuid::try_parse(text) == Ok(Uuid::nil());
        Ok(if is_unset {
            StatedId::Missing
        } else {
            scalar::id(text).map_or(StatedId::Unreadable, StatedId::Id)
        })
    };
    fields.get(name, read).unwrap_or(StatedId::Missing)
}
