//! Keeps the staged facts from filling the database while ClickHouse is slow or unreachable. The rest waits on Kafka.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain_dev_stats::FactSource;
use kernel::Fault;
use messaging::consuming::{BatchHandler, BatchOutcome, Gathered, OffsetRange, Record, TopicConsumer};

use super::DevStats;

/// They take about 50 MB.
const MAX_STAGED: usize = 500_000;
const WAIT_INTERVAL: Duration = Duration::from_millis(200);
/// After that the lane gets an error, so that it polls again and stays in its group.
const MAX_WAITS: usize = 25;

struct Throttled {
    handler: Arc<dyn BatchHandler>,
    source: Arc<dyn FactSource>,
}

impl DevStats {
    pub fn throttle(&self, consumer: TopicConsumer) -> TopicConsumer {
        let handler = Arc::new(Throttled { handler: consumer.handler, source: self.source.clone() });
        TopicConsumer { handler, ..consumer }
    }
}

#[async_trait]
impl BatchHandler for Throttled {
    fn gather(&self, consumer: &'static str, gathered: &mut Gathered, records: &[Record]) -> bool {
        self.handler.gather(consumer, gathered, records)
    }

    async fn handle(
        &self,
        consumer: &'static str,
        gathered: Gathered,
        records: &[Record],
        ranges: &[OffsetRange],
    ) -> Result<BatchOutcome, Fault> {
        let has_events = !records.is_empty() || !gathered.is_empty();
        for _ in 0..MAX_WAITS {
            if !has_events || self.source.staged_count().await? < MAX_STAGED {
                return self.handler.handle(consumer, gathered, records, ranges).await;
            }
            tokio::time::sleep(WAIT_INTERVAL).await;
        }
        Err(Fault::unavailable("ClickHouse", "it has yet to take the facts that wait for it"))
    }

    fn count_poison(&self, records: &[Record]) -> usize {
        self.handler.count_poison(records)
    }
}
