//! The PostgreSQL implementations of the ports. All SQL is in this crate, which is internal to the binary.
//!
//! [`Database`] implements the ports. A transaction normally begins and ends inside one port method. The exceptions
//! are `Edit`, `AdjustmentDraft`, `RecountRun`, `UncommittedChange`, `PersonalRows` and the `LedgerSnapshot` of
//! dev-stats, which hold one until they are committed or dropped.

mod backlog;
mod changes;
mod columns;
mod committed_until;
mod connection;
mod counters;
mod database;
mod dead_letters;
mod decisions;
mod dev_stats;
mod feeds;
mod inbox;
mod interval;
mod leases;
mod ledger;
mod locks;
mod losses;
mod migrate;
mod outbox;
mod personal_data;
mod popularity;
mod recount;
mod row_stream;
mod selections;
mod settings;
mod status;
mod tombstones;
mod tracking;

pub use connection::{BadUrl, ConnectionConfig, TooFewConnections, Usage};
pub use database::{Database, PoolSettings};
pub use dev_stats::FactInbox;
pub use migrate::MigrationError;
pub use recount::CorrectionWriter;
