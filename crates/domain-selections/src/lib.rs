//! Selections: curated lists of properties. An operation on a [`Selection`] returns the events that
//! it emits, and the [`catalogue`] says which events exist and why.
//!
//! It has no clock, no randomness and no I/O: time and new ids come in as arguments.
#![warn(missing_docs)]

pub mod catalogue;
mod event;
mod ids;
mod ports;
mod selection;
mod share;
mod snapshot;
mod values;

pub use event::{Change, Event, EventKind, Fact, Source};
pub use ids::{ItemId, ObjectId, SelectionId, ShareId, SnapshotId, UserId};
pub use kernel::{Cursor, Fault, Page, PageRequest, Saved};
pub use ports::{Edit, Favorites, SelectionStore};
pub use selection::{Item, Selection, State};
pub use share::{Link, LinkedSelection, SentObject, SentSelection, Share};
pub use snapshot::Snapshot;
pub use values::{Details, Objects, PublicCode, SelectionRefusal};
