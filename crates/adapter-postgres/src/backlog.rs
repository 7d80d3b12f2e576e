//! Reads how much work is waiting, for the `status` command and the metrics.

use std::collections::BTreeSet;

use async_trait::async_trait;
use kernel::Fault;
use messaging::backlog::{BacklogStore, LetterCount, OutboxStatus, QueuedWork, RefusedRow, StoredProgress};
use messaging::lease::MAX_ABSENCE;
use tokio_postgres::Row;
use usecases::settings::SettingStore;

use crate::Database;
use crate::inbox::read_checkpoint;

const OFFSETS: &str = "
    SELECT consumer, topic, partition, next_offset, last_record_offset, last_record_hash, log_has_changed,
        coalesce(attended_at > now() - make_interval(secs => $1), false) AS is_polled
    FROM engagement.consumer_offsets";
/// An erasure that has returned from its copy has no id.
const QUEUES: &str = "
    SELECT consumer, sum(size) AS count, min(queued_at) AS since FROM engagement.changes
    WHERE queued_at <= clock_timestamp() GROUP BY consumer
    UNION ALL
    SELECT 'decisions', count(*), min(since) FROM (
        SELECT lost_since AS since FROM engagement.decisions WHERE lost_since IS NOT NULL AND part = 1
        UNION ALL SELECT begun_at FROM engagement.erasures WHERE begun_at IS NOT NULL AND person_id IS NULL
    ) restored HAVING count(*) > 0";

const OUTBOX_BY_TOPIC: &str = "
    SELECT topic, min(created_at) AS oldest, count(*) AS depth, count(refusal) AS refused
    FROM engagement.outbox GROUP BY topic";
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
    async fn disabled_roles(&self) -> Result<BTreeSet<String>, Fault> {
        Ok(self.settings().await?.values.disabled_roles())
    }

    async fn progress(&self) -> Result<StoredProgress, Fault> {
        let mut progress = StoredProgress::default();
        for row in self.read(OFFSETS, &[&MAX_ABSENCE.as_secs_f64()]).await? {
            let (partition, checkpoint) = read_checkpoint(&row);
            if row.get("is_polled") {
                progress.recently_polled.insert((row.get("consumer"), partition.clone()));
            }
            progress.checkpoints.entry(row.get("consumer")).or_default().insert(partition, checkpoint);
        }
        // A batch can move work from a topic to a queue. If we read the queues last, we see it in one of them.
        for row in self.read(QUEUES, &[]).await? {
            progress
                .queues
                .insert(row.get("consumer"), QueuedWork { count: row.get("count"), since: row.get("since") });
        }
        Ok(progress)
    }

    async fn outbox(&self) -> Result<OutboxStatus, Fault> {
        let mut status = OutboxStatus::default();
        for row in self.read(OUTBOX_BY_TOPIC, &[]).await? {
            status.depth += row.get::<_, i64>("depth");
            status.refused += row.get::<_, i64>("refused");
            status.oldest_by_topic.insert(row.get("topic"), row.get("oldest"));
        }
        status.waiting_since = status.oldest_by_topic.values().copied().min();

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
