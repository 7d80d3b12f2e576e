//! Reads what an agent sees of their leads.

use serde_json::Value;
use uuid::Uuid;

use crate::{Deployment, Instance};

pub fn leads_path(agent: Uuid) -> String {
    format!("/api/internal/crm/agents/{agent}/leads")
}

impl Instance {
    pub async fn card(&self, agent: Uuid, investor: Uuid) -> Value {
        self.get(&format!("{}/{investor}", leads_path(agent))).await.expect_status(200)
    }
}

impl Deployment {
    /// Waits until the CRM has every sending.
    pub async fn wait_for_sendings(&self) {
        self.wait_until_published().await;
        self.wait_until_consumed_by("crm").await;
    }
}
