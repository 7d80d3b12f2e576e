//! What the status reads about the database as a whole.

use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;
use tokio_postgres::Row;
use usecases::status::{DatabaseState, Loss, StatusStore};

use crate::columns::column;
use crate::connection::Workload;
use crate::{Database, losses};

/// A user sees what its own connections are waiting for.
const STATE: &str = "
    SELECT current_setting('transaction_read_only')::bool AS is_read_only, count(*) AS waiting_commits,
        (SELECT count(*) FROM engagement.erasures
         WHERE begun_at < now() - interval '30s' OR (topic_ends IS NULL AND erased_at < now() - interval '30s')) AS stalled_erasures
    FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event = 'SyncRep' AND query_start < now() - interval '2s'";
const LAPSES: &str =
    "SELECT name, extract(epoch FROM now() - expires_at)::float8 AS seconds FROM engagement.leases";

/// These modes keep writers out.
const TABLE_LOCKS: &str = "
    SELECT DISTINCT format('%s.%s by process %s', nspname, relname, pid) AS lock, virtualtransaction
    FROM pg_locks JOIN pg_class ON pg_class.oid = relation JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND granted AND relkind = 'r'
      AND mode IN ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')
      AND nspname IN ('engagement', 'user_activity', 'selections', 'crm', 'popularity', 'dev_stats')
      AND has_table_privilege(relation, 'SELECT')
    ORDER BY lock";
/// Vacuum and some of our own steps lock a table for less than this.
const BRIEF_LOCK: Duration = Duration::from_secs(1);

const ACCEPT_LOSSES: &str = "DELETE FROM engagement.losses WHERE consumer = ANY($1)";

#[async_trait]
impl StatusStore for Database {
    async fn state(&self) -> Result<DatabaseState, Fault> {
        let reader = self.reader(Workload::ReadRequest).await?;
        let row = reader.one(STATE, &[]).await?;
        let read_lapse = |row: &Row| (row.get("name"), time::Duration::seconds_f64(row.get("seconds")));
        Ok(DatabaseState {
            is_read_only: row.get("is_read_only"),
            waiting_commits: row.get("waiting_commits"),
            stalled_erasures: row.get("stalled_erasures"),
            lapses: reader.query(LAPSES, &[]).await?.iter().map(read_lapse).collect(),
        })
    }

    async fn locked_tables(&self) -> Result<Vec<String>, Fault> {
        let read_lock = |row: &Row| -> (String, String) { (row.get("lock"), row.get("virtualtransaction")) };
        let mut locks = column(&self.read(TABLE_LOCKS, &[]).await?, read_lock);
        if !locks.is_empty() {
            tokio::time::sleep(BRIEF_LOCK).await;
            let later = column(&self.read(TABLE_LOCKS, &[]).await?, read_lock);
            locks.retain(|lock| later.contains(lock));
        }
        Ok(locks.into_iter().map(|(description, _transaction)| description).collect())
    }

    async fn losses(&self) -> Result<Vec<Loss>, Fault> {
        losses::all(&self.reader(Workload::ReadRequest).await?).await
    }

    async fn accept_losses(&self, consumers: &[&str]) -> Result<(), Fault> {
        self.write(Workload::Step, ACCEPT_LOSSES, &[&consumers]).await.map(drop)
    }
}
