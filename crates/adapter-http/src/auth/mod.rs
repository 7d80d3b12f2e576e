//! Who is calling, and what they may do.

mod anonymous;
mod gate;
mod limiter;
pub(crate) mod rules;
mod token;

pub use anonymous::Anonymous;
pub(crate) use gate::{Auth, Gate};
pub use limiter::RateLimit;
pub use rules::PERMISSIONS;
pub use token::{Audience, Secret, Verifier};
