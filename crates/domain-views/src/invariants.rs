//! What is true of a counter, and of a tracked view.
//!
//! Each rule is a function of one step. The property tests of this crate, the port suites in memory and on PostgreSQL,
//! and the simulation check every entry of each `ALL`. Search the repository for an id, such as `INV-LVS-004`, to find the
//! code that enforces it.

pub mod counters;
pub mod tracking;
