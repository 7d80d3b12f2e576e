//! The rules of this crate, as properties and examples.
#![allow(clippy::unwrap_used)]

mod catalogue;
mod histories;
mod invariants;
mod links;
mod operations;
mod values;
