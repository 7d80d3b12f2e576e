//! The shapes that many routes share.

mod ids;
mod paging;

pub(crate) use ids::Ids;
pub(crate) use paging::{Items, Listing, Paged};
