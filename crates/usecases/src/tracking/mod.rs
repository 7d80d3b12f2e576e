//! Where view-ended events come from. A page opens a view and keeps it alive with heartbeats, until the
//! page or the closer ends it. The rules are those of [`domain_views::TrackedView`].

mod events;
mod tracker;
mod workers;

pub use events::ended_message;
pub use tracker::{OpenView, Tracker};
pub use workers::{closer, raw_view_cleaner};
