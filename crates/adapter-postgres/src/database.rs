use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use deadpool::managed::Pool;
use messaging::topics::TopicPrefix;
use tokio::sync::Notify;
use tokio_postgres::types::Type;

use crate::connection::{Budget, ConnectionConfig, Connector, TooFewConnections, Usage};
use crate::tracking::GroupCommit;

pub struct PoolSettings {
    /// It must be at least 2.
    pub connections: usize,
    /// Whether a pooler may give each transaction another server connection.
    pub has_transaction_pooler: bool,
    pub usage: Usage,
}

type TypesBySql = HashMap<String, Arc<[Type]>>;

/// A pool of connections. It connects on first use, and reconnects after an outage.
#[derive(Clone)]
pub struct Database {
    pub(crate) pool: Pool<Connector>,
    pub(crate) budget: Arc<Budget>,
    has_transaction_pooler: bool,
    pub(crate) usage: Usage,
    parameter_types: Arc<Mutex<TypesBySql>>,
    /// It is put before the topic of each outbox row.
    prefix: TopicPrefix,
    /// Wakes the relay of this process after an append to the outbox. We do not use PostgreSQL's `NOTIFY`,
    /// because it would force all writers to commit one at a time.
    pub(crate) appended: Arc<Notify>,
    pub(crate) tracking_calls: Arc<GroupCommit>,
}

impl Database {
    pub fn new(
        address: ConnectionConfig,
        settings: PoolSettings,
        prefix: TopicPrefix,
    ) -> Result<Self, TooFewConnections> {
        let PoolSettings { connections, has_transaction_pooler, usage } = settings;
        let connector = Connector::new(address, has_transaction_pooler, usage);
        Ok(Self {
            pool: new_pool(connector, connections),
            budget: Budget::new(connections, usage)?.into(),
            has_transaction_pooler,
            usage,
            parameter_types: Arc::default(),
            prefix,
            appended: Arc::default(),
            tracking_calls: Arc::default(),
        })
    }

    /// For a transaction that lasts so long that it must not take a connection from the others.
    pub(crate) fn with_own_pool(&self) -> Self {
        let connector =
            Connector::new(self.pool.manager().address.clone(), self.has_transaction_pooler, self.usage);
        Self { pool: new_pool(connector, 1), ..self.clone() }
    }

    pub fn prefix(&self) -> &TopicPrefix {
        &self.prefix
    }

    pub fn is_behind_transaction_pooler(&self) -> bool {
        self.has_transaction_pooler
    }

    pub(crate) fn close_idle_connections(&self) {
        self.pool.retain(|_, _| false);
    }

    pub(crate) fn parameter_types(&self) -> MutexGuard<'_, TypesBySql> {
        self.parameter_types.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn new_pool(connector: Connector, connections: usize) -> Pool<Connector> {
    Pool::builder(connector)
        .max_size(connections)
        .build()
        .expect("only a pool with timeouts can fail to build")
}
