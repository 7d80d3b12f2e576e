//! A backlog, a refused row and a partition without a leader hold back only what must wait for them.

use system_tests::outbox::first_deliveries;
use system_tests::{Cluster, Deployment, shared_postgres, wait_until};

/// Appends one row for each of the keys `1` to `count`.
async fn append_one_row_for_each_key(deployment: &Deployment, topic: &str, count: i64) {
    let statement = format!(
        "INSERT INTO engagement.outbox (topic, key, value, headers, handling)
         SELECT '{topic}', n::text::bytea, '1', '[]', 'ordered' FROM generate_series(1, {count}) n"
    );
    deployment.sql(&statement).await;
}

#[tokio::test]
async fn a_quiet_key_does_not_wait_for_a_backlog_to_be_read_through() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic("busy").await;
    for _ in 0..3 {
        append_one_row_for_each_key(&deployment, &topic, 30_000).await;
    }
    deployment.append_rows(&topic, "busy", 1..=30_000, None).await;
    deployment.append_rows(&topic, "quiet", 1..=1, None).await;
    let _relay = deployment.serve("relay").await;
    deployment.wait_until_published().await;

    let records = deployment.kafka.read(&topic);
    assert_eq!(records.len(), 120_001);
    assert_eq!(first_deliveries(&records, "busy"), Vec::from_iter(1..=30_000));
    let quiet = records.iter().find(|record| record.key == b"quiet").unwrap();
    let on_its_partition = records.iter().filter(|record| record.partition == quiet.partition).count();
    assert!(
        quiet.offset < on_its_partition as i64 / 3,
        "it was number {} of {on_its_partition}",
        quiet.offset
    );
}

#[tokio::test]
async fn a_missing_topic_and_a_refused_unordered_row_hold_back_nothing_else() {
    let deployment = Deployment::new().await;
    let missing = deployment.topic("missing");
    append_one_row_for_each_key(&deployment, &missing, 5000).await;
    let strict = deployment.topic("strict");
    deployment.kafka.create_topic(&strict, &[("max.message.bytes", "100000")]).await;
    deployment.append_rows(&strict, "key", 1..=100, Some(1)).await;
    deployment.sql("UPDATE engagement.outbox SET handling = 'unordered' WHERE key = 'key'").await;

    let _relay = deployment.serve("relay").await;
    deployment.wait_for_outbox_depth(5001).await;
    wait_until("the status names both reasons", async || {
        let reasons = deployment.report("status").await["outbox"].to_string();
        reasons.contains("Unknown topic") && reasons.contains("too large")
    })
    .await;

    deployment.create_topic("missing").await;
    deployment.wait_for_outbox_depth(1).await;
    assert_eq!(deployment.kafka.read(&missing).len(), 5000);
}

#[tokio::test]
async fn a_partition_without_a_leader_holds_back_only_itself() {
    let mut cluster = Cluster::start();
    let deployment = Deployment::on(&shared_postgres(), &cluster.address).await;
    let fragile = deployment.topic(system_tests::views::TOPIC);
    deployment.kafka.create_unreplicated_topic(&fragile, [3, 1, 2, 1, 2, 1]).await;
    let replicated = deployment.create_topic("replicated").await;
    let _relay = deployment.serve("relay").await;

    // This also shows how many of the keys belong to the partition on broker 3.
    append_one_row_for_each_key(&deployment, &fragile, 20_000).await;
    deployment.wait_until_published().await;
    let stuck = deployment.kafka.read(&fragile).iter().filter(|record| record.partition == 0).count();
    assert!(stuck > 3000);

    cluster.brokers[2].crash();
    append_one_row_for_each_key(&deployment, &fragile, 20_000).await;
    for key in 0..12 {
        deployment.append_rows(&replicated, &key.to_string(), 1..=2000, None).await;
    }
    deployment.wait_for_outbox_depth(stuck as i64).await;
    deployment.wait_for_problem(&format!("without a leader: {fragile}[0]")).await;
    // The lag of the other partitions is still known.
    assert_eq!(deployment.report("status").await["consumers"][0]["lag"], 2 * (20_000 - stuck));
    assert_eq!(deployment.report("status").await["consumers"][0]["partitionsWithoutLeader"], 1);

    cluster.brokers[2].restart();
    deployment.wait_until_published().await;
    assert!(deployment.kafka.read(&fragile).len() >= 40_000);
    let records = deployment.kafka.read(&replicated);
    for key in 0..12 {
        assert_eq!(first_deliveries(&records, &key.to_string()), Vec::from_iter(1..=2000));
    }

    // The new topic has other leaders, and lower leader epochs than the producer has seen.
    deployment.kafka.delete_topic(&fragile).await;
    deployment.kafka.create_unreplicated_topic(&fragile, [1, 2, 3, 3, 3, 3]).await;
    append_one_row_for_each_key(&deployment, &fragile, 100).await;
    deployment.wait_until_published().await;
}

#[tokio::test]
async fn the_relay_waits_for_the_lock_and_the_refusals_of_an_older_release() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic("shared").await;
    deployment.append_rows(&topic, "held", 1..=3, None).await;
    deployment.append_rows(&topic, "free", 1..=3, None).await;
    let refuse =
        "UPDATE engagement.outbox SET attempts = 1, refusal = 'No', retry_at = now() + '1h' WHERE id = 1";
    deployment.sql(refuse).await;

    let older_relay = deployment.connect().await;
    let lock = "BEGIN; SELECT pg_advisory_xact_lock(hashtextextended('pin-engagement relay', 0))";
    older_relay.batch_execute(lock).await.unwrap();
    let _relay = deployment.serve("relay").await;
    let attempts = "SELECT xact_rollback FROM pg_stat_database WHERE datname = current_database()";
    wait_until("the relay has tried the lock many times", async || deployment.number(attempts).await > 20)
        .await;
    assert_eq!(deployment.outbox_depth().await, 6);

    drop(older_relay);
    deployment.wait_for_outbox_depth(3).await;
    assert!(first_deliveries(&deployment.kafka.read(&topic), "held").is_empty());
    deployment.sql("UPDATE engagement.outbox SET retry_at = now() WHERE id = 1").await;
    deployment.wait_until_published().await;
    assert_eq!(first_deliveries(&deployment.kafka.read(&topic), "held"), [1, 2, 3]);
}

#[tokio::test]
async fn keys_go_to_the_partitions_that_librdkafka_would_choose() {
    for partitioner in ["consistent_random", "murmur2_random", "fnv1a"] {
        let mut deployment = Deployment::new().await;
        deployment.set_kafka_properties(&format!("partitioner={partitioner}"));
        let ours = deployment.create_topic("ours").await;
        let theirs = deployment.create_topic("theirs").await;
        let _relay = deployment.serve("relay").await;
        append_one_row_for_each_key(&deployment, &ours, 50).await;
        deployment.kafka.send_keys(&theirs, partitioner, (1..=50).map(|key| key.to_string())).await;
        deployment.wait_until_published().await;

        let partitions_by_key = |topic: &str| -> std::collections::BTreeMap<_, _> {
            deployment.kafka.read(topic).into_iter().map(|record| (record.key, record.partition)).collect()
        };
        assert_eq!(partitions_by_key(&ours), partitions_by_key(&theirs));
    }
}
