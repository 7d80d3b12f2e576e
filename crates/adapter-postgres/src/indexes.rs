//! The indexes that were added to tables which already had writers.
//!
//! A migration cannot build them without blocking those writers, because `CREATE INDEX CONCURRENTLY` does
//! not run in a transaction. It also waits for every older transaction, so under the migration lock it would
//! deadlock with an instance that waits for that lock. The service works without these indexes, only slower.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use kernel::Fault;
use messaging::worker::{Next, Worker};

use crate::Database;
use crate::connection::Workload;
use crate::outbox::QUEUE_INDEX;
use crate::personal_data::PERSON_INDEXES;
use crate::popularity::{OPEN_VIEWS_INDEX, VIEWER_DAYS_INDEX};

const INDEXES: &[Index] = &[QUEUE_INDEX, OPEN_VIEWS_INDEX, VIEWER_DAYS_INDEX];

/// We do not wait for this lock, because a waiting statement is a transaction that the build would wait for.
const TRY_LOCK: &str =
    "SELECT pg_try_advisory_xact_lock(hashtextextended('pin-engagement indexes', 0)) AS is_locked";
/// This also ends the previous statement, whose snapshot the build would otherwise wait for.
const HOLD_LOCK: &str = "SET LOCAL idle_in_transaction_session_timeout = 0";
const BUILD_SETTINGS: &str =
    "SET statement_timeout = 0; SET lock_timeout = 0; SET client_min_messages = warning";
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(500);
const RECHECK_INTERVAL: Duration = Duration::from_secs(1);
const IS_VALID: &str =
    "SELECT EXISTS (SELECT FROM pg_index WHERE indexrelid = to_regclass($1) AND indisvalid) AS is_valid";

pub(crate) struct Index {
    pub(crate) schema: &'static str,
    /// If the definition changes, the name must change too.
    pub(crate) name: &'static str,
    /// The table without its schema, and the columns.
    pub(crate) definition: &'static str,
    /// An index from a migration that is dropped once this one is valid, so that writes cost no more.
    pub(crate) replaces: Option<&'static str>,
}

impl Index {
    pub(crate) const fn new(schema: &'static str, name: &'static str, definition: &'static str) -> Self {
        Self { schema, name, definition, replaces: None }
    }
    fn full_name(&self) -> String {
        format!("{}.{}", self.schema, self.name)
    }

    /// It uses a connection of its own. A long transaction that has read `pg_index` would block a `VACUUM FULL` of
    /// that table, and every new connection would wait behind the `VACUUM`.
    async fn is_valid(&self, database: &Database) -> Result<bool, Fault> {
        let row = database.reader(Workload::Step).await?.one(IS_VALID, &[&self.full_name()]).await?;
        Ok(row.get("is_valid"))
    }
}

/// Remembers for a moment whether an index can be used.
#[derive(Default)]
pub(crate) struct IndexCheck(Mutex<Option<(Instant, bool)>>);

impl IndexCheck {
    pub(crate) async fn is_valid(&self, index: &Index, database: &Database) -> Result<bool, Fault> {
        let latest = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((checked_at, is_valid)) = *latest()
            && checked_at.elapsed() < RECHECK_INTERVAL
        {
            return Ok(is_valid);
        }
        let is_valid = index.is_valid(database).await?;
        *latest() = Some((Instant::now(), is_valid));
        Ok(is_valid)
    }
}

/// Builds the indexes that are missing. It needs two connections, and is finished when all indexes are valid.
pub struct IndexBuilder(pub Database);

#[async_trait]
impl Worker for IndexBuilder {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let Self(database) = self;
        // The lock has a connection of its own, because behind a pooler only a transaction can hold it.
        let lock = database.transaction(Workload::Maintenance).await?;
        if !lock.one(TRY_LOCK, &[]).await?.get::<_, bool>("is_locked") {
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
            let session = database.session(Workload::Maintenance).await?;
            if !database.is_behind_transaction_pooler() {
                session.script(BUILD_SETTINGS).await?;
            }
            // A build that was interrupted leaves an invalid index behind.
            session.script(&format!("DROP INDEX CONCURRENTLY IF EXISTS {full_name}")).await?;
            let Index { schema, name, definition, replaces } = index;
            session.script(&format!("CREATE INDEX CONCURRENTLY {name} ON {schema}.{definition}")).await?;
            if let Some(old_name) = replaces {
                session.script(&format!("DROP INDEX CONCURRENTLY IF EXISTS {schema}.{old_name}")).await?;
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
