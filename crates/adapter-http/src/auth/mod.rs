//! Authentication and authorization: who is calling, and what they may do.

mod anonymous;
mod claims;
mod crawlers;
mod extractor;
mod rate_limit;
pub(crate) mod rules;
mod secret;
mod token_cache;
mod token_kind;
mod verifier;

pub use anonymous::AnonymousAccess;
pub use claims::{ClaimName, ClaimSettings};
pub(crate) use extractor::{Auth, AuthContext};
pub use rate_limit::RateLimiter;
pub use rules::PERMISSIONS;
pub use secret::JwtSecret;
pub use verifier::TokenVerifier;
