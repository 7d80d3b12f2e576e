//! What we hold about a person, and what an export and an erasure do with it.
//!
//! [`DataCategory`] lists the kinds of row that can name a person. An erasure follows [`erasure_plan`], and leaves a
//! [`Marker`], which keeps consumers from storing the person's earlier events again.

mod category;
mod marker;
mod ports;

pub use category::{DataCategory, ErasureStep, Treatment, erasure_plan};
pub use marker::{Marker, Origin, TopicEnds, WithOrigin};
pub use ports::{
    ErasedRows, Erasure, ErasureTime, ExportRow, MarkerStore, PersonHash, PersonalDataStore, PersonalRows,
};
