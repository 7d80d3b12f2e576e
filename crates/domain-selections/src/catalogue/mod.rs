//! Which events exist, which were considered and rejected, and the rule that tells them apart.
//!
//! Topic creation, `events list`, `events explain` and the AsyncAPI document all come from here.
//! The selections context itself consumes nothing from Kafka.

mod entries;
mod rule;

pub use entries::{ALL, CREATED, DELETED, ITEM_ADDED, SHARED, SNAPSHOT_CREATED, UPDATED};
pub use rule::{Decision, minimality};

use crate::EventKind;

/// An event that is published, or that was proposed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Such as `item-added`.
    pub name: &'static str,
    /// Its topic, or the one that it would have.
    pub topic: &'static str,
    /// The operations that emit it, or would.
    pub operations: &'static [Operation],
    /// Who reads it, or might.
    pub consumers: &'static [Consumer],
    /// What was decided. A test holds this to [`minimality`].
    pub status: Status,
    /// What a reader of the catalogue should also know.
    pub notes: &'static [&'static str],
}

/// What was decided about an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has a topic, and the aggregate emits it as this kind.
    Published(EventKind),
    /// It has no topic and no [`EventKind`].
    Rejected {
        /// When to look at it again.
        revisit: &'static str,
    },
}

/// A context that has, or might have, a use for an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Consumer {
    /// Such as `crm`.
    pub context: &'static str,
    /// What it needs.
    pub need: Need,
}

/// What a consumer needs. Each reason completes a sentence that begins with the context's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// It is live, and only an event will do.
    Event {
        /// Why a synchronous API would not serve it.
        because: &'static str,
        /// The fields by which it drops a repeat.
        dedupe_keys: &'static [&'static str],
    },
    /// A synchronous API serves it, for these reasons.
    SynchronousApi(&'static [&'static str]),
    /// It is not a live consumer, for this reason.
    Nothing(&'static str),
}

/// Something that can be done to a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`route` says what each is")]
pub enum Operation {
    Create,
    CreateFromFavorites,
    SetDetails,
    SetItems,
    Delete,
    Share,
    Snapshot,
}

impl Operation {
    /// The route that does it.
    pub fn route(self) -> &'static str {
        match self {
            Self::Create => "POST /api/selections",
            Self::CreateFromFavorites => "POST /api/selections/from-favorites",
            Self::SetDetails => "PUT /api/selections/{id}",
            Self::SetItems => "PUT /api/selections/{id}/items",
            Self::Delete => "DELETE /api/selections/{id}",
            Self::Share => "POST /api/selections/{id}/share",
            Self::Snapshot => "POST /api/internal/selections/{id}/snapshots",
        }
    }
}

/// The entries that have a topic.
pub fn published() -> impl Iterator<Item = (EventKind, &'static Entry)> {
    ALL.iter().filter_map(|entry| match entry.status {
        Status::Published(kind) => Some((kind, entry)),
        Status::Rejected { .. } => None,
    })
}

impl EventKind {
    /// Its entry.
    pub fn entry(self) -> &'static Entry {
        published()
            .find_map(|(kind, entry)| (kind == self).then_some(entry))
            .expect("a test gives every kind an entry")
    }
}
