//! Voiding views, amending them, importing opening totals, and undoing any of these.
//!
//! Each command first stages what it is about. Then all of them take the same steps, in [`decide`]: store the
//! decision, recount the objects that it touches, and commit it together with their corrections.

mod amend;
mod decide;
mod import_totals;
mod void;

pub use decide::{Adjuster, AdjustmentError, AdjustmentReport};
pub use void::{ViewerSearch, ViewersOnTopic, Void};
