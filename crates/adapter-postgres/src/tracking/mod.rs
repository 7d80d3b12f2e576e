//! The raw views that pages open, and the sums that are read from them for one user.

mod group_commit;
mod investor_activity;
mod openings;
mod raw_views;
mod row;
mod updates;
mod user_views;

use self::group_commit::GroupCommit;
pub(crate) use self::row::read_view;

/// The calls of pages that wait for their transaction.
#[derive(Default)]
pub(crate) struct WaitingCalls {
    openings: GroupCommit<openings::Opening>,
    updates: GroupCommit<updates::ViewUpdate>,
}
