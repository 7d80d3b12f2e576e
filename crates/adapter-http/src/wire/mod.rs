//! The request and response types that many routes share.

mod body;
mod date;
mod id;
mod ids_query;
mod paging;
mod report;
mod responses;

pub(crate) use body::{Body, strip_byte_order_mark};
pub(crate) use date::{parse_date, time_in_utc};
pub(crate) use id::Id;
pub(crate) use ids_query::{IdList, parse_ids};
pub(crate) use paging::{Items, Listing, MAX_LIMIT, Paged};
pub(crate) use report::Report;
pub(crate) use responses::{Created, EmptyResponse, SerdeJson};
