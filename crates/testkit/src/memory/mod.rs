//! The ports in memory. With a [`Chance`] that has faults, they misbehave as the real services can.

mod broker;
mod chance;
mod counters;
mod database;
mod member;
mod outbox;
mod recount;
mod tracking;

pub use broker::{Cluster, MemoryBroker};
pub use chance::Chance;
pub use database::{MemoryDatabase, State};
