//! Kafka's log or a group's offsets change under a consumer. No record is skipped, and no alarm is false.

use nix::sys::signal::Signal;
use serde_json::json;
use system_tests::kafka::{Partitioning, send_with};
use system_tests::views::{TOPIC, ViewGenerator, event};
use system_tests::{Broker, Deployment, KafkaClient, shared_postgres};
use uuid::Uuid;

const LOG_CHANGES: &str = r#"pin_consumer_log_changes_total{consumer="views"}"#;
const LOST_RECORDS: &str = r#"pin_consumer_records_lost_total{consumer="views"}"#;

async fn views_lag(deployment: &Deployment) -> i64 {
    deployment.report("status").await["consumers"][0]["lag"].as_i64().unwrap()
}

#[tokio::test]
async fn a_partition_that_loses_its_tail_and_grows_again_is_read_from_the_start() {
    let mut broker = Broker::start();
    let deployment = Deployment::on(&shared_postgres(), &broker.address).await;
    let topic = deployment.create_topic(TOPIC).await;
    let mut generator = ViewGenerator::default();
    let instance = deployment.serve("views").await;
    deployment.kafka.send_in_order(&topic, &generator.events(10)).await;
    generator.assert_counted(&deployment).await;

    broker.crash_and_copy("data", "snapshot");
    broker.restart();
    deployment.kafka.send_in_order(&topic, &generator.events(10)).await;
    generator.assert_counted(&deployment).await;
    assert_eq!(instance.metric(LOG_CHANGES).await, Some(0.0));

    // The consumer must not see the log while it is short.
    instance.signal(Signal::SIGSTOP);
    broker.crash_and_copy("snapshot", "data");
    broker.restart();
    deployment.kafka.send_in_order(&topic, &generator.events(20)).await;
    instance.signal(Signal::SIGCONT);

    generator.assert_counted(&deployment).await;
    assert!(instance.metric(LOG_CHANGES).await >= Some(1.0));
    assert!(instance.log().contains("no longer holds the last record"));

    // The restarts have raised the leader epoch, and that of the new topic starts at zero.
    deployment.kafka.delete_topic(&topic).await;
    deployment.create_topic(TOPIC).await;
    KafkaClient::new(&broker.address).send_in_order(&topic, &generator.events(5)).await;
    generator.assert_counted(&deployment).await;
}

#[tokio::test]
async fn a_topic_that_is_created_again_shows_its_true_lag_and_is_read_without_hand_work() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    let mut generator = ViewGenerator::default();
    let replace_topic = async |events: Vec<_>| {
        deployment.kafka.delete_topic(&topic).await;
        deployment.create_topic(TOPIC).await;
        deployment.kafka.send_in_order(&topic, &events).await;
    };
    let mut instance = deployment.serve("views").await;
    deployment.kafka.send_in_order(&topic, &generator.events(6)).await;
    generator.assert_counted(&deployment).await;

    // The new log is as long as the old one, then longer, then shorter.
    for count in [6, 9, 3] {
        replace_topic(generator.events(count)).await;
        generator.assert_counted(&deployment).await;
    }
    for count in [3, 9, 6] {
        instance.stop(Signal::SIGTERM).await;
        replace_topic(generator.events(count)).await;
        assert_eq!(views_lag(&deployment).await, count as i64);
        instance = deployment.serve("views").await;
        generator.assert_counted(&deployment).await;
        assert!(instance.metric(LOG_CHANGES).await >= Some(1.0));
        assert_eq!(views_lag(&deployment).await, 0);
    }
}

#[tokio::test]
async fn records_that_were_applied_before_retention_removed_them_are_not_lost() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    let group = format!("{}pin-engagement-views", deployment.prefix);
    let send = async |count| {
        let events: Vec<_> = (0..count).map(|_| event(Uuid::max(), 1)).collect();
        deployment.kafka.send_in_order(&topic, &events).await;
    };
    send(10).await;
    let mut instance = deployment.serve("views").await;
    deployment.wait_until_counted(10).await;

    // In the second round, retention also takes two records that the database never saw.
    for (first_offset, counted, lost) in [(10, 15, 0.0), (17, 18, 2.0)] {
        instance.stop(Signal::SIGTERM).await;
        deployment.kafka.delete_group(&group).await;
        send(5).await;
        deployment.kafka.delete_before(&topic, first_offset).await;
        instance = deployment.serve("views").await;
        deployment.wait_until_counted(counted).await;
        deployment.wait_until_consumed_by("views").await;
        assert_eq!(instance.metric(LOST_RECORDS).await, Some(lost));
        assert_eq!(instance.metric(LOG_CHANGES).await, Some(0.0));
    }

    // An erasure that returns after a restore can set an offset back like this.
    instance.stop(Signal::SIGTERM).await;
    deployment.sql("UPDATE engagement.consumer_offsets SET next_offset = 0").await;
    deployment.catch_up("views").await;
    assert_eq!(deployment.report("status").await["losses"][0]["expired"], 2);
}

#[tokio::test]
async fn a_discarded_record_stays_discarded_when_it_has_become_valid() {
    let mut deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    let events = [event(Uuid::max(), 1), event(Uuid::max(), 100_000), event(Uuid::max(), 1)];
    deployment.kafka.send_in_order(&topic, &events).await;
    let mut instance = deployment.serve("views").await;
    deployment.wait_until_counted(2).await;
    deployment.report("dlq discard").await;
    instance.stop(Signal::SIGTERM).await;

    deployment.set("PIN_VIEW_MAX_DURATION_SECONDS", "200000");
    deployment.sql("DELETE FROM engagement.consumer_offsets").await;
    let _instance = deployment.serve("views").await;
    deployment.wait_until_consumed_by("views").await;
    assert_eq!(deployment.counted_views().await, 2);
}

/// Each of these records is hundreds of times smaller on the broker than in memory.
#[tokio::test]
async fn highly_compressed_records_are_not_all_inflated_at_once() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_CONSUMER_LANES", "1");
    let topic = deployment.create_topic(TOPIC).await;
    let producer = deployment.kafka.producer(&[("compression.type", "zstd")]);
    let mut template = event(Uuid::max(), 1);
    template["Padding"] = json!(" ".repeat(40_000));
    let template = template.to_string();
    let first_id =
        serde_json::from_str::<serde_json::Value>(&template).unwrap()["PropertyObjectViewId"].take();
    for _ in 0..20 {
        let with_new_id = |_| template.replace(first_id.as_str().unwrap(), &Uuid::new_v4().to_string());
        send_with(&producer, &topic, &Vec::from_iter((0..1000).map(with_new_id)), Partitioning::Fixed(0))
            .await;
    }

    let instance = deployment.serve("views").await;
    deployment.wait_until_counted(500).await;
    // All records together take 800 MB.
    assert!(instance.peak_megabytes() < 400, "it took {} MB", instance.peak_megabytes());
}

#[tokio::test]
async fn a_running_consumer_changes_to_small_fetches_when_records_become_large() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    let mut instance = deployment.serve("views").await;
    let mut generator = ViewGenerator::default();
    for padding in [0, 3000, 3000] {
        let mut events = generator.events(300);
        events.iter_mut().for_each(|event| event["Padding"] = json!(" ".repeat(padding)));
        deployment.kafka.send(&topic, &events).await;
        generator.assert_counted(&deployment).await;
    }
    instance.wait_for_log("another fetch size").await;
}
