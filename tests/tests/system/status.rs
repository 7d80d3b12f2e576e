//! What the `status` command shows to the engineer on call.

use std::net::TcpListener;
use std::time::Duration;

use nix::sys::signal::Signal;
use rdkafka::producer::{FutureRecord, Producer};
use serde_json::{Value, json};
use system_tests::kafka::{Partitioning, Transaction, send_with};
use system_tests::selections::{OwnedSelection, topic};
use system_tests::views::{TOPIC, event};
use system_tests::{Broker, Deployment, shared_postgres, wait_until};
use uuid::Uuid;

/// Returns the status of the views consumer, which is the first in the report.
async fn views_consumer(deployment: &Deployment) -> Value {
    deployment.report("status").await["consumers"][0].take()
}

#[tokio::test]
async fn status_shows_a_stopped_consumer_and_a_refused_row_and_what_it_can_without_kafka() {
    let mut deployment = Deployment::new().await;
    let created_topic = deployment.topic(&topic("created"));
    deployment.kafka.create_topic(&created_topic, &[("max.message.bytes", "100")]).await;
    let views_topic = deployment.create_topic(TOPIC).await;
    let events = [event(Uuid::max(), 1), event(Uuid::max(), 2), json!("poison")];
    deployment.kafka.send_transactions(&views_topic, &[Transaction::Committed(&events)]).await;

    let api = deployment.serve("api,relay").await;
    OwnedSelection::create(&api, "Too large").await;
    wait_until("a row is refused", async || deployment.report("status").await["outbox"]["refused"] == 1)
        .await;

    // The lag consists of the three records and the transaction's tombstone.
    let stopped = views_consumer(&deployment).await;
    assert_eq!(stopped["consumer"], "views");
    assert_eq!(
        stopped["partitions"][0],
        json!({"topic": views_topic, "partition": 0, "offset": 0, "lag": 4})
    );
    assert!(stopped["waitingSince"].is_string(), "{stopped}");

    let text = deployment.run("status").await.stdout;
    for expected in ["views       4 behind", "size too large", "! Kafka refuses 1"] {
        assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
    }

    let _consumer = deployment.serve("views").await;
    wait_until("the lag is gone", async || views_consumer(&deployment).await["lag"] == 0).await;

    // This listener never responds, so Kafka appears to be unreachable.
    let silent_broker = TcpListener::bind("127.0.0.1:0").unwrap();
    deployment.set("PIN_KAFKA_BROKERS", &silent_broker.local_addr().unwrap().to_string());
    let report = deployment.run("status --json").await.json_with_status(1);
    assert!(report["consumers"].is_null(), "{report}");
    assert!(report["problems"][0].as_str().unwrap().contains("Kafka"), "{report}");
    assert_eq!(report["deadLetters"], json!([{"consumer": "views", "code": "MALFORMED_EVENT", "count": 1}]));
}

#[tokio::test]
async fn a_broker_that_is_slow_to_take_over_a_partition_is_no_outage_of_kafka() {
    let broker = Broker::start();
    let deployment = Deployment::on(&shared_postgres(), &broker.address).await;
    deployment.run("migrate").await;
    let views_topic = deployment.create_topic(TOPIC).await;
    deployment.kafka.send_in_order(&views_topic, &[event(Uuid::max(), 1)]).await;

    let slow_topic = deployment.topic(&topic("created"));
    let resume = broker.create_topic_and_stall(&slow_topic).await;
    let status = deployment.report("status").await;
    assert!(status["problems"].to_string().contains(&format!("without a leader: {slow_topic}[")), "{status}");
    assert_eq!(status["consumers"][0]["lag"], 1);
    assert_eq!(status["consumers"][0]["partitionsWithoutLeader"], 0);

    resume();
    wait_until("every partition has a leader", async || {
        !deployment.report("status").await["problems"].to_string().contains("without a leader")
    })
    .await;
}

#[tokio::test]
async fn records_behind_an_open_transaction_are_lag() {
    let deployment = Deployment::new().await;
    let views_topic = deployment.create_topic(TOPIC).await;
    // This applies the migrations.
    let _database = deployment.database().await;

    // The first record is in a transaction that stays open, and the second record follows it.
    let producer = deployment.kafka.producer(&[("transactional.id", &views_topic)]);
    producer.init_transactions(Duration::from_secs(60)).unwrap();
    producer.begin_transaction().unwrap();
    send_with(&producer, &views_topic, &[event(Uuid::max(), 1)], Partitioning::Fixed(0)).await;
    deployment.kafka.send_in_order(&views_topic, &[event(Uuid::max(), 2)]).await;

    let blocked = views_consumer(&deployment).await;
    assert_eq!(blocked["lag"], 2, "{blocked}");
    assert!(blocked["waitingSince"].is_string(), "{blocked}");
}

