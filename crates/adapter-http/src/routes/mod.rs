//! Each group of routes has one module.
//!
//! A handler parses the request, calls one port or use case, and builds the response.

pub(crate) mod counters;
pub(crate) mod dev_stats;
pub(crate) mod feeds;
pub(crate) mod leads;
pub(crate) mod link_uses;
pub(crate) mod link_visits;
pub(crate) mod ops;
pub(crate) mod personal_data;
pub(crate) mod popularity;
pub(crate) mod selections;
pub(crate) mod tracking;
pub(crate) mod user_views;

#[derive(poem_openapi::Tags)]
enum Tag {
    /// How often and how long each property was viewed
    Counters,
    /// Views and distinct viewers, by day and by window. Needs `user-activity.stats.view`
    Popularity,
    /// Called by a web page to track a view. Needs a user's token, unless anonymous views are enabled
    Tracking,
    /// The activity of one user. Needs `user-activity.users.view`
    Users,
    /// A user's own selections. Needs a user's token
    Selections,
    /// The selections of any user, for other services. Needs `selections.internal`
    InternalSelections,
    /// The visits through a selection's public links, and the clicks that copy them
    Links,
    /// What became of the selections that an agent has sent. Needs `crm.leads.view`
    Leads,
    /// The feeds and counts that are built from selection events
    Feeds,
    /// A developer's funnel, from ClickHouse. Needs `dev-stats.view`
    DevStats,
    /// Exports or erases all that is held on one person. Needs `users.personal-data`
    PersonalData,
    /// The state of the service, for operators. Needs `ops.view`
    Operations,
}
