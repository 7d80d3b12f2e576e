//! The counters and their ledger.

mod count;
mod read;
