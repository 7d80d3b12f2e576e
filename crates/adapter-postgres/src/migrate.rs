//! The embedded, forward-only migrations.

use std::error::Error;

use async_trait::async_trait;
use kernel::Fault;
use messaging::health::Probe;
use refinery::{AsyncMigrate, Migration};
use refinery_core::traits::r#async::{AsyncQuery, AsyncTransaction};
use time::OffsetDateTime;

use crate::Database;
use crate::connection::{Connection, Workload};
use crate::errors::{READ_ONLY, SERVICE, is_transient};
use crate::locks::Lock;

refinery::embed_migrations!("../../migrations");

const CHECK: &str = "
    SELECT count(*) AS applied, current_setting('transaction_read_only')::bool AS is_read_only
    FROM engagement.schema_history";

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

/// Makes refinery work inside our one transaction. Its own driver would begin several, and behind a pooler
/// no lock lasts from one transaction to the next.
struct MigrationTransaction(Connection);

impl AsyncTransaction for MigrationTransaction {
    type Error = Fault;

    async fn execute<'a, T: Iterator<Item = &'a str> + Send + 'a>(
        &'a mut self,
        scripts: T,
    ) -> Result<usize, Fault> {
        let mut count = 0;
        for script in scripts {
            self.0.script(script).await?;
            count += 1;
        }
        Ok(count)
    }
}

impl AsyncQuery<Vec<Migration>> for MigrationTransaction {
    async fn query<'a>(&'a mut self, sql: &'a str) -> Result<Vec<Migration>, Fault> {
        // This statement has no name, so it also works if the operator forgot to tell us about a pooler.
        let rows = self.0.run(self.0.client().query_typed(sql, &[])).await?;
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
        // Refinery takes no lock of its own.
        let connection = self.transaction_with(Workload::Maintenance, &Lock::Migrate.exclusive()).await?;
        connection
            .script("SET LOCAL client_min_messages = warning; CREATE SCHEMA IF NOT EXISTS engagement")
            .await?;
        let mut transaction = MigrationTransaction(connection);
        // In a rolling upgrade, the schema may be newer than this binary.
        let mut runner = migrations::runner().set_abort_missing(false).set_grouped(true);
        runner.set_migration_table_name("engagement.schema_history");
        let report = runner.run_async(&mut transaction).await?;
        transaction.0.commit().await?;
        Ok(report.applied_migrations().len())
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

    /// A command calls this before it writes. It could otherwise undo what a newer release has stored, such as an
    /// adjustment of a kind that it does not know.
    pub async fn require_same_schema(&self) -> Result<(), Fault> {
        let applied = self.count_applied_migrations().await?;
        if applied > count_own_migrations() {
            let advice = "nothing was changed; run this command with the newer binary";
            return Err(Fault::failed(SERVICE, "the schema is newer than this binary", advice));
        }
        require_own_migrations(applied)
    }

    pub(crate) async fn has_newer_schema(&self) -> Result<bool, Fault> {
        Ok(self.count_applied_migrations().await? > count_own_migrations())
    }

    async fn count_applied_migrations(&self) -> Result<i64, Fault> {
        Ok(self.reader(Workload::Step).await?.one(CHECK, &[]).await?.get("applied"))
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
