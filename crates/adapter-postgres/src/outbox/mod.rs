//! The outbox: appending inside a business transaction, and the relay's turns.

mod append;
mod turn;

use usecases::publishing::Handling;

const HANDLINGS: [(Handling, &str); 3] =
    [(Handling::Ordered, "ordered"), (Handling::Unordered, "unordered"), (Handling::Copy, "copy")];
