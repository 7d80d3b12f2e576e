//! Who is calling, and what they may do.

mod gate;
pub(crate) mod rules;
mod token;

pub(crate) use gate::{Auth, Gate};
pub use rules::PERMISSIONS;
pub use token::{Audience, Secret, Verifier};
