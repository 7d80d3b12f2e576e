//! Selections, their shares and their snapshots.

mod edit;
mod row;
mod share;
mod store;

pub(crate) use row::read as read_selection;
pub(crate) use share::{LINK_CODE_INDEX, link_code};