#[tokio::test]
async fn records_that_nobody_reads_are_a_problem_and_a_restart_is_not() {
    let deployment = Deployment::new().await;
    let views_topic = deployment.create_topic(TOPIC).await;
    let mut consumers = deployment.serve("views,popularity").await;
    let _others = deployment.serve("jobs,relay --disabled-roles actions,crm,funnel").await;
    deployment.wait_for_topics().await;
    deployment.kafka.send_in_order(&views_topic, &[event(Uuid::max(), 1)]).await;
    deployment.wait_until_consumed().await;
    wait_until("all is well", async || deployment.run("status --check").await.status == 0).await;

    consumers.stop(Signal::SIGTERM).await;
    deployment.kafka.send_in_order(&views_topic, &[event(Uuid::max(), 1)]).await;
    assert_eq!(views_consumer(&deployment).await["unattended"], false);

    // The follower waits for the counter, but it is running.
    let _follower = deployment.serve("popularity").await;
    deployment.wait_for_problem("Records wait for views, and nobody reads them").await;
    wait_until("only the counter is named", async || {
        let status = deployment.report("status").await;
        status["missingRoles"] == json!(["views"]) && !status["problems"].to_string().contains("popularity")
    })
    .await;
    assert_eq!(deployment.run("status --check").await.status, 1);
}

#[tokio::test]
async fn a_role_that_never_ran_is_a_problem_without_any_traffic() {
    let mut deployment = Deployment::empty().await;
    let unmigrated = deployment.run("status --json").await.json_with_status(1);
    assert!(
        unmigrated["postgresError"].as_str().unwrap().contains("run `pin-engagement migrate`"),
        "{unmigrated}"
    );

    deployment.set("PIN_DISABLED_ROLES", "popularity,actions,crm,funnel");
    let mut api = deployment.serve("api,relay,crm,dev-stats").await;
    deployment.wait_for_topics().await;
    wait_until("the relay is alive", async || {
        deployment.report("status").await["missingRoles"] == json!(["jobs", "views"])
    })
    .await;
    let check = deployment.run("status --check").await;
    assert!(
        check.status == 1 && check.stdout.contains("no instance runs, or that keep failing: jobs, views"),
        "{check:?}"
    );
    assert!(
        check.stdout.contains("Stored settings\n  PIN_DISABLED_ROLES=actions,crm,funnel,popularity"),
        "{check:?}"
    );
    api.wait_for_log(r#""roles":"relay""#).await;
    assert_eq!(api.log().matches(r#""roles":"#).count(), 1, "{}", api.log());

    let _workers = deployment.serve("jobs,views").await;
    wait_until("all is well", async || deployment.run("status --check").await.status == 0).await;
}

#[tokio::test]
async fn a_follower_is_late_only_if_the_counter_is_not() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    let an_hour_ago = (time::OffsetDateTime::now_utc().unix_timestamp() - 3600) * 1000;
    let payload = event(Uuid::max(), 1).to_string();
    let record = FutureRecord::<(), _>::to(&topic).timestamp(an_hour_ago).payload(&payload);
    deployment.kafka.producer(&[]).send(record, Duration::from_secs(60)).await.unwrap();

    let problems = async || deployment.report("status").await["problems"].to_string();
    let before = problems().await;
    assert!(before.contains("views is 60 min behind") && !before.contains("popularity is"), "{before}");
    deployment.catch_up("views").await;
    assert!(problems().await.contains("popularity is 6"));
}

#[tokio::test]
async fn an_outage_of_kafka_is_logged_once_and_not_by_every_client_at_every_attempt() {
    let mut deployment = Deployment::new().await;
    let closed_port = local_services::reserve_port().unwrap();
    deployment.set("PIN_KAFKA_BROKERS", &format!("127.0.0.1:{closed_port}"));
    let instance = deployment.serve("api,relay,jobs,views,popularity,actions,crm,funnel").await;
    let failures = r#"pin_worker_failures_total{worker="topics"}"#;
    wait_until("several attempts have failed", async || instance.metric(failures).await >= Some(4.0)).await;

    let log = instance.log();
    assert!(log.contains("Connection refused") && log.contains("step failed"), "{log}");
    assert!(log.lines().count() < 40, "{log}");
}
