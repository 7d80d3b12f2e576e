//! Voiding views, amending them, importing opening totals, and undoing any of these.
//!
//! All of them take the same steps, in [`decide`]: store the
//! decision, recount the objects that it touches, and commit it together with their corrections.

mod decide;
mod void;

pub use decide::{Adjuster, AdjustmentReport};
pub use void::{ViewerSearch, ViewersOnTopic, Void};
