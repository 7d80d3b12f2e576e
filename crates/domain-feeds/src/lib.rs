//! What three other contexts store about selections and their links. This crate is internal to the binary.
//!
//! None of the three depends on the selections domain. Each stores one immutable entry for each message,
//! and calculates everything else when it is read. So the order of arrival and repeated deliveries cannot
//! change a result.

mod actions;
mod crm;
mod funnel;
mod lead;
mod links;
mod ports;
mod position;

pub use actions::{Action, ActionEntry, ActionKind};
pub use crm::{Attachment, UnknownAction};
pub use funnel::AddedToSelection;
pub use lead::{Lead, LeadExpiry, LeadStatus, latest_sendings};
pub use links::{InvestorVisit, LinkStats, LinkUse, SelectionLink, Visits};
pub use ports::{ActionFeed, Feeds, LeadFeed, LinkUses, SelectionCounts};
pub use position::EventPosition;
