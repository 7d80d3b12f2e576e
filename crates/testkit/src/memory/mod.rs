//! The ports in memory.

mod counters;
mod database;

pub use database::{MemoryDatabase, State};
