//! The rules of this crate, as properties and examples.
#![allow(clippy::unwrap_used)]

mod adjustments;
mod admission;
mod audits;
mod corrections;
mod counters;
mod engagement;
mod histories;
mod imports;
mod invariants;
mod rebuilds;
mod sessions;
mod tracking;

use time::OffsetDateTime;
use time::macros::datetime;

const NOW: OffsetDateTime = datetime!(2026-03-01 12:00 UTC);
