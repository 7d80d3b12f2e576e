//! Authentication and authorization: who is calling, and what they may do.

mod claims;
mod crawlers;
mod extractor;
mod proxies;
mod rate_limit;
pub(crate) mod rules;
mod secret;
mod token_cache;
mod token_kind;
mod verifier;
mod visitor;

pub use claims::{ClaimName, ClaimSettings};
pub(crate) use extractor::{Auth, AuthContext};
pub use proxies::{AddressRange, TrustedProxies};
pub use rate_limit::RateLimiter;
pub use rules::PERMISSIONS;
pub use secret::JwtSecret;
pub use verifier::TokenVerifier;
pub(crate) use visitor::{LinkVisitor, NewVisitor, Visitor};
