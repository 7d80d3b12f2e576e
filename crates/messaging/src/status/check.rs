use async_trait::async_trait;
use kernel::Fault;
use serde::Serialize;
use telemetry::Gauge;

use super::Status;

/// One more thing that the status looks at, beside the consumers and the outbox.
#[async_trait]
pub trait Check: Send + Sync {
    /// It is called only if PostgreSQL has answered. An error becomes a problem.
    async fn run(&self, status: &Status) -> Result<Findings, Fault>;

    /// If it is true, the check is left out while Kafka does not answer.
    fn needs_kafka(&self) -> bool {
        false
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Findings {
    /// A sentence for each thing that an operator must look at.
    #[serde(skip)]
    pub problems: Vec<String>,
    /// Sentences for the text of the `status` command that name no problem.
    #[serde(skip)]
    pub notes: Vec<String>,
    /// More fields for the JSON of the status.
    #[serde(flatten)]
    pub fields: serde_json::Map<String, serde_json::Value>,
    #[serde(skip)]
    pub gauges: Vec<Gauge>,
}

impl Findings {
    pub(super) fn add(&mut self, other: Self) {
        self.problems.extend(other.problems);
        self.notes.extend(other.notes);
        self.fields.extend(other.fields);
        self.gauges.extend(other.gauges);
    }
}
