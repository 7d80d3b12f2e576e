//! The ways to get a connection from the pool, or to run one statement in a connection of its own.

use std::sync::atomic::{AtomicBool, AtomicUsize};

use kernel::Fault;
use tokio::time::{Instant, timeout_at};
use tokio_postgres::Row;

use super::{BEGIN, Connection, Parameters, Phase};
use crate::Database;
use crate::connection::errors::{classify_connect, timed_out};
use crate::connection::release::Borrowed;
use crate::connection::{Usage, WALK_INDEXES, Workload};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Durability {
    Durable,
    /// The commit waits neither for the disk nor for a standby, so a crash can undo it.
    MayBeUndone,
}

impl Database {
    /// A connection outside a transaction. Behind a transaction pooler, its statements must keep no state.
    pub(crate) async fn connection(&self, workload: Workload) -> Result<Connection, Fault> {
        let now = Instant::now();
        let borrow = async {
            let permits = self.budget.acquire(workload).await;
            let connection = self.pool.get().await.map_err(classify_connect)?;
            Ok::<_, Fault>(Borrowed { connection, _permits: permits })
        };
        let borrowed = timeout_at(now + workload.connect_timeout(), borrow)
            .await
            .map_err(|_| timed_out("timed out while waiting for a connection"))??;
        Ok(Connection {
            database: self.clone(),
            borrowed: Some(borrowed),
            workload,
            deadline: workload.time_limit().map(|limit| now + limit),
            phase: Phase::OutsideTransaction,
            appended: AtomicBool::new(false),
            in_flight: AtomicUsize::new(0),
            failed: AtomicBool::new(false),
            found_read_only: AtomicBool::new(false),
        })
    }

    /// A connection for queries. It begins a transaction only if a transaction pooler or a setting requires one.
    pub(crate) async fn reader(&self, workload: Workload) -> Result<Connection, Fault> {
        let needs_transaction = self.is_behind_transaction_pooler() || self.is_command();
        if needs_transaction { self.transaction(workload).await } else { self.connection(workload).await }
    }

    /// Runs one query for an HTTP request.
    pub(crate) async fn read(&self, sql: &str, parameters: Parameters<'_>) -> Result<Vec<Row>, Fault> {
        self.reader(Workload::ReadRequest).await?.query(sql, parameters).await
    }

    /// Runs one query for an HTTP request, which must stop as soon as its page is full.
    pub(crate) async fn read_page(&self, sql: &str, parameters: Parameters<'_>) -> Result<Vec<Row>, Fault> {
        self.query_and_commit(Workload::ReadRequest, Durability::MayBeUndone, WALK_INDEXES, sql, parameters)
            .await
    }

    /// Runs one statement in a transaction, and returns the number of rows that it changed.
    pub(crate) async fn write(
        &self,
        workload: Workload,
        sql: &str,
        parameters: Parameters<'_>,
    ) -> Result<u64, Fault> {
        let mut transaction = self.transaction(workload).await?;
        let changed = transaction.execute(sql, parameters).await?;
        transaction.commit().await?;
        Ok(changed)
    }

    /// Opens a connection and begins a transaction, which is rolled back unless it is committed.
    pub(crate) async fn transaction(&self, workload: Workload) -> Result<Connection, Fault> {
        self.transaction_with(workload, "").await
    }

    /// `settings` are `SET LOCAL` statements.
    pub(crate) async fn transaction_with(
        &self,
        workload: Workload,
        settings: &str,
    ) -> Result<Connection, Fault> {
        let mut connection = self.connection(workload).await?;
        connection.begin(settings).await?;
        Ok(connection)
    }

    /// Runs a whole transaction with one query, in a single round trip if no transaction pooler is in between.
    ///
    /// A durable one cannot be stopped, because its commit is sent at once. So its `settings` must include
    /// a `lock_timeout`.
    pub(crate) async fn query_and_commit(
        &self,
        workload: Workload,
        durability: Durability,
        settings: &str,
        sql: &str,
        parameters: Parameters<'_>,
    ) -> Result<Vec<Row>, Fault> {
        let settings = match durability {
            Durability::Durable => settings.to_owned(),
            Durability::MayBeUndone => format!("SET LOCAL synchronous_commit = off; {settings}"),
        };
        let mut connection = self.connection(workload).await?;
        if self.is_behind_transaction_pooler() {
            connection.begin(&settings).await?;
            let rows = connection.query(sql, parameters).await?;
            connection.commit().await?;
            return Ok(rows);
        }
        let statement = connection.run(connection.client().prepare_cached(sql)).await?;
        if durability == Durability::Durable {
            connection.phase = Phase::Committing;
        }
        let client = connection.client();
        let begin = format!("{BEGIN} {settings}");
        // The driver sends each request when its future is first polled, and does not wait for the answer.
        let transaction = async {
            let (began, rows, committed) = tokio::join!(
                biased;
                client.batch_execute(&begin),
                client.query(&statement, parameters),
                client.batch_execute("COMMIT"),
            );
            began?;
            let rows = rows?;
            committed.map(|()| rows)
        };
        connection.run(transaction).await
    }

    pub(crate) fn serves_api(&self) -> bool {
        matches!(self.usage, Usage::Service { serves_api: true, .. })
    }

    pub(crate) fn is_command(&self) -> bool {
        matches!(self.usage, Usage::Command | Usage::ReadingCommand)
    }
}
