//! The demo's made-up traffic, and what it prints. Internal to the binary.

mod cast;
mod guide;
mod views;

pub use cast::Cast;
pub use guide::guide;
pub use views::EndedViews;
