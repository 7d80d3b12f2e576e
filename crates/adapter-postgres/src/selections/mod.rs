//! Selections, their shares and their snapshots.

mod edit;
mod restore;
mod row;
mod share;
mod store;

pub(crate) use restore::{delete_again, replace_code_again, withdraw_link_again};
pub(crate) use row::read as read_selection;
