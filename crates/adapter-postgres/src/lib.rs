//! The PostgreSQL implementations of the ports. All SQL is in this crate, which is internal to the binary.
//!
//! [`Database`] implements the ports. A transaction normally begins and ends inside one port method. The exceptions
//! are `Edit`, `AdjustmentSession`, `RecountSession` and `PersonalRows`, which hold one until they are committed or dropped.

mod adjustments;
mod backlog;
mod columns;
mod comparison;
mod connection;
mod counters;
mod cursor;
mod database;
mod dead_letters;
mod decisions;
mod errors;
mod feeds;
mod inbox;
mod indexes;
mod interval;
mod migrate;
mod outbox;
mod personal_data;
mod popularity;
mod recount;
mod selections;
mod settings;
mod tracking;

pub use connection::{BadUrl, ConnectionConfig, TooFewConnections, Usage};
pub use database::{Database, PoolSettings};
pub use indexes::IndexBuilder;
pub use migrate::MigrationError;
