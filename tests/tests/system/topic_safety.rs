//! Topics on a cluster whose own defaults can lose acknowledged records.

use system_tests::views::TOPIC;
use system_tests::{Cluster, Deployment, selections, shared_postgres, wait_until};

#[tokio::test]
async fn our_topics_are_created_safe_and_status_names_those_that_are_not() {
    let defaults =
        ["unclean.leader.election.enable=true", "default.replication.factor=1", "min.insync.replicas=1"];
    let cluster = Cluster::start_with(&defaults);
    let deployment = Deployment::on(&shared_postgres(), &cluster.address).await;
    let theirs = deployment.create_topic(&selections::topic("shared")).await;
    let ours = deployment.topic(TOPIC);
    let _instance = deployment.serve("api").await;
    wait_until("the topic exists", async || deployment.kafka.partition_count(&ours) > 0).await;

    deployment
        .wait_for_problem(&format!("can lose acknowledged records: {theirs}. Give them three replicas"))
        .await;
    assert_eq!(deployment.kafka.topic_config(&ours, "unclean.leader.election.enable").await, "false");
    assert_eq!(deployment.kafka.topic_config(&ours, "min.insync.replicas").await, "2");

    // This replaces all of the topic's own settings, so it gets the cluster's unclean elections.
    deployment.kafka.set_topic_config(&ours, "min.insync.replicas", "2").await;
    deployment.wait_for_problem(&format!("{ours}. Set unclean.leader.election.enable=false")).await;
}
