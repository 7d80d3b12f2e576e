//! The counters and their ledger.

mod claim;
mod count;
pub(crate) mod read;

/// A large batch is sent in statements of this many rows, because each connection of the pool keeps the buffers
/// of its largest statement.
const MAX_STATEMENT_SIZE: usize = 20_000;
