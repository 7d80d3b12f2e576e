//! Topics on a cluster whose own defaults can lose acknowledged records.

use system_tests::views::TOPIC;
use system_tests::{Cluster, Deployment, selections, shared_postgres, wait_until};

use crate::acls::{BROKER_WITH_ACLS, sign_in};

/// With the manual's ACLs we cannot read the brokers' defaults. One broker is down, so we do not see it either.
#[tokio::test]
async fn our_topics_are_created_safe_and_status_names_those_that_are_not() {
    let defaults =
        ["unclean.leader.election.enable=true", "default.replication.factor=1", "min.insync.replicas=1"];
    let mut cluster = Cluster::start_with(&[&defaults, BROKER_WITH_ACLS].concat());
    let mut deployment = Deployment::on(&shared_postgres(), &cluster.address).await;
    sign_in(&mut deployment, &cluster.sasl_address);
    let topics = format!("TOPIC {}pin. READ WRITE DESCRIBE_CONFIGS CREATE", deployment.prefix);
    let groups = format!("GROUP {}pin-engagement- READ", deployment.prefix);
    cluster.brokers[0].allow("User:pin", &[&topics, &groups]);
    cluster.brokers[2].crash();
    wait_until("the broker has left", async || deployment.kafka.broker_count() == 2).await;
    let theirs = deployment.create_topic(&selections::topic("shared")).await;
    let ours = deployment.topic(TOPIC);
    let _instance = deployment.serve("api").await;

    deployment
        .wait_for_problem(&format!("can lose acknowledged records: {theirs}. Give them three replicas"))
        .await;
    for topic in [&ours, &deployment.topic("pin.engagement.decision-copied.v1")] {
        wait_until("it has three replicas", async || deployment.kafka.replica_count(topic) == 3).await;
        assert_eq!(deployment.kafka.topic_config(topic, "unclean.leader.election.enable").await, "false");
        assert_eq!(deployment.kafka.topic_config(topic, "min.insync.replicas").await, "2");
    }

    // This replaces all of the topic's own settings, so it gets the cluster's unclean elections.
    deployment.kafka.set_topic_config(&ours, "min.insync.replicas", "2").await;
    deployment.wait_for_problem(&format!("{ours}. Set unclean.leader.election.enable=false")).await;
}
