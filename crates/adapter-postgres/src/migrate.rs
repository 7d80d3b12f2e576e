//! The embedded, forward-only migrations.
//!
//! The missing ones share a transaction, except for one that builds or drops an `INDEX CONCURRENTLY`. That one must be
//! safe to repeat, and may have a semicolon only at the end of a statement.

use std::error::Error;
use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;
use messaging::health::Probe;
use refinery::{AsyncMigrate, Migration};
use refinery_core::traits::r#async::{AsyncQuery, AsyncTransaction};
use time::OffsetDateTime;
use tokio_postgres::types::Type;
use usecases::installation::Store;

use crate::Database;
use crate::connection::errors::{READ_ONLY, SERVICE, is_transient};
use crate::connection::{Connection, Workload};
use crate::locks::Lock;

refinery::embed_migrations!("../../migrations");

const CHECK: &str = "
    SELECT count(*) AS applied, current_setting('transaction_read_only')::bool AS is_read_only
    FROM engagement.schema_history";
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(200);
const HOLD_LOCK: &str = "SET LOCAL idle_in_transaction_session_timeout = 0";
const NO_TIMEOUTS: &str =
    "SET statement_timeout = 0; SET lock_timeout = 0; SET client_min_messages = warning";
/// A build that was interrupted leaves an invalid index behind. This finds those that the script in `$1` names.
const INVALID_INDEXES: &str = r"
    SELECT indexrelid::regclass::text AS name FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
    WHERE NOT indisvalid AND relname = ANY (regexp_split_to_array($1, '\W+'))";

#[derive(Debug, thiserror::Error)]
#[error("could not migrate the database")]
pub struct MigrationError(#[source] Box<dyn Error + Send + Sync>);

impl MigrationError {
    /// Whether a retry may succeed. It will not if a password, a certificate or a privilege is wrong.
    pub fn is_transient(&self) -> bool {
        let mut causes = std::iter::successors(self.source(), |&cause| cause.source());
        causes.any(is_transient)
    }
}

/// Makes refinery work on our connection, which is inside a transaction between two scripts.
struct MigrationTransaction {
    connection: Connection,
    /// A setting would stay behind in the pooler.
    is_behind_transaction_pooler: bool,
}

impl MigrationTransaction {
    async fn run_concurrently(&mut self, script: &str) -> Result<(), Fault> {
        let connection = &mut self.connection;
        let invalid = connection
            .run(connection.client().query_typed(INVALID_INDEXES, &[(&script, Type::TEXT)]))
            .await?;
        connection.commit().await?;
        if !self.is_behind_transaction_pooler {
            connection.script(NO_TIMEOUTS).await?;
        }
        tracing::info!("building indexes, which waits for older transactions");
        for index in invalid {
            connection
                .script(&format!("DROP INDEX CONCURRENTLY IF EXISTS {}", index.get::<_, &str>("name")))
                .await?;
        }
        for statement in script.split(';') {
            connection.script(statement).await?;
        }
        connection.begin("").await
    }
}

impl AsyncTransaction for MigrationTransaction {
    type Error = Fault;

    async fn execute<'a, T: Iterator<Item = &'a str> + Send + 'a>(
        &'a mut self,
        scripts: T,
    ) -> Result<usize, Fault> {
        let mut count = 0;
        for script in scripts {
            if script.contains("INDEX CONCURRENTLY") {
                self.run_concurrently(script).await?;
            } else {
                self.connection.script(script).await?;
            }
            count += 1;
        }
        Ok(count)
    }
}

impl AsyncQuery<Vec<Migration>> for MigrationTransaction {
    async fn query<'a>(&'a mut self, sql: &'a str) -> Result<Vec<Migration>, Fault> {
        // This statement has no name, so it also works if the operator forgot to tell us about a pooler.
        let rows = self.connection.run(self.connection.client().query_typed(sql, &[])).await?;
        let read_migration = |row: &tokio_postgres::Row| {
            let checksum = row.get::<_, &str>("checksum").parse().unwrap_or_default();
            // Refinery compares only the version, the name and the checksum.
            Migration::applied(row.get("version"), row.get("name"), OffsetDateTime::UNIX_EPOCH, checksum)
        };
        Ok(rows.iter().map(read_migration).collect())
    }
}

