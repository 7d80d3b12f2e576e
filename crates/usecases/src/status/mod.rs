//! How far behind everything is. `status`, the console and the metrics all show this one picture.

pub(crate) mod gauges;
mod observer;
mod report;

pub use gauges::Watcher;
pub use observer::{Backlog, Observer};
pub use report::{ConsumerLag, LetterCount, OutboxStatus, PartitionLag, RefusedRow, Status, spoken};
