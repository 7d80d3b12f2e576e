//! A developer's funnel by project, building and layout, over three years.
//!
//! A [`ViewFact`] is a row of the ledger with its viewer. It never changes, so storing it twice does no harm. What
//! happens to the view later is a [`ViewStatus`], which is stored beside it. So a void or an amendment needs no
//! knowledge of the viewer, and the ledger can be rebuilt from the facts.

mod comparison;
mod fact;
mod funnel;
mod ports;
mod shipment;

pub use comparison::{
    FactDifference, StoredView, compare_placements, compare_views, is_audit_overdue, lost_views,
    time_until_next_audit,
};
pub use fact::{
    ErasedViewer, FactStatus, ImportedPlacement, ItemFact, Placement, RETENTION, ViewFact, ViewStatus,
    is_expired,
};
pub use funnel::{BackwardsRange, Figures, FunnelQuery, Grouping, Key, Period, ProjectFunnel};
pub use ports::{FactSource, FactStore, FunnelError, LedgerSnapshot, Receipt, Schema, StoreState};
pub use shipment::Shipment;
