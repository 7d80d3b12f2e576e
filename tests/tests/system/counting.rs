//! Valid records from real producers reach the counters, and invalid records do not.

use rdkafka::message::{Header, OwnedHeaders};
use rdkafka::producer::FutureRecord;
use rdkafka::util::Timeout;
use serde_json::{Value, json};
use system_tests::kafka::{Partitioning, Transaction, send_with};
use system_tests::views::{LEDGER, TOPIC, event};
use system_tests::{Deployment, wait_until};
use uuid::Uuid;

const OBJECT: Uuid = Uuid::from_u128(7);
const LOST_RECORDS: &str = r#"pin_consumer_records_lost_total{consumer="views"}"#;
const REPEATED_RECORDS: &str = r#"pin_consumer_records_total{consumer="views",outcome="repeat"}"#;
const UNKNOWN_VERSIONS: &str = r#"pin_consumer_unknown_contract_versions_total{consumer="views"}"#;

/// Returns the value that each letter has in the field `name`.
fn field_values<'a>(letters: &'a [Value], name: &str) -> Vec<&'a Value> {
    letters.iter().map(|letter| &letter[name]).collect()
}

#[tokio::test]
async fn any_compression_counts_and_an_aborted_transaction_does_not() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    let object = Uuid::new_v4();

    for codec in ["gzip", "snappy", "lz4", "zstd"] {
        let mut compressible = event(object, 1);
        compressible["Padding"] = json!("x".repeat(2000));
        let producer = deployment.kafka.producer(&[("compression.type", codec)]);
        send_with(&producer, &topic, &[compressible], Partitioning::Fixed(0)).await;
    }
    let transactions =
        [Transaction::Aborted(&[event(object, 1000)]), Transaction::Committed(&[event(object, 10)])];
    deployment.kafka.send_transactions(&topic, &transactions).await;

    // Six records and two transaction markers take up eight offsets.
    let instance = deployment.serve("api,views").await;
    let offset_query = "SELECT coalesce(sum(next_offset), 0)::bigint FROM engagement.consumer_offsets";
    wait_until("the offset is past the last marker", async || deployment.number(offset_query).await == 8)
        .await;

    let stats = instance.view_stats(object).await;
    assert_eq!(stats["viewsCount"], 5);
    assert_eq!(stats["totalDurationSeconds"], json!(14.0));
    assert_eq!(instance.metric(LOST_RECORDS).await, Some(0.0));
}

#[tokio::test]
async fn poison_is_recorded_once_with_its_bytes_and_its_neighbours_count() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    let object = Uuid::new_v4();

    let negative = event(object, -1);
    let mut corrected = event(object, 5);
    corrected["PropertyObjectViewId"] = negative["PropertyObjectViewId"].clone();
    deployment.kafka.send_in_order(&topic, &[event(object, 1), negative]).await;
    send_a_binary_record_without_a_value(&deployment, &topic).await;
    deployment.kafka.send_in_order(&topic, &[corrected]).await;

    let instance = deployment.serve("api,views").await;
    deployment.wait_until_counted(2).await;

    deployment.sql("DELETE FROM engagement.consumer_offsets").await;
    wait_until("everything is read again", async || instance.metric(REPEATED_RECORDS).await >= Some(2.0))
        .await;

    let letters = deployment.open_dead_letters().await;
    assert_eq!(field_values(&letters, "code"), ["VIEW_NEGATIVE_DURATION", "MALFORMED_EVENT"]);
    assert_eq!(field_values(&letters, "offset"), [1, 2]);

    let letters_with_the_same_bytes = r"SELECT count(*) FROM engagement.dead_letters
        WHERE value IS NULL AND key = '\x6b00' AND header_names[1] = '\xff' AND header_values[1] = '\x00'";
    assert_eq!(deployment.number(letters_with_the_same_bytes).await, 1);
    assert_eq!(instance.view_stats(object).await["totalDurationSeconds"], 6.0);
}

/// The record's key and header contain bytes that PostgreSQL cannot store as text.
async fn send_a_binary_record_without_a_value(deployment: &Deployment, topic: &str) {
    #[allow(unsafe_code, invalid_from_utf8_unchecked)]
    // SAFETY: rdkafka passes the name's bytes to C and never reads them as text.
    let name = unsafe { str::from_utf8_unchecked(b"\xff") };
    let headers = OwnedHeaders::new().insert(Header { key: name, value: Some(b"\0") });
    let record = FutureRecord::<_, ()>::to(topic).partition(0).key(b"k\0").headers(headers);
    deployment.kafka.producer(&[]).send(record, Timeout::Never).await.unwrap();
}

#[tokio::test]
async fn a_data_error_from_the_database_is_narrowed_down_to_its_record() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;

    let constraint = format!("ALTER TABLE {LEDGER} ADD CHECK (duration_microseconds NOT IN (13e6, 31e6))");
    deployment.sql(&constraint).await;
    let events: Vec<_> = (0..50).map(|seconds| event(OBJECT, seconds)).collect();
    deployment.kafka.send_in_order(&topic, &events).await;

    let _instance = deployment.serve("views").await;
    wait_until("two letters are recorded", async || deployment.open_dead_letters().await.len() == 2).await;

    let letters = deployment.open_dead_letters().await;
    assert_eq!(field_values(&letters, "offset"), [13, 31]);
    deployment.wait_until_counted(48).await;
}

#[tokio::test]
async fn another_contract_version_is_counted_and_warned_about_once() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    let instance = deployment.serve("views").await;

    for (sent_count, version) in (1..).zip([json!(2), Value::Null, json!("1")]) {
        let mut view = event(OBJECT, 1);
        view["ContractVersion"] = version;
        deployment.kafka.send_in_order(&topic, &[view]).await;
        deployment.wait_until_counted(sent_count).await;
    }

    assert!(instance.metric(UNKNOWN_VERSIONS).await >= Some(2.0));
    assert_eq!(instance.log().matches("ContractVersion is missing or not 1").count(), 1);
}

#[tokio::test]
async fn records_that_retention_removed_unread_are_reported() {
    for removed_count in [6, 10] {
        let deployment = Deployment::new().await;
        let topic = deployment.create_topic(TOPIC).await;
        let events: Vec<_> = (0..10).map(|_| event(OBJECT, 1)).collect();
        deployment.kafka.send_in_order(&topic, &events).await;
        deployment.kafka.delete_before(&topic, removed_count).await;

        let mut instance = deployment.serve("views").await;
        instance.wait_for_log("retention removed records").await;
        assert_eq!(instance.metric(LOST_RECORDS).await, Some(removed_count as f64));
        deployment.wait_until_counted(10 - removed_count).await;
    }
}
