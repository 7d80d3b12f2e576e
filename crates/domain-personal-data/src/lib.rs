//! What we hold about a person, and what an export and an erasure do with it.
//!
//! [`DataCategory`] lists the kinds of row that can name a person. An erasure follows [`erasure_plan`], and leaves a
//! [`Tombstone`], which keeps consumers from storing the person's earlier events again.

mod category;
mod ports;
mod tombstone;

pub use category::{DataCategory, ErasureStep, Treatment, erasure_plan};
pub use ports::{
    ErasedRows, Erasure, ErasureTime, ExportRow, PersonHash, PersonalDataStore, PersonalRows, TombstoneStore,
};
pub use tombstone::{Origin, Tombstone, TopicEnds, WithOrigin};
