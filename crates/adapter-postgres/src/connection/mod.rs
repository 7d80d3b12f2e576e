//! How the adapter reaches PostgreSQL: finding the primary, sharing the pool, and running statements.

mod address;
mod borrowed;
mod budget;
mod connector;
pub(crate) mod errors;
mod parameters;
mod release;
mod tls;

pub use self::address::{BadUrl, ConnectionConfig};
pub(crate) use self::borrowed::{Connection, Durability, LIFT_TIMEOUT, Parameters};
pub(crate) use self::budget::{Budget, Workload};
pub use self::budget::{TooFewConnections, Usage};
pub(crate) use self::connector::{ConnectError, Connector};

/// For a transaction whose statements look up a few keys. Without it, the planner may choose to scan a table that is
/// still small and keep that plan, or scan a large one in the hope of reaching a `LIMIT` early.
pub(crate) const USE_INDEXES: &str = "SET LOCAL enable_seqscan = off;";
/// For a page that follows the order of an index. Without it, the planner sorts all rows when it expects only a few.
pub(crate) const WALK_INDEXES: &str =
    "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off;";
