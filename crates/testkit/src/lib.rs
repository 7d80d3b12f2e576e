//! In-memory ports, and the suites that hold them and the real adapters to one contract. For tests only.
#![allow(clippy::unwrap_used)]

pub mod fuzz;
pub mod memory;
pub mod samples;
pub mod suites;
