//! Where view-ended events come from. A page opens a view and keeps it alive with heartbeats, until the
//! page or the closer ends it. The rules are those of [`domain_views::TrackedView`].

mod cleaner;
mod closer;
mod events;
mod tracker;

pub use cleaner::RawViewCleaner;
pub use closer::Closer;
pub use events::ended_message;
pub use tracker::{OpenView, Tracker};
