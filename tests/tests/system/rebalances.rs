//! A rebalance goes wrong, and the consumer notices.

use serde_json::json;
use system_tests::views::TOPIC;
use system_tests::{Deployment, wait_until};

/// The last of the consumer's topics by name, so a warning would name any other one first.
const OVERLOOKED_TOPIC: &str = "pin.selections.selection-updated.v1";

#[tokio::test]
async fn a_member_joins_again_for_as_long_as_rebalances_leave_a_partition_without_an_owner() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_CONSUMER_LANES", "1");
    let own_topic = deployment.create_topic(TOPIC).await;
    let overlooked_topic = deployment.create_topic(OVERLOOKED_TOPIC).await;
    deployment.kafka.send(&overlooked_topic, &[json!("any record")]).await;
    // This creates the other topics. The leader would overlook one that came late too.
    let _api = deployment.serve("api").await;
    deployment.wait_for_topics().await;
    let group = format!("{}pin-engagement-actions", deployment.prefix);
    let leader = deployment.kafka.lead_group(&group, &own_topic, &overlooked_topic).await;

    let instance = deployment.serve("actions").await;
    let warnings = || {
        let log = instance.log();
        Vec::from_iter(
            log.lines().filter(|line| line.contains("no member of the group owns")).map(String::from),
        )
    };
    // A member looks once after each rebalance, so a second warning proves that it has caused one.
    wait_until("the member has warned twice", async || {
        leader.poll();
        warnings().len() >= 2
    })
    .await;
    for warning in warnings() {
        assert!(warning.contains(&overlooked_topic), "{warning}");
    }

    drop(leader);
    deployment.wait_until_consumed_by("actions").await;
}
