//! One module for each group of routes. A handler parses, calls one port or use case, and answers.

pub(crate) mod counters;
pub(crate) mod selections;

#[derive(poem_openapi::Tags)]
enum Tag {
    /// How often and how long each property was viewed
    Counters,
    /// A user's own selections. The token's `sub` must be a user's UUID
    Selections,
    /// Anybody's selections, for other services. Needs `selections.internal`
    InternalSelections,
}
