//! `views audit` and `views rebuild`.
//!
//! Both compare the counters with a recount, in one snapshot of the database. An audit recounts the
//! ledger as it is. A rebuild first stages the topic and a file, and recounts the ledger as it would be
//! with their views. Both apply the live [adjustments](crate::adjustments).
//!
//! Live traffic adds the same amount to a counter and to the ledger. So a difference that the snapshot
//! shows is still true later, and can be added to whatever value the counter has by then.

mod audit;
mod completeness;
mod ports;
mod rebuild;
mod reconcile;
mod report;
mod topic;

pub use audit::audit;
pub use completeness::{Completeness, completeness};
pub use ports::{
    AdjustmentEffect, Comparison, CounterComparison, LedgerChanges, RecountKind, RecountSession,
    RecountStore, Source, StagedView,
};
pub use rebuild::Rebuild;
pub(crate) use reconcile::review;
pub use reconcile::{RecountError, RecountOptions};
pub use report::{CounterValues, Difference, Differences, Report, Sources, Verdict};
pub use topic::ViewTopic;
