//! Writes rows directly to the outbox, and checks in which order they reach Kafka.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::{Deployment, ReceivedRecord, wait_until};

/// The value of a row is its number. A large row is padded with spaces to this size.
pub const LARGE_ROW_BYTES: usize = 150_000;

impl Deployment {
    /// Appends one ordered row for each number, in one transaction.
    pub async fn append_rows(
        &self,
        topic: &str,
        key: &str,
        numbers: RangeInclusive<i32>,
        large: Option<i32>,
    ) {
        let statement = format!(
            "INSERT INTO engagement.outbox (topic, key, value, headers, handling)
             SELECT $1, $2, convert_to(rpad(n::text, CASE WHEN n = $5 THEN {LARGE_ROW_BYTES} ELSE 10 END), 'UTF8'),
                 '[]', 'ordered'
             FROM generate_series($3::int, $4::int) n"
        );
        let client = self.connect().await;
        let key = key.as_bytes();
        client.execute(&statement, &[&topic, &key, numbers.start(), numbers.end(), &large]).await.unwrap();
    }

    pub async fn outbox_depth(&self) -> i64 {
        self.number("SELECT count(*) FROM engagement.outbox").await
    }

    pub async fn wait_for_outbox_depth(&self, depth: i64) {
        wait_until(&format!("the outbox has {depth} rows"), async || self.outbox_depth().await == depth)
            .await;
    }

    pub async fn wait_until_published(&self) {
        self.wait_for_outbox_depth(0).await;
    }
}

/// Returns the numbers of a key's records, in the order in which each first arrived.
pub fn first_deliveries(records: &[ReceivedRecord], key: &str) -> Vec<i32> {
    let of_key = records.iter().filter(|record| record.key == key.as_bytes());
    let numbers = of_key.map(|record| record.json().as_i64().unwrap() as i32);
    let mut seen = BTreeSet::new();
    numbers.filter(|&number| seen.insert(number)).collect()
}
