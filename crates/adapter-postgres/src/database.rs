use deadpool_postgres::{Manager, Pool};

use crate::Address;

/// A pool of connections. It connects on first use, and again after any outage.
#[derive(Clone)]
pub struct Database {
    pub(crate) address: std::sync::Arc<Address>,
    pub(crate) pool: Pool,
}

impl Database {
    pub fn new(address: Address, connections: usize) -> Self {
        let manager = Manager::new(address.config.clone(), address.tls.clone());
        let pool = Pool::builder(manager).max_size(connections).build();
        Self { address: address.into(), pool: pool.expect("only a pool with timeouts can fail to build") }
    }
}
