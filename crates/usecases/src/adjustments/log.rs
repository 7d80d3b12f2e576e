//! The stored adjustments, as `views adjustments` shows them.

use async_trait::async_trait;
use domain_views::{AdjustmentId, Correction};
use kernel::Fault;
use serde::Serialize;
use time::OffsetDateTime;
use time::serde::rfc3339;

use crate::recount::Difference;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Adjustment {
    pub id: i64,
    /// The command that made it: `void`, `amend` or `import-totals`.
    pub kind: String,
    pub reason: String,
    pub made_by: String,
    #[serde(with = "rfc3339")]
    pub made_at: OffsetDateTime,
    pub undo_reason: Option<String>,
    pub undone_by: Option<String>,
    #[serde(with = "rfc3339::option")]
    pub undone_at: Option<OffsetDateTime>,
    /// A restore had lost it or its undoing, and the counters do not show that yet.
    pub awaits_recount: bool,
    /// The number of its views or opening totals.
    pub selected: i64,
    /// This and the next two fields are its effect when it was made.
    pub counters_changed: i64,
    pub views_count_change: i64,
    pub duration_seconds_change: f64,
}

#[derive(Debug, Serialize)]
pub struct AdjustmentDetails {
    #[serde(flatten)]
    pub adjustment: Adjustment,
    /// The first few of the counters that it changed.
    pub counters: Vec<Difference>,
}

#[async_trait]
pub trait AdjustmentLog: Send + Sync {
    /// Every adjustment, ordered by id. The undone ones are included.
    async fn adjustments(&self) -> Result<Vec<Adjustment>, Fault>;

    /// Up to `limit` of the counters that an adjustment changed when it was made, ordered by object.
    async fn changed_counters(&self, id: AdjustmentId, limit: usize) -> Result<Vec<Correction>, Fault>;
}

pub async fn details(
    log: &dyn AdjustmentLog,
    id: AdjustmentId,
    max_listed: usize,
) -> Result<Option<AdjustmentDetails>, Fault> {
    let adjustments = log.adjustments().await?;
    let Some(adjustment) = adjustments.into_iter().find(|adjustment| adjustment.id == id.0) else {
        return Ok(None);
    };
    let counters = log.changed_counters(id, max_listed).await?.iter().map(Difference::from).collect();
    Ok(Some(AdjustmentDetails { adjustment, counters }))
}
