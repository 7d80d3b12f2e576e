//! Selections: curated lists of properties. An operation on a [`Selection`] returns the events that
//! it emits, the [`invariants`] say what is always true, and the [`catalogue`] says which events exist and why.
//!
//! It has no clock, no randomness and no I/O: time and new ids come in as arguments.
#![warn(missing_docs)]

pub mod catalogue;
mod event;
mod ids;
pub mod invariants;
mod ports;
mod selection;
mod share;
mod snapshot;
mod values;

pub use event::{Change, Event, EventKind, Fact, Source};
pub use ids::{ItemId, SelectionId, ShareId, SnapshotId, UserId};
pub use kernel::{Cursor, Fault, ObjectId, Page, PageRequest, Saved};
pub use ports::{Edit, Favorites, SelectionStore};
pub use selection::{Editor, Item, Selection, State};
pub use share::{Link, LinkedSelection, SentObject, SentSelection, Share};
pub use snapshot::Snapshot;
pub use values::{Details, Objects, PublicCode, SelectionRefusal};
