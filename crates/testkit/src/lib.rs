//! In-memory ports, sample values, and the runner of fuzz tests. For tests only.
#![allow(clippy::unwrap_used)]

pub mod fuzz;
pub mod memory;
pub mod samples;
