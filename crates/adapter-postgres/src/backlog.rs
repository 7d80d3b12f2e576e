//! What is still to be done, for `status` and the metrics.

use std::collections::BTreeMap;

use async_trait::async_trait;
use kernel::Fault;
use usecases::consuming::{Consumer, Offsets, Partition};
use usecases::status::{Backlog, LetterCount, OutboxStatus, RefusedRow};

use crate::Database;

const OFFSETS: &str = "SELECT consumer, topic, partition, next_offset FROM engagement.consumer_offsets";
const OUTBOX: &str = "SELECT count(*), min(created_at), count(refusal) FROM engagement.outbox";
const REFUSED: &str = "
    SELECT * FROM (
        SELECT id, topic, attempts, refusal FROM engagement.outbox WHERE refusal IS NOT NULL ORDER BY retry_at LIMIT 20
    ) due ORDER BY id";
const LETTERS: &str = "SELECT consumer, code, count(*) FROM engagement.dead_letters WHERE state = 'open' GROUP BY 1, 2 ORDER BY 1, 2";

#[async_trait]
impl Backlog for Database {
    async fn offsets(&self) -> Result<BTreeMap<Consumer, Offsets>, Fault> {
        let mut offsets = BTreeMap::<_, Offsets>::new();
        for row in self.read(OFFSETS, &[]).await? {
            if let Ok(consumer) = row.get::<_, &str>(0).parse() {
                let partition = Partition { topic: row.get::<_, &str>(1).into(), index: row.get(2) };
                offsets.entry(consumer).or_default().insert(partition, row.get(3));
            }
        }
        Ok(offsets)
    }

    async fn outbox(&self) -> Result<OutboxStatus, Fault> {
        let (all, refused) = (self.read(OUTBOX, &[]).await?.remove(0), self.read(REFUSED, &[]).await?);
        let refused_rows = refused
            .iter()
            .map(|row| RefusedRow {
                id: row.get(0),
                topic: row.get(1),
                attempts: row.get(2),
                reason: row.get(3),
            })
            .collect();
        Ok(OutboxStatus { depth: all.get(0), waiting_since: all.get(1), refused: all.get(2), refused_rows })
    }

    async fn open_letters(&self) -> Result<Vec<LetterCount>, Fault> {
        let rows = self.read(LETTERS, &[]).await?;
        Ok(rows
            .iter()
            .map(|row| LetterCount { consumer: row.get(0), code: row.get(1), count: row.get(2) })
            .collect())
    }
}
