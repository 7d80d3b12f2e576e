//! Reads paged lists, and picks fields from their items.

use serde_json::Value;

use crate::Instance;

impl Instance {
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

    pub async fn all_items(&self, path: &str) -> Vec<Value> {
        serde_json::from_value(joined(&self.pages(path).await, "items")).unwrap()
    }
}

/// The items of all pages, which are in their field `list`.
pub fn joined(pages: &[Value], list: &str) -> Value {
    pages.iter().flat_map(|page| page[list].as_array().unwrap().clone()).collect()
}

/// One field of each item.
pub fn each(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}
