//! Reads how much work is waiting, for the `status` command and the metrics.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;
use messaging::consuming::{Checkpoints, Partition};
use messaging::status::{BacklogStore, DatabaseState, LetterCount, OutboxStatus, QueuedWork, RefusedRow};
use tokio_postgres::Row;
use usecases::settings::SettingStore;

use crate::Database;
use crate::connection::Workload;
use crate::inbox::{SELECT_CHECKPOINTS, read_checkpoint, read_partition};

/// A user sees what its own connections are waiting for.
const DATABASE_STATE: &str = "
    SELECT current_setting('transaction_read_only')::bool AS is_read_only, count(*) AS waiting_commits
    FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event = 'SyncRep' AND query_start < now() - interval '2s'";
const RECENTLY_POLLED: &str = " WHERE attended_at > now() - make_interval(secs => $1)";
const QUEUES: &str = "
    SELECT consumer, sum(size) AS count, min(queued_at) AS since FROM engagement.changes
    WHERE queued_at <= clock_timestamp() GROUP BY consumer
    UNION ALL
    SELECT 'decisions', count(*), min(restored_at) FROM engagement.erasures WHERE restored_at IS NOT NULL HAVING count(*) > 0";

const OUTBOX_BY_TOPIC: &str = "
    SELECT topic, min(created_at) AS oldest, count(*) AS depth, count(refusal) AS refused
    FROM engagement.outbox GROUP BY topic";
const HAS_RELAY: &str =
    "SELECT FROM engagement.worker_activity WHERE worker = 'relay' AND attended_at > now() - interval '10s'";

const REFUSED_ROWS: &str = "
    SELECT * FROM (
        SELECT id, topic, attempts, refusal FROM engagement.outbox
        WHERE refusal IS NOT NULL ORDER BY retry_at LIMIT 20
    ) due ORDER BY id";
const OPEN_LETTERS: &str = "
    SELECT consumer, code, count(*) AS letters FROM engagement.dead_letters
    WHERE state = 'open' GROUP BY consumer, code ORDER BY consumer, code";

#[async_trait]
impl BacklogStore for Database {
    async fn state(&self) -> Result<DatabaseState, Fault> {
        let row = self.reader(Workload::ReadRequest).await?.one(DATABASE_STATE, &[]).await?;
        Ok(DatabaseState {
            is_read_only: row.get("is_read_only"),
            waiting_commits: row.get("waiting_commits"),
        })
    }

    async fn disabled_roles(&self) -> Result<BTreeSet<String>, Fault> {
        Ok(self.settings().await?.values.disabled_roles())
    }

    async fn checkpoints(&self) -> Result<BTreeMap<String, Checkpoints>, Fault> {
        let mut by_consumer = BTreeMap::<String, Checkpoints>::new();
        for row in self.read(SELECT_CHECKPOINTS, &[]).await? {
            let (partition, checkpoint) = read_checkpoint(&row);
            by_consumer.entry(row.get("consumer")).or_default().insert(partition, checkpoint);
        }
        Ok(by_consumer)
    }

    async fn recently_polled(&self, within: Duration) -> Result<BTreeSet<(String, Partition)>, Fault> {
        let rows =
            self.read(&format!("{SELECT_CHECKPOINTS}{RECENTLY_POLLED}"), &[&within.as_secs_f64()]).await?;
        Ok(rows.iter().map(|row| (row.get("consumer"), read_partition(row))).collect())
    }

    async fn queues(&self) -> Result<BTreeMap<String, QueuedWork>, Fault> {
        let read_queue = |row: &Row| {
            (row.get("consumer"), QueuedWork { count: row.get("count"), since: row.get("since") })
        };
        Ok(self.read(QUEUES, &[]).await?.iter().map(read_queue).collect())
    }

    async fn outbox(&self) -> Result<OutboxStatus, Fault> {
        let mut status = OutboxStatus::default();
        for row in self.read(OUTBOX_BY_TOPIC, &[]).await? {
            status.depth += row.get::<_, i64>("depth");
            status.refused += row.get::<_, i64>("refused");
            status.oldest_by_topic.insert(row.get("topic"), row.get("oldest"));
        }
        status.waiting_since = status.oldest_by_topic.values().copied().min();
        status.has_relay = !self.read(HAS_RELAY, &[]).await?.is_empty();

        let refused_rows = self.read(REFUSED_ROWS, &[]).await?;
        status.refused_rows = refused_rows.iter().map(read_refused_row).collect();
        Ok(status)
    }

    async fn open_letters(&self) -> Result<Vec<LetterCount>, Fault> {
        let rows = self.read(OPEN_LETTERS, &[]).await?;
        Ok(rows.iter().map(read_letter_count).collect())
    }
}

fn read_refused_row(row: &Row) -> RefusedRow {
    RefusedRow {
        id: row.get("id"),
        topic: row.get("topic"),
        attempts: row.get("attempts"),
        reason: row.get("refusal"),
    }
}

fn read_letter_count(row: &Row) -> LetterCount {
    LetterCount { consumer: row.get("consumer"), code: row.get("code"), count: row.get("letters") }
}
