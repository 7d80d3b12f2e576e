//! Which events exist, which were considered and rejected, and the rule that decides this.
//!
//! Topic creation, `events list`, `events explain` and the AsyncAPI document all come from here.
//! The selections context itself consumes nothing from Kafka.

mod entries;
mod rule;

pub use entries::*;
pub use rule::{Assessment, minimality};

use crate::EventKind;

/// An event that is published, or that was proposed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The name of the event, such as `item-added`.
    pub name: &'static str,
    /// Its topic, or the one that it would have.
    pub topic: &'static str,
    /// The operations that emit it, or that would if it were published.
    pub operations: &'static [Operation],
    /// The contexts that read it, or that might.
    pub consumers: &'static [Consumer],
    /// What was decided. A test checks that this agrees with [`minimality`].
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
        /// When to reconsider the decision.
        revisit: &'static str,
    },
}

/// A context that has, or might have, a use for an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Consumer {
    /// The name of the context, such as `crm`.
    pub context: &'static str,
    /// What it needs.
    pub need: Need,
}

/// What a consumer needs. Each reason completes a sentence that begins with the context's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// The consumer exists today, and only an event meets its need.
    Event {
        /// Why a synchronous API would not be enough.
        because: &'static str,
        /// The fields by which the consumer recognises a repeated delivery.
        dedupe_keys: &'static [&'static str],
    },
    /// A synchronous API is enough, for these reasons.
    SynchronousApi(&'static [&'static str]),
    /// The context does not consume the event, for this reason.
    Nothing(&'static str),
}

/// Something that can be done to a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "`route` says what each is")]
pub enum Operation {
    Create,
    CreateFromFavorites,
    SetDetails,
    SetItems,
    Delete,
    Share,
    Snapshot,
    VisitLink,
    CopyLink,
}

impl Operation {
    /// The HTTP route of the operation.
    pub fn route(self) -> &'static str {
        match self {
            Self::Create => "POST /api/selections",
            Self::CreateFromFavorites => "POST /api/selections/from-favorites",
            Self::SetDetails => "PUT /api/selections/{id}",
            Self::SetItems => "PUT /api/selections/{id}/items",
            Self::Delete => "DELETE /api/selections/{id}",
            Self::Share => "POST /api/selections/{id}/share",
            Self::Snapshot => "POST /api/internal/selections/{id}/snapshots",
            Self::VisitLink => "POST /api/user-activity/selection-links/{publicCode}/visits",
            Self::CopyLink => "POST /api/user-activity/selection-links/{publicCode}/share-clicks",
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
    /// The catalogue's entry for this kind of event.
    pub fn entry(self) -> &'static Entry {
        let found = published().find(|&(kind, _)| kind == self);
        let (_, entry) = found.expect("a test checks that every kind has an entry");
        entry
    }
}
