//! The Kafka implementations of the ports. Only this crate uses rdkafka. It is internal to the binary.
//!
//! librdkafka's calls block, so they run under `block_in_place`, which needs the multi-threaded runtime.

mod access;
mod batch;
mod cluster;
mod config;
mod connection_errors;
mod fetch_size;
mod ffi;
mod in_process;
mod login;
mod member;
mod offsets;
mod owner_check;
mod producer;
mod properties;
mod reader;

pub use cluster::{BrokerProbe, Cluster};
pub use config::Kafka;
pub use in_process::InProcessBroker;
pub use properties::{BadProperties, Properties};

use kernel::Fault;

fn unavailable(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Fault {
    Fault::unavailable("Kafka", cause)
}
