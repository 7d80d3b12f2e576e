use async_trait::async_trait;
use kernel::Fault;
use tokio_postgres::Row;
use usecases::consuming::Consumer;
use usecases::dead_letters::{DeadLetters, Filter, Letter, LetterState};

use crate::Database;
use crate::session::Patience;

macro_rules! letters {
    ($rest:literal) => {
        concat!(
            "SELECT id, consumer, topic, partition, record_offset, code, detail, state, recorded_at ",
            $rest
        )
    };
}

const OPEN: &str = letters!(
    "FROM engagement.dead_letters
     WHERE state = 'open' AND id > $1 AND ($3::bigint[] = '{}' OR id = ANY($3))
        AND consumer = coalesce($4, consumer) AND code = coalesce($5, code)
     ORDER BY id LIMIT $2"
);

#[async_trait]
impl DeadLetters for Database {
    async fn open(&self, filter: &Filter, after: i64, limit: u64) -> Result<Vec<Letter>, Fault> {
        let session = self.session(Patience::Step).await?;
        let consumer = filter.consumer.map(Consumer::name);
        let rows = session
            .query(OPEN, &[&after, &limit.cast_signed(), &filter.ids, &consumer, &filter.code])
            .await?;
        Ok(rows.iter().map(letter).collect())
    }
}

fn letter(row: &Row) -> Letter {
    Letter {
        id: row.get("id"),
        consumer: row.get("consumer"),
        topic: row.get("topic"),
        partition: row.get("partition"),
        offset: row.get("record_offset"),
        code: row.get("code"),
        detail: row.get("detail"),
        state: match row.get("state") {
            "retried" => LetterState::Retried,
            "discarded" => LetterState::Discarded,
            _ => LetterState::Open,
        },
        recorded_at: row.get("recorded_at"),
    }
}
