//! What an export and an erasure do in ClickHouse.

use std::time::Duration;

use domain_dev_stats::ViewFact;
use domain_personal_data::ExportRow;
use kernel::Fault;
use serde_json::json;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;
use uuid::Uuid;

use super::DevStats;
use crate::personal_data::person_hash;

/// An erasure waits this long for ClickHouse, once to count and once to erase. The shipper does whatever is left.
const ERASURE_WAIT: Duration = Duration::from_millis(1500);
const ERASURE_POLL_INTERVAL: Duration = Duration::from_millis(100);

impl DevStats {
    /// Returns the hashes of the people whom ClickHouse still holds.
    pub(super) async fn ship_erasures(&self, also_since: Option<OffsetDateTime>) -> Result<Vec<Uuid>, Fault> {
        let mut erasures = self.source.erasures(also_since).await?;
        if !erasures.is_empty() {
            let done = self.store.erase(&erasures).await?;
            self.source.confirm_erasures(&done).await?;
            erasures.retain(|erasure| !done.contains(erasure));
        }
        Ok(erasures.iter().map(|erasure| erasure.person_hash).collect())
    }

    /// For the report of an erasure. It is `None` if ClickHouse does not answer in time.
    pub(crate) async fn count_views_of(&self, person: Uuid) -> Option<u64> {
        let views = tokio::time::timeout(ERASURE_WAIT, self.views_of(person)).await;
        Some(views.ok()?.ok()?.len() as u64)
    }

    /// Call it after the person's marker is stored. It never fails.
    pub(crate) async fn hurry_erasure(&self, person: Uuid) {
        let erase = async {
            while self.ship_erasures(None).await?.contains(&person_hash(person)) {
                tokio::time::sleep(ERASURE_POLL_INTERVAL).await;
            }
            Ok::<_, Fault>(())
        };
        if !matches!(tokio::time::timeout(ERASURE_WAIT, erase).await, Ok(Ok(()))) {
            tracing::warn!("ClickHouse has not finished the erasure yet; the role dev-stats will see to it");
        }
    }

    pub(crate) async fn views_of(&self, person: Uuid) -> Result<Vec<ExportRow>, Fault> {
        if !self.store.has_tables().await? {
            return Ok(Vec::new());
        }
        let facts = self.store.views_of(person_hash(person)).await?;
        Ok(facts.iter().filter(|fact| fact.viewer == Some(person)).map(export_row).collect())
    }
}

fn export_row(ViewFact { view, session, .. }: &ViewFact) -> ExportRow {
    let fields = json!({
        "id": view.id,
        "propertyObjectId": view.values.object,
        "sessionId": session,
        "lastActivityAt": view.values.last_activity_at.format(&Rfc3339).ok(),
        "durationSeconds": kernel::exact_seconds(view.values.duration),
    });
    ExportRow { is_own: true, json: fields.to_string() }
}
