//! Where view-ended events come from: a page opens a view and keeps it alive, and something ends it.

mod jobs;
mod ports;
mod tracker;

pub use jobs::{Closer, Retention};
pub use ports::{Change, RawView, RawViews, UserViews};
pub use tracker::{Opening, Refusal, Tracker, TrackingError};
