//! What an export and an erasure do in ClickHouse.

use std::time::Duration;

use domain_dev_stats::ViewFact;
use domain_personal_data::ExportRow;
use kernel::Fault;
use serde_json::json;
use time::format_description::well_known::Rfc3339;
use uuid::Uuid;

use super::DevStats;
use crate::erased::person_hash;

const ERASURE_POLL_INTERVAL: Duration = Duration::from_millis(50);

impl DevStats {
    /// Returns whether more are waiting that need no pause.
    pub(super) async fn send_erasures(&self, limit: usize) -> Result<bool, Fault> {
        let (erasures, receipt) = self.source.next_erasures(limit).await?;
        if receipt.changes.is_empty() {
            return Ok(false);
        }
        let unfinished = self.store()?.erase(&erasures).await?;
        self.source.confirm_erasures(&receipt, &unfinished).await?;
        Ok(receipt.is_full && unfinished.is_empty())
    }

    /// For the report of an erasure. It is `None` if ClickHouse does not answer in time.
    pub(crate) async fn count_views_of(&self, person: Uuid, timeout: Duration) -> Option<u64> {
        let views = tokio::time::timeout(timeout, self.views_of(person)).await;
        Some(views.ok()?.ok()?.len() as u64)
    }

    /// Call it after the erasure is queued. Returns whether it has reached ClickHouse in time.
    pub(crate) async fn hurry_erasure(&self, person: Uuid, timeout: Duration) -> bool {
        let erase = async {
            while self.source.is_erasure_waiting(person_hash(person)).await? {
                self.send_erasures(1).await?;
                tokio::time::sleep(ERASURE_POLL_INTERVAL).await;
            }
            Ok::<_, Fault>(())
        };
        matches!(tokio::time::timeout(timeout, erase).await, Ok(Ok(())))
    }

    /// It fails if the installation has a ClickHouse that we cannot read.
    pub(crate) async fn views_of(&self, person: Uuid) -> Result<Vec<ExportRow>, Fault> {
        let is_attached = self.source.store_state().await?.is_some();
        if !is_attached && (self.store.is_none() || !self.store()?.schema().await?.has_tables) {
            return Ok(Vec::new());
        }
        let facts = self.store()?.views_of(person_hash(person)).await?;
        Ok(facts.iter().filter(|fact| fact.viewer == Some(person)).map(export_row).collect())
    }
}

fn export_row(ViewFact { view, session, .. }: &ViewFact) -> ExportRow {
    let fields = json!({
        "id": view.id.uuid(),
        "propertyObjectId": view.object.uuid(),
        "sessionId": session,
        "lastActivityAt": view.last_activity_at.format(&Rfc3339).ok(),
        "durationSeconds": kernel::exact_seconds(view.duration),
    });
    ExportRow { is_own: true, json: fields.to_string() }
}
