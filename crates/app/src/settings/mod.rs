//! Settings, in the groups that commands share. Each is a flag and an environment variable.
//!
//! clap quotes a value that it cannot parse, so secrets pass through it unparsed and are checked here.

mod connections;
mod http;
mod service;
mod tokens;
mod traces;
mod tracking;

pub(crate) use connections::{DatabaseSettings, KafkaSettings};
pub(crate) use http::HttpSettings;
pub(crate) use service::{ServiceSettings, ViewSettings};
pub(crate) use tokens::{KeySettings, TokenSettings};
pub(crate) use traces::TraceSettings;
pub(crate) use tracking::TrackingSettings;
