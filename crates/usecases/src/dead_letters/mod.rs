//! Records that a consumer could not apply, and what whoever is on call can do about them.

mod letter;
mod list;

pub use letter::{DeadLetters, Filter, Letter, LetterState};
pub use list::Pages;