impl AsyncMigrate for MigrationTransaction {}

impl Database {
    /// Applies the migrations that are missing, and returns their number.
    pub async fn migrate(&self) -> Result<usize, MigrationError> {
        self.apply_migrations().await.map_err(MigrationError)
    }

    async fn apply_migrations(&self) -> Result<usize, Box<dyn Error + Send + Sync>> {
        let is_up_to_date = self.check().await.is_ok();
        let _lock = if is_up_to_date { None } else { Some(self.lock_schema().await?) };
        let connection = self.transaction(Workload::Maintenance).await?;
        connection
            .script("SET LOCAL client_min_messages = warning; CREATE SCHEMA IF NOT EXISTS engagement")
            .await?;
        let mut transaction = MigrationTransaction {
            connection,
            is_behind_transaction_pooler: self.is_behind_transaction_pooler(),
        };
        // In a rolling upgrade, the schema may be newer than this binary.
        let mut runner = migrations::runner().set_abort_missing(false).set_grouped(true);
        runner.set_migration_table_name("engagement.schema_history");
        let report = runner.run_async(&mut transaction).await?;
        transaction.connection.commit().await?;
        Ok(report.applied_migrations().len())
    }

    /// Refinery takes no lock of its own. Ours has a second connection, because behind a pooler only a transaction can
    /// hold it. No transaction waits for it, because an index build would wait for that transaction in turn.
    async fn lock_schema(&self) -> Result<Connection, Fault> {
        let mut has_waited = false;
        loop {
            let mut transaction = self.transaction_with(Workload::Maintenance, HOLD_LOCK).await?;
            if Lock::Schema.try_take(&transaction).await? {
                return Ok(transaction);
            }
            transaction.commit().await?;
            if !has_waited {
                tracing::info!("waiting for another process, which migrates the database");
                has_waited = true;
            }
            tokio::time::sleep(LOCK_RETRY_INTERVAL).await;
        }
    }

    /// Retries while the error is transient, as when PostgreSQL is unreachable. It gives up at any other error, such as
    /// a wrong password.
    pub async fn migrate_when_reachable(&self) -> Result<(), MigrationError> {
        for pause in messaging::worker::backoff() {
            match self.migrate().await {
                Err(error) if error.is_transient() => {
                    tracing::warn!(error = kernel::explain(&error), "could not migrate, will retry")
                }
                outcome => return outcome.map(|applied| tracing::info!(applied, "the schema is up to date")),
            }
            tokio::time::sleep(pause).await;
        }
        unreachable!("the pauses never end")
    }
}

#[async_trait]
impl Store for Database {
    async fn require_same_schema(&self) -> Result<(), Fault> {
        let applied: i64 = self.reader(Workload::Step).await?.one(CHECK, &[]).await?.get("applied");
        if applied > count_own_migrations() {
            let advice = "nothing was changed; run this command with the newer binary";
            return Err(Fault::failed(SERVICE, "the schema is newer than this binary", advice));
        }
        require_own_migrations(applied)
    }
}

fn count_own_migrations() -> i64 {
    migrations::runner().get_migrations().len() as i64
}

fn require_own_migrations(applied: i64) -> Result<(), Fault> {
    if applied < count_own_migrations() {
        return Err(Fault::failed(SERVICE, "the schema is out of date", "run `pin-engagement migrate`"));
    }
    Ok(())
}

/// Checks that the database answers, that it accepts writes, and that it has every migration that this binary needs.
#[async_trait]
impl Probe for Database {
    async fn check(&self) -> Result<(), Fault> {
        let connection = self.reader(Workload::ReadRequest).await?;
        let row = connection.one(CHECK, &[]).await?;
        if row.get("is_read_only") {
            connection.report_read_only();
            return Err(Fault::failed(SERVICE, READ_ONLY, "transaction_read_only is on"));
        }
        require_own_migrations(row.get("applied"))
    }
}
