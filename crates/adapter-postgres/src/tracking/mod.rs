//! The raw views that pages open, and the sums that are read from them for one user.
//!
//! `open_views` inherits from `property_object_views`. So a query of that table reads both kinds of view, and with `ONLY`
//! it reads the closed ones.

mod calls;
mod group_commit;
mod investor_activity;
mod raw_views;
mod row;
mod user_views;

pub(crate) use self::group_commit::GroupCommit;
pub(crate) use self::row::read_view;
