//! The events of a selection.

use time::OffsetDateTime;

use crate::{ItemId, ObjectId, SelectionId, UserId};

/// Something that happened to a selection. Only an operation on a [`Selection`](crate::Selection)
/// can create one, and a store puts nothing else into the outbox.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// The selection that the event is about.
    pub selection: SelectionId,
    /// The owner of the selection.
    pub owner: UserId,
    /// Numbers the events of one selection from 1, across all kinds and without gaps.
    pub version: i64,
    /// When the event happened. It is never earlier than the time of the previous version.
    pub occurred_at: OffsetDateTime,
    /// What happened.
    pub fact: Fact,
}

/// What happened. A rejected event has no variant here, which is why it cannot be published:
///
/// ```compile_fail
/// let _ = domain_selections::Fact::SnapshotCreated;
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are those of the wire contracts")]
pub enum Fact {
    /// The selection was created.
    Created { name: String, source: Source, items_count: usize },
    /// The selection's details or its list of objects changed.
    Updated { name: String, change: Change, items_count: usize },
    /// One object was added to the selection.
    ItemAdded { item: ItemId, object: ObjectId },
    /// The selection was deleted.
    Deleted,
    /// The owner, who is an agent, sent the selection to an investor.
    Shared { investor: UserId, name: String },
}

/// Where a selection's first objects came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The selection was created empty.
    Manual,
    /// The objects were copied from the owner's favourites.
    Favorites,
}

/// Which part of a selection changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// The name or the description.
    Details,
    /// The objects or their order.
    Items,
}

/// A [`Fact`] without its fields. Each has an entry in the catalogue, and a topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "each is documented on `Fact`")]
pub enum EventKind {
    Created,
    Updated,
    ItemAdded,
    Deleted,
    Shared,
}

impl Fact {
    /// The kind of event that reports this fact.
    pub fn kind(&self) -> EventKind {
        match self {
            Self::Created { .. } => EventKind::Created,
            Self::Updated { .. } => EventKind::Updated,
            Self::ItemAdded { .. } => EventKind::ItemAdded,
            Self::Deleted => EventKind::Deleted,
            Self::Shared { .. } => EventKind::Shared,
        }
    }
}
