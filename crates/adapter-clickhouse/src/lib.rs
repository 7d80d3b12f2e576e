//! The facts of dev-stats in ClickHouse, over HTTP. All use of the crate `clickhouse` is here.

mod connection;
mod erasure;
mod funnel;
mod limits;
mod pages;
mod rows;
mod schema;
mod settings;
mod store;

pub use connection::{ClickHouse, QueryLimits};
pub use schema::schema_sql;
