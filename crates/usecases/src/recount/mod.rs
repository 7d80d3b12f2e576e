//! Audits, rebuilds and adjustments. They are one mechanism: stage something, sum the adjusted ledger in one snapshot,
//! and compare the counters with that sum.
//!
//! An audit stages nothing. A rebuild stages the topic and a file, and recounts the ledger as it would be with their
//! views. [An adjustment](adjustments) stages a decision, and recounts only the objects that it touches.
//!
//! Live traffic adds the same amount to a counter and to the ledger. So a difference that the snapshot
//! shows is still true later, and can be added to whatever value the counter has by then.

pub mod adjustments;
mod audit;
mod rebuild;
mod reconcile;
mod report;
mod self_audit;
mod topic;

pub use audit::{Audit, Completeness};
pub use rebuild::{Facts, Rebuild};
pub use reconcile::RecountOptions;
pub(crate) use reconcile::review;
pub use report::{CounterDifference, CounterDifferences, CounterValues, Report, Sources, Verdict};
pub use self_audit::self_audit;
pub use topic::ViewTopic;
