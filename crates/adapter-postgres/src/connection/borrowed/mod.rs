//! A connection that is borrowed from the pool.
//!
//! Every statement runs through a [`Connection`]. So each statement has a deadline, errors are classified
//! in one place, and a connection never returns to the pool in the middle of a statement or transaction.
//!
//! Every write must be in a transaction, so that a connection that is dropped leaves nothing half done.

mod open;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use deadpool_postgres::ClientWrapper;
use kernel::Fault;
use messaging::topics::TopicPrefix;
use tokio::runtime::Handle;
use tokio::time::{Instant, timeout_at};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Error, Row};

pub(crate) use self::open::Durability;
use super::Workload;
use super::connector::PooledClient;
use super::release::Borrowed;
use crate::Database;
use crate::connection::errors::{classify, is_unique_violation, timed_out};

/// With this timeout, the server ends the transaction of a frozen or unreachable client and frees its locks.
const BEGIN: &str =
    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '20s';";
pub(crate) const LIFT_TIMEOUT: &str = "SET LOCAL statement_timeout = 0;";

pub(crate) type Parameters<'a> = &'a [&'a (dyn ToSql + Sync)];

pub(crate) struct Connection {
    database: Database,
    /// It is `Some` until the connection is dropped.
    borrowed: Option<Borrowed>,
    workload: Workload,
    deadline: Option<Instant>,
    phase: Phase,
    /// Whether the transaction has written to the outbox.
    pub(crate) appended: AtomicBool,
    /// The number of statements that were sent and have not been answered yet.
    in_flight: AtomicUsize,
    /// Whether any statement has returned an error.
    failed: AtomicBool,
    found_read_only: AtomicBool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    OutsideTransaction,
    InTransaction,
    Committing,
}

impl Connection {
    pub(crate) async fn query(&self, sql: &str, parameters: Parameters<'_>) -> Result<Vec<Row>, Fault> {
        let call = async {
            if self.database.is_behind_transaction_pooler() {
                return self.client().query_typed(sql, &self.with_types(sql, parameters).await?).await;
            }
            let statement = self.client().prepare_cached(sql).await?;
            self.client().query(&statement, parameters).await
        };
        self.run(call).await
    }

    /// Runs a query that returns exactly one row.
    pub(crate) async fn one(&self, sql: &str, parameters: Parameters<'_>) -> Result<Row, Fault> {
        let row = self.query(sql, parameters).await?.pop();
        row.ok_or_else(|| {
            Fault::failed(crate::connection::errors::SERVICE, "a row has disappeared", "the query found none")
        })
    }

    /// Returns the number of rows that the statement changed.
    pub(crate) async fn execute(&self, sql: &str, parameters: Parameters<'_>) -> Result<u64, Fault> {
        debug_assert!(self.phase == Phase::InTransaction || self.workload == Workload::Maintenance);
        let call = async {
            if self.database.is_behind_transaction_pooler() {
                return self.client().execute_typed(sql, &self.with_types(sql, parameters).await?).await;
            }
            let statement = self.client().prepare_cached(sql).await?;
            self.client().execute(&statement, parameters).await
        };
        self.run(call).await
    }

    /// PgBouncer 1.21.0 and 1.22.0 lose track of a connection's requests after the driver's `COPY`.
    pub(crate) fn can_copy(&self) -> bool {
        !self.database.is_behind_transaction_pooler()
    }

    /// Runs an insert inside the transaction. If it violates a unique key, it is undone and the result is `false`.
    pub(crate) async fn insert_unless_duplicate(
        &self,
        insert: impl Future<Output = Result<u64, Fault>>,
    ) -> Result<bool, Fault> {
        self.script("SAVEPOINT before_insert").await?;
        match insert.await {
            Err(fault) if is_unique_violation(&fault) => {
                self.script("ROLLBACK TO before_insert").await?;
                self.failed.store(false, Relaxed);
                Ok(false)
            }
            result => result.map(|_| true),
        }
    }

    /// A pooler may give each transaction another server connection, where our prepared statements do not exist.
    /// So each statement is sent with its text and the types of its parameters. We ask the server for those
    /// types once.
    async fn with_types<'a>(
        &self,
        sql: &str,
        parameters: Parameters<'a>,
    ) -> Result<Vec<(&'a (dyn ToSql + Sync), Type)>, Error> {
        let known = self.database.parameter_types().get(sql).cloned();
        let types = match known {
            Some(types) => types,
            None => {
                let types: Arc<[Type]> = self.client().prepare(sql).await?.params().into();
                self.database.parameter_types().insert(sql.into(), types.clone());
                types
            }
        };
        Ok(parameters.iter().copied().zip(types.iter().cloned()).collect())
    }

    /// Runs several statements without parameters.
    pub(crate) async fn script(&self, sql: &str) -> Result<(), Fault> {
        self.run(self.client().batch_execute(sql)).await
    }

    /// `settings` are statements such as `SET LOCAL`.
    pub(crate) async fn begin(&mut self, settings: &str) -> Result<(), Fault> {
        self.phase = Phase::InTransaction;
        self.send_begin(settings).await
    }

    /// Sends the query without waiting for the answer to `BEGIN`. It must change nothing, because that may fail.
    pub(crate) async fn begin_with_query(
        &mut self,
        settings: &str,
        sql: &str,
        parameters: Parameters<'_>,
    ) -> Result<Vec<Row>, Fault> {
        self.phase = Phase::InTransaction;
        if self.database.is_behind_transaction_pooler() {
            self.send_begin(settings).await?;
            return self.query(sql, parameters).await;
        }
        let (began, rows) = tokio::join!(biased; self.send_begin(settings), self.query(sql, parameters));
        began.and(rows)
    }

    async fn send_begin(&self, settings: &str) -> Result<(), Fault> {
        let is_unlimited = self.database.is_command() || self.workload == Workload::Maintenance;
        let timeout = if is_unlimited { LIFT_TIMEOUT } else { "" };
        self.script(&format!("{BEGIN} {timeout} {} {settings}", self.pooled().transaction_settings)).await
    }

    pub(crate) async fn commit(&mut self) -> Result<(), Fault> {
        // If a statement has failed, the server reports success for COMMIT but rolls the transaction back.
        assert!(!self.failed.load(Relaxed), "an error inside the transaction was ignored");
        self.phase = Phase::Committing;
        self.script("COMMIT").await?;
        self.phase = Phase::OutsideTransaction;
        if self.appended.load(Relaxed) {
            self.database.appended.notify_one();
        }
        Ok(())
    }

    /// Gives the connection the whole time of its workload again.
    pub(crate) fn restart_deadline(&mut self) {
        self.deadline = self.workload.time_limit().map(|limit| Instant::now() + limit);
    }

    /// Makes sure that neither this connection nor an idle one is used again.
    pub(crate) fn report_read_only(&self) {
        self.found_read_only.store(true, Relaxed);
        self.database.close_idle_connections();
    }

    pub(crate) fn prefix(&self) -> &TopicPrefix {
        self.database.prefix()
    }

    pub(crate) fn client(&self) -> &ClientWrapper {
        &self.pooled().client
    }

    fn pooled(&self) -> &PooledClient {
        &self.borrowed.as_ref().expect("it stays until the drop").connection
    }

    /// Awaits a call to the driver until the connection's deadline, and classifies its error.
    pub(crate) async fn run<T>(&self, call: impl Future<Output = Result<T, Error>>) -> Result<T, Fault> {
        self.in_flight.fetch_add(1, Relaxed);
        let result = match self.deadline {
            // After a timeout the statement still counts as in flight, and `drop` deals with it.
            Some(deadline) => timeout_at(deadline, call).await.map_err(|_| self.timeout_fault())?,
            None => call.await,
        };
        self.in_flight.fetch_sub(1, Relaxed);
        if let Err(error) = &result {
            self.failed.store(true, Relaxed);
            if error.code() == Some(&SqlState::READ_ONLY_SQL_TRANSACTION) {
                self.report_read_only();
            }
        }
        result.map_err(classify)
    }

    fn timeout_fault(&self) -> Fault {
        // The network may be dropping packets. Then every idle connection would cost its next user a full
        // timeout too.
        self.database.close_idle_connections();
        match self.phase {
            Phase::Committing => timed_out("a commit is still waiting, perhaps for a synchronous standby"),
            _ => timed_out("timed out while waiting for an answer"),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let Some(borrowed) = self.borrowed.take() else { return };
        let Ok(runtime) = Handle::try_current() else { return };
        let is_waiting = self.in_flight.load(Relaxed) > 0;
        if is_waiting && self.phase == Phase::Committing {
            runtime.spawn(borrowed.wait_for_commit(self.database.clone()));
        } else if is_waiting || self.workload == Workload::Maintenance || self.found_read_only.load(Relaxed) {
            borrowed.close();
        } else if self.phase == Phase::InTransaction {
            runtime.spawn(borrowed.roll_back());
        }
    }
}
