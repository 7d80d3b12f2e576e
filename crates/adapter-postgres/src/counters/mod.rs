//! The counters and their ledger.

mod count;
pub(crate) mod read;
