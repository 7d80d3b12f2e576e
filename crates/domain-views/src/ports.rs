//! The traits through which the use cases reach the stored counters, views and adjustments.
#![allow(missing_docs)]

mod adjustments;
mod audit;
mod counters;
mod recount;
mod tracking;

pub use self::adjustments::*;
pub use self::audit::*;
pub use self::counters::*;
pub use self::recount::*;
pub use self::tracking::*;
