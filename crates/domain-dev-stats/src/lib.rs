//! A developer's funnel by project, building and layout, over three years.
//!
//! A [`ViewFact`] is a row of the ledger with its viewer. It never changes, so storing it twice does no harm. What
//! happens to the view later is a [`Standing`], which is stored beside it. So a void or an amendment needs no
//! knowledge of the viewer, and the ledger can be rebuilt from the facts.

mod comparison;
mod fact;
mod funnel;
mod ports;

pub use comparison::{Difference, StoredView, compare};
pub use fact::{
    CountedView, Erasure, ItemFact, LedgerView, Placement, RETENTION, Standing, ViewFact, ViewValues,
    is_expired,
};
pub use funnel::{BackwardsRange, Figures, Funnel, FunnelQuery, Grouping, Key, Period};
pub use ports::{
    FactSource, FactStore, FunnelError, LedgerRead, Receipt, Shipment, SyncPosition, ViewStream,
};
