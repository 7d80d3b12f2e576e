//! How events leave.

mod publisher;

pub use publisher::{Outgoing, Publisher, Undelivered};
