//! The advisory locks. A transaction keeps one until it ends.

use kernel::Fault;

use crate::connection::Connection;

/// A lock's key is a hash of its name. Two releases must agree on it, so a name never changes.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Lock {
    /// Instances that start together migrate one after another.
    Schema,
    Relay,
    /// One repair, rebuild or adjustment runs at a time.
    Recount,
    /// For writing a page of pending corrections.
    Corrections,
    /// A batch that stores personal data shares it. An erasure takes it alone, to wait for those batches.
    Erasure,
    /// The consumer's batches share it, because each adds views, or locks the few rows that it changes. Every other
    /// writer of figures takes it alone, and so sees every batch that has read the ledger before a change.
    Popularity,
    Ranking,
    /// Imports take turns, so that the later one has the later time.
    Hierarchy,
    #[strum(serialize = "dev-stats audit")]
    DevStatsAudit,
}

impl Lock {
    /// An SQL expression.
    pub(crate) fn key(self) -> String {
        format!("hashtextextended('pin-engagement {}', 0)", <&str>::from(self))
    }

    /// The statement that waits for the lock.
    pub(crate) fn exclusive(self) -> String {
        format!("SELECT pg_advisory_xact_lock({});", self.key())
    }

    pub(crate) fn shared(self) -> String {
        format!("SELECT pg_advisory_xact_lock_shared({});", self.key())
    }

    /// It is a plain query. A prepared statement would keep its snapshot until the next statement, and an index
    /// build would wait for that.
    pub(crate) async fn try_take(self, transaction: &Connection) -> Result<bool, Fault> {
        let sql = format!("SELECT WHERE pg_try_advisory_xact_lock({})", self.key());
        let messages = transaction.run(transaction.client().simple_query(&sql)).await?;
        Ok(messages.iter().any(|message| matches!(message, tokio_postgres::SimpleQueryMessage::Row(_))))
    }
}
