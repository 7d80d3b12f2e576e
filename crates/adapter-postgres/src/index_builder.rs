//! The indexes that were added to tables which already had writers.
//!
//! A migration cannot build them without blocking those writers, because `CREATE INDEX CONCURRENTLY` does
//! not run in a transaction. It also waits for every older transaction, so under the migration lock it would
//! deadlock with an instance that waits for that lock. The service works without these indexes, only slower.

use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;
use messaging::worker::{Next, Worker};

use crate::Database;
use crate::connection::Workload;
use crate::feeds::{LEAD_VISITS_INDEX, SENDINGS_INDEX};
use crate::index::Index;
use crate::locks::Lock;
use crate::outbox::QUEUE_INDEX;
use crate::personal_data::PERSON_INDEXES;
use crate::popularity::{OPEN_VIEWS_INDEX, VIEWER_DAYS_INDEX};
use crate::selections::LINK_CODE_INDEX;
use crate::tracking::{ANONYMOUS_VIEWS_INDEX, LATEST_VIEW_INDEX, OPEN_SESSIONS_INDEX, USER_VIEWS_INDEX};

const INDEXES: &[Index] = &[
    QUEUE_INDEX,
    OPEN_VIEWS_INDEX,
    OPEN_SESSIONS_INDEX,
    VIEWER_DAYS_INDEX,
    LINK_CODE_INDEX,
    LATEST_VIEW_INDEX,
    USER_VIEWS_INDEX,
    ANONYMOUS_VIEWS_INDEX,
    SENDINGS_INDEX,
    LEAD_VISITS_INDEX,
];

const HOLD_LOCK: &str = "SET LOCAL idle_in_transaction_session_timeout = 0";
const BUILD_SETTINGS: &str =
    "SET statement_timeout = 0; SET lock_timeout = 0; SET client_min_messages = warning";
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// Builds the indexes that are missing. It needs two connections, and is finished when all indexes are valid.
pub struct IndexBuilder(pub Database);

#[async_trait]
impl Worker for IndexBuilder {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let Self(database) = self;
        // The lock has a connection of its own, because behind a pooler only a transaction can hold it.
        let lock = database.transaction(Workload::Maintenance).await?;
        // We do not wait for it, because a waiting statement is a transaction that the build would wait for.
        if !Lock::Indexes.try_take(&lock).await? {
            return Ok(Next::After(LOCK_RETRY_INTERVAL));
        }
        lock.script(HOLD_LOCK).await?;
        let missing = missing_indexes(database).await?;
        // A newer release may have replaced one of our indexes.
        if missing.is_empty() || database.has_newer_schema().await? {
            return Ok(Next::Never);
        }
        tracing::info!(count = missing.len(), "building indexes, which waits for older transactions");
        for index in missing {
            let full_name = index.full_name();
            let connection = database.connection(Workload::Maintenance).await?;
            if !database.is_behind_transaction_pooler() {
                connection.script(BUILD_SETTINGS).await?;
            }
            // A build that was interrupted leaves an invalid index behind.
            connection.script(&format!("DROP INDEX CONCURRENTLY IF EXISTS {full_name}")).await?;
            let Index { schema, name, definition, replaces } = index;
            connection.script(&format!("CREATE INDEX CONCURRENTLY {name} ON {schema}.{definition}")).await?;
            if let Some(old_name) = replaces {
                connection.script(&format!("DROP INDEX CONCURRENTLY IF EXISTS {schema}.{old_name}")).await?;
            }
        }
        tracing::info!("built the indexes");
        Ok(Next::Never)
    }
}

async fn missing_indexes(database: &Database) -> Result<Vec<&'static Index>, Fault> {
    let mut missing = Vec::new();
    for index in INDEXES.iter().chain(PERSON_INDEXES) {
        if !index.is_valid(database).await? {
            missing.push(index);
        }
    }
    Ok(missing)
}

impl IndexBuilder {
    /// Works until the indexes are built, and gives up at the first error.
    pub async fn build_all(mut self) -> Result<(), Fault> {
        while let Next::After(pause) = self.run_once().await? {
            self.wait(pause).await;
        }
        Ok(())
    }
}
