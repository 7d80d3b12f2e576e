//! How far behind the consumers and the outbox are. The `status` command, the console and the gauges
//! all show the same [`Status`].

mod check;
mod gauges;
mod reader;
mod report;
mod topic_safety;

pub use check::{Check, Findings};
pub use gauges::{GaugeRefresher, StatusGauges};
pub use reader::{BacklogStore, StatusReader};
pub use report::{
    ConsumerLag, DatabaseState, LetterCount, OutboxStatus, PartitionLag, QueuedWork, RefusedRow, Status,
    format_duration,
};
pub use topic_safety::TopicSafety;
