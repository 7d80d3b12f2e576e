//! The HTTP API, the admin endpoints and the outbound HTTP clients. This crate is internal to the binary.

mod admin;
mod api;
mod auth;
mod body_limit;
mod clients;
mod cors;
mod middleware;
mod problem;
mod route_errors;
mod routes;
mod server;
mod static_files;
mod wire;

pub use admin::admin;
pub use api::{Api, openapi_json};
pub use auth::{
    AddressRange, ClaimName, ClaimSettings, JwtSecret, PERMISSIONS, RateLimiter, TokenVerifier,
    TrustedProxies,
};
pub use clients::{ClientCredentials, FavoritesClient, FavoritesLogin, KeySet, OAuthClient};
pub use cors::Origin;
pub use poem::http::HeaderName;
pub use reqwest::Url;
pub use server::Listener;
