//! Selections, their shares and their snapshots.

mod edit;
mod row;
mod store;
