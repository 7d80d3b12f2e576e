//! Reads what an agent sees of their leads.

use serde_json::Value;
use uuid::Uuid;

use crate::{Deployment, Instance};

pub fn leads_path(agent: Uuid) -> String {
    format!("/api/internal/crm/agents/{agent}/leads")
}

/// One field of each item.
pub fn each(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

impl Instance {
    pub async fn card(&self, agent: Uuid, investor: Uuid) -> Value {
        self.get(&format!("{}/{investor}", leads_path(agent))).await.expect_status(200)
    }

    /// Reads the pages that follow `first_page`, and returns all of them. `path` has a query.
    pub async fn pages_from(&self, path: &str, first_page: Value) -> Vec<Value> {
        let mut pages = vec![first_page];
        while let Some(cursor) = pages.last().unwrap()["nextCursor"].as_str() {
            pages.push(self.get(&format!("{path}&cursor={cursor}")).await.expect_status(200));
        }
        pages
    }

    pub async fn pages(&self, path: &str) -> Vec<Value> {
        self.pages_from(path, self.get(path).await.expect_status(200)).await
    }
}

/// The items of all pages, which are in their field `list`.
pub fn joined(pages: &[Value], list: &str) -> Value {
    pages.iter().flat_map(|page| page[list].as_array().unwrap().clone()).collect()
}

impl Deployment {
    /// Waits until the CRM has every sending.
    pub async fn wait_for_sendings(&self) {
        self.wait_until_published().await;
        self.wait_until_consumed_by("crm").await;
    }
}
