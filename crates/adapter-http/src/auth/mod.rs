//! Who is calling, and what they may do.

mod gate;
mod limiter;
pub(crate) mod rules;
mod token;

pub(crate) use gate::{Auth, Gate};
pub use limiter::RateLimit;
pub use rules::PERMISSIONS;
pub use token::{Audience, Secret, Verifier};
