//! How far behind the consumers and the outbox are.

mod reader;
mod report;

pub use reader::{BacklogStore, LagReader, StoredProgress};
pub use report::{ConsumerLag, LetterCount, OutboxStatus, PartitionLag, QueuedWork, RefusedRow, has_waited};
