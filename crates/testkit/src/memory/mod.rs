//! The ports in memory. With a [`FaultInjector`] that has faults, they misbehave as the real services can.

mod broker;
mod counters;
mod database;
mod faults;
mod outbox;
mod people;
mod popularity;
mod publisher;
mod subscription;
mod tracking;

pub use broker::{Cluster, MemoryBroker};
pub use database::{MemoryDatabase, State};
pub use faults::{FaultInjector, yield_once};
