//! A developer's funnel, on ClickHouse.
//!
//! Two consumers stage facts in the database, in the same transaction as their offsets. The [`Shipper`] moves them to
//! ClickHouse in large batches, together with the adjustments, the hierarchy and the erasures. A *sync* compares the
//! whole ledger with ClickHouse, and ships what differs. It follows the first run, a repair and a rebuild.

mod audit;
mod decode;
mod fill;
mod personal_data;
mod shipper;
mod sync;
mod throttle;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain_dev_stats::{FactSource, FactStore};
use kernel::{Fault, explain};
use messaging::clock::Clock;
use messaging::status::{Check, Findings, Status};

pub use self::audit::AuditReport;
pub use self::decode::{ItemDecoder, ViewEvent, ViewEventDecoder, ledger_view};
pub use self::fill::ImportError;
pub use self::shipper::Shipper;
use crate::consumers::DEV_STATS;

pub const NOT_CONFIGURED: &str = "dev-stats needs ClickHouse, and PIN_CLICKHOUSE_URL is not set";
const STATUS_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct DevStats {
    pub source: Arc<dyn FactSource>,
    pub store: Arc<dyn FactStore>,
    pub clock: Arc<dyn Clock>,
}

#[async_trait]
impl Check for DevStats {
    async fn run(&self, status: &Status) -> Result<Findings, Fault> {
        if status.disabled_roles.contains(DEV_STATS) {
            return Ok(Findings::default());
        }
        let answer = tokio::time::timeout(STATUS_TIMEOUT, self.store.has_tables()).await;
        let error = match answer
            .unwrap_or_else(|_| Err(Fault::unavailable("ClickHouse", "it does not answer")))
        {
            Ok(true) => None,
            Ok(false) => Some(format!("ClickHouse lacks our tables. {}", status.question_about(DEV_STATS))),
            Err(fault) => Some(explain(&fault)),
        };
        Ok(Findings {
            fields: [("clickhouseError".into(), error.clone().into())].into_iter().collect(),
            problems: Vec::from_iter(error),
            ..Findings::default()
        })
    }
}
