//! Counting views and reading the counters.

mod decode;
mod read;

pub use decode::{ViewDecoder, read_view};
pub use read::in_requested_order;
