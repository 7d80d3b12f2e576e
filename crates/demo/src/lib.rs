//! The demo's simulated traffic and the guide that it prints. This crate is internal to the binary.

mod agent;
mod api_client;
mod browsing;
mod client_link;
mod guide;
mod sample_ids;
mod views;

pub use agent::AgentTraffic;
pub use api_client::ApiClient;
pub use browsing::BrowserTraffic;
pub use client_link::send_selection;
pub use guide::Guide;
pub use sample_ids::SampleIds;
pub use views::ViewEventTraffic;
