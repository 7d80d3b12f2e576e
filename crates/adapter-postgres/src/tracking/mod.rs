//! Raw views.

mod by_user;
mod store;
