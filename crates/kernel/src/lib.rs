//! The few types that all domains and ports share.

mod fault;
mod id;
mod page;
mod saved;
mod seconds;
mod time_zone;

pub use fault::{Fault, explain};
pub use page::{Cursor, Page, PageRequest};
pub use saved::Saved;
pub use seconds::exact_seconds;
pub use time_zone::{TimeZone, UnknownTimeZone};
#[doc(hidden)]
pub use uuid::Uuid;
