//! The five events.

use time::OffsetDateTime;

use crate::{ItemId, ObjectId, SelectionId, UserId};

/// Something that happened to a selection. Only an operation on a [`Selection`](crate::Selection)
/// can make one, and it is all that a store will put in the outbox.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// The selection.
    pub selection: SelectionId,
    /// Its owner.
    pub owner: UserId,
    /// 1, 2, 3 and so on within a selection, with no gap, whatever the kinds.
    pub version: i64,
    /// Never before that of an earlier version.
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
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are those of the wire contracts")]
pub enum Fact {
    /// The selection was made.
    #[non_exhaustive]
    Created { name: String, source: Source, items_count: usize },
    /// Its details or its list changed.
    #[non_exhaustive]
    Updated { name: String, change: Change, items_count: usize },
    /// One object joined it.
    #[non_exhaustive]
    ItemAdded { item: ItemId, object: ObjectId },
    /// It was deleted.
    Deleted,
    /// Its owner, an agent, sent it to an investor.
    #[non_exhaustive]
    Shared { investor: UserId, name: String },
}

/// Where a selection's first objects came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// It began empty.
    Manual,
    /// They were copied from its owner's favourites.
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
#[non_exhaustive]
#[expect(missing_docs, reason = "each is documented on `Fact`")]
pub enum EventKind {
    Created,
    Updated,
    ItemAdded,
    Deleted,
    Shared,
}

impl Fact {
    /// Its kind.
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
