//! Dead letters are records that a consumer could not apply. An operator lists, retries or discards them.

mod details;
mod letter;
mod mentions;
mod pages;
mod resolve;

pub use details::{LetterDetails, PrintableBytes, PrintableHeader, printable};
pub use letter::{DeadLetters, Letter, LetterFilter, LetterState};
pub use mentions::{mentioned_ids, mentions};
pub use pages::matching_letters;
pub use resolve::{Resolver, RetryReport};
