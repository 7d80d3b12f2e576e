//! Records that a consumer could not apply, and what whoever is on call can do about them.

mod letter;
mod list;
mod resolve;
mod show;

pub use letter::{DeadLetters, Filter, Letter, LetterState, SetAside};
pub use list::Pages;
pub use resolve::{Retried, discard, retry};
pub use show::{Bytes, Shown, ShownHeader, printable};
