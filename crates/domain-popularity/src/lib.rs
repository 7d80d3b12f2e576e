//! How many views and distinct viewers each object has, by day and by window.
//!
//! A store keeps one [`DatedView`] for each view. Whenever some of them change, [`tally`] says how the figures
//! change. So a new view, a void, an amendment and an erasure all take the same path.
//!
//! | Subject | File |
//! |---|---|
//! | Who the viewer is | `viewer`, `sign_in` |
//! | What an event, an adjustment and an erasure do to a view | `view` |
//! | When viewers are forgotten | `forgetting` |
//! | Days, windows, and their figures | `calendar`, `windows`, `tally` |
//! | When the ranking is computed, and what it holds | `ranking` |

mod calendar;
mod forgetting;
mod ports;
mod ranking;
mod sign_in;
mod tally;
mod view;
mod viewer;
mod windows;

pub use calendar::{BadRange, Calendar, Day, DayRange};
pub use forgetting::Forgetting;
pub use ports::*;
pub use ranking::{RANKING_LIFETIME, RankingRun};
pub use sign_in::{SessionUsers, SignIn};
pub use tally::{DayFigures, NearbyDays, SignedView, ViewChange, ViewerLookup, tally, viewer_lookups};
pub use view::{CountedDay, DatedView};
pub use viewer::{StatedId, Viewer};
pub use windows::{Audience, Window, WindowFigures};
