//! One module for each group of routes. A handler parses, calls one port or use case, and answers.

pub(crate) mod counters;
pub(crate) mod feeds;
pub(crate) mod ops;
pub(crate) mod selections;
pub(crate) mod tracking;
pub(crate) mod user_views;

#[derive(poem_openapi::Tags)]
enum Tag {
    /// How often and how long each property was viewed
    Counters,
    /// What a page calls. Needs a user's token, unless anonymous views are switched on
    Tracking,
    /// What one user has done. Needs `user-activity.users.view`
    Users,
    /// A user's own selections. The token's `sub` must be a user's UUID
    Selections,
    /// Anybody's selections, for other services. Needs `selections.internal`
    InternalSelections,
    /// What other contexts keep of selection events
    Feeds,
    /// For whoever is on call. Needs `ops.view`
    Operations,
}
