//! Whether the service works. The `status` command, the console and the gauges all show the same [`Status`].

mod gauges;
mod problems;
mod reader;
mod report;

pub use problems::{LOST_ADJUSTMENTS_ADVICE, LOST_VIEWS_ADVICE, format_duration};
pub use reader::{StatusCache, StatusReader, StatusStore};
pub use report::{DatabaseState, Loss, Status};
