//! Voids, amendments and opening totals.

mod adjusted_view;
mod log;
mod session;

pub(crate) use adjusted_view::{read_adjusted_view, select_adjusted_views};
