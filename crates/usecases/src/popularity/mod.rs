//! Views and distinct viewers by day and by window.
//!
//! The consumer follows the counter. It takes only the viewer from an event, and everything else from the
//! adjusted ledger. Adjustments and rebuilds queue the views that they touch, and [`queue_follower`] reads those
//! from the ledger again. So the figures never disagree with the counters.

mod dating;
mod decode;
mod read;
mod workers;
mod writer;

pub use decode::{ViewerDecoder, ViewerOfView};
pub use read::{ObjectPopularity, Popularity};
pub use workers::{TimeZoneCheck, queue_follower, ranker, viewer_cleaner};
pub use writer::PopularityWriter;
