//! The few types that all domains and ports share.

mod fault;
mod id;
mod invariant;
mod page;
mod row_stream;
mod saved;
mod seconds;
mod time_zone;
mod view;

pub use fault::{Fault, explain};
pub use invariant::{Invariant, Violation};
pub use page::{Cursor, Page, PageRequest};
pub use row_stream::RowStream;
pub use saved::Saved;
pub use seconds::exact_seconds;
pub use time_zone::{TimeZone, UnknownTimeZone};
#[doc(hidden)]
pub use uuid::Uuid;
pub use view::{AdjustedView, ObjectId, ViewId, ViewValues};

/// The release that this binary belongs to. `CHANGELOG.md` has a section for each.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
