//! The business use cases. Each one calls a domain and its ports in the right order. This crate is
//! internal to the binary.

pub mod catalogue;
pub mod consumers;
pub mod decisions;
pub mod dev_stats;
pub mod erased;
pub mod feeds;
pub mod files;
pub mod installation;
pub mod leads;
pub mod links;
pub mod personal_data;
pub mod popularity;
pub mod recount;
pub mod roles;
pub mod selections;
pub mod settings;
pub mod status;
pub mod tracking;
pub mod views;
