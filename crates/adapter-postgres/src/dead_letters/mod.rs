//! Dead letters: recording them inside a consumer's transaction, and looking after them later.

mod record;
mod store;

pub(crate) use record::record;
