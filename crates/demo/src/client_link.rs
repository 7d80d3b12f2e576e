//! The selection that the demo sends when it starts, so that a newcomer can open its link as the client.

use kernel::Fault;
use reqwest::Method;
use serde_json::json;

use crate::{ApiClient, SampleIds};

/// Returns the code of the client's link.
pub async fn send_selection(agent: &ApiClient) -> Result<String, Fault> {
    let path = format!("/api/selections/{}", SampleIds::SELECTION);
    let description = "All three are made up, and only you have this link.";
    let selection =
        json!({"id": SampleIds::SELECTION, "name": "Three flats for you", "description": description});
    agent.call(Method::POST, "/api/selections", selection).await?;

    let objects = json!({"propertyObjectIds": ([1, 2, 3].map(SampleIds::object))});
    agent.call(Method::PUT, &format!("{path}/items"), objects).await?;

    let share = json!({"id": SampleIds::SHARE, "investorId": SampleIds::CLIENT});
    let share = agent.call(Method::POST, &format!("{path}/share"), share).await?;
    Ok(share["publicCode"].as_str().unwrap_or_default().into())
}
