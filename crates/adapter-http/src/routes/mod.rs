//! One module for each group of routes. A handler parses, calls one port or use case, and answers.

pub(crate) mod counters;

#[derive(poem_openapi::Tags)]
enum Tag {
    /// How often and how long each property was viewed
    Counters,
}
