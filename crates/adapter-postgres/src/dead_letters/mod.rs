//! Dead letters. A consumer records them inside its transaction, and an operator retries or discards
//! them later.

mod record;
mod store;

pub(crate) use record::record;
pub(crate) use store::{DELETE_COPIES, page_with_records};
