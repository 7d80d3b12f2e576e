//! The use cases: each orders the calls between a domain and its ports. Internal to the binary.

pub mod catalogue;
pub mod clock;
pub mod consuming;
pub mod dead_letters;
pub mod feeds;
pub mod metrics;
pub mod progress;
pub mod publishing;
pub mod recount;
pub mod selections;
pub mod status;
pub mod topics;
pub mod traces;
pub mod tracking;
pub mod views;
pub mod worker;
