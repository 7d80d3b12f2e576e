//! What is stored about views, additions to selections and the hierarchy of objects.

use kernel::{AdjustedView, ViewValues};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

/// Three years, with their leap day.
pub const RETENTION: Duration = Duration::days(1096);

pub fn is_expired(time: OffsetDateTime, now: OffsetDateTime) -> bool {
    now - time >= RETENTION
}

/// How a fact counts today.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViewStatus {
    Counted,
    Void,
    /// It counts with these values.
    Amended(ViewValues),
    /// The ledger has other values for this view, and those are another fact.
    Replaced,
    /// The ledger no longer has the view. It does not count, but a rebuild can bring it back.
    Lost,
}

/// Says how the fact with these values counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FactStatus {
    pub counted: ViewValues,
    pub status: ViewStatus,
}

impl From<AdjustedView> for FactStatus {
    fn from(AdjustedView { counted, adjusted }: AdjustedView) -> Self {
        let status = match adjusted {
            None => ViewStatus::Void,
            Some(values) if values == counted => ViewStatus::Counted,
            Some(values) => ViewStatus::Amended(values),
        };
        Self { counted, status }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ViewFact {
    /// All of these identify a fact, so a row that a rebuild has corrected is another fact.
    pub view: ViewValues,
    /// The user, or else the session, or else the view itself. The view of an erased person has no viewer.
    pub viewer: Option<Uuid>,
    pub session: Option<Uuid>,
    /// Of two copies of a fact, the one with the higher number says who the viewer was.
    pub precedence: i64,
    /// The viewer's latest erasure when the fact was made. Only a later one takes the viewer out.
    pub known_erasure: Option<OffsetDateTime>,
}

impl ViewFact {
    /// The fact of a view whose event is not known. Any event's fact replaces it.
    pub fn from_ledger(view: ViewValues) -> Self {
        Self { view, viewer: Some(view.id.uuid()), session: None, precedence: 0, known_erasure: None }
    }

    /// `offset` is the event's place on Kafka. The first event says who the viewer was, and a repeat does not.
    pub fn from_event(view: ViewValues, viewer: Option<Uuid>, session: Option<Uuid>, offset: i64) -> Self {
        Self {
            view,
            viewer: viewer.or(Some(view.id.uuid())),
            // A session without a known viewer is one that an erasure could not find.
            session: viewer.and(session),
            precedence: i64::MAX - offset,
            known_erasure: None,
        }
    }

    /// The fact of a viewer who was erased at some time. The view itself always stays, as it does in the counters.
    #[must_use]
    pub fn after_erasure(self, erased_at: OffsetDateTime, is_covered: bool) -> Self {
        if is_covered {
            Self { viewer: None, session: None, ..self }
        } else {
            Self { known_erasure: Some(erased_at), ..self }
        }
    }
}

/// An object was added to a selection. Of several events with one `item`, the earliest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ItemFact {
    pub item: Uuid,
    pub object: Uuid,
    pub added_at: OffsetDateTime,
}

/// Where an object belongs. The all-zero id stands for none, and an object without a project is in no funnel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Placement {
    pub object: Uuid,
    pub project: Uuid,
    pub building: Uuid,
    pub layout: Uuid,
}

/// An object's latest placement holds for all of its history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImportedPlacement {
    pub placement: Placement,
    pub imported_at: OffsetDateTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ErasedViewer {
    /// The person's id is kept nowhere.
    pub person_hash: Uuid,
    pub erased_at: OffsetDateTime,
}
