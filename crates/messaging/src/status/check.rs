use async_trait::async_trait;
use kernel::Fault;
use telemetry::Gauge;
use time::OffsetDateTime;

/// One more thing that the status looks at, beside the consumers and the outbox.
#[async_trait]
pub trait Check: Send + Sync {
    /// It is called only if PostgreSQL has answered. An error becomes a problem.
    async fn run(&self, now: OffsetDateTime) -> Result<Findings, Fault>;

    /// If it is true, the check is left out while Kafka does not answer.
    fn needs_kafka(&self) -> bool {
        false
    }
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// A sentence for each thing that an operator must look at.
    pub problems: Vec<String>,
    pub gauges: Vec<Gauge>,
}
