//! What happens to records that cannot be applied.

use serde_json::json;
use system_tests::views::{TOPIC, event};
use system_tests::{Deployment, wait_until};
use uuid::Uuid;

const OBJECT: Uuid = Uuid::from_u128(1);

#[tokio::test]
async fn a_retry_counts_a_view_once_after_its_limit_is_raised() {
    let mut deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    let events = [event(OBJECT, 90_000), event(OBJECT, 90_001), event(OBJECT, 200_000), event(OBJECT, -1)];
    deployment.kafka.send_in_order(&topic, &events).await;
    let api = deployment.serve("api,views").await;
    wait_until("there are four letters", async || deployment.open_dead_letters().await.len() == 4).await;

    // No letter has the id 404, so the first command discards nothing.
    let letters = deployment.open_dead_letters().await;
    let discarded_id = &letters[1]["id"];
    assert_eq!(deployment.run(&format!("dlq discard {discarded_id} 404")).await.status, 1);
    assert_eq!(deployment.report(&format!("dlq discard {discarded_id}")).await, json!({"discarded": 1}));

    deployment.set("PIN_VIEW_MAX_DURATION_SECONDS", "100000");
    assert_eq!(deployment.report("dlq retry --consumer crm").await, json!({"retried": 0, "stillOpen": 0}));
    assert_eq!(deployment.report("dlq retry --limit 1").await, json!({"retried": 1, "stillOpen": 0}));

    // This simulates a retry that was killed after it applied the view, but before it closed the letter.
    deployment.sql("UPDATE engagement.dead_letters SET state = 'open' WHERE state = 'retried'").await;
    let retry = deployment.run("dlq retry --json --code view_duration_too_long").await;
    assert_eq!(retry.json_with_status(1), json!({"retried": 1, "stillOpen": 1}));

    let stats = api.view_stats(OBJECT).await;
    assert_eq!(stats["viewsCount"], 1);
    assert_eq!(stats["totalDurationSeconds"], json!(90_000.0));

    let still_open = deployment.open_dead_letters().await;
    let detail = still_open[0]["detail"].as_str().unwrap();
    assert!(detail.ends_with("limit of 100000"), "{detail}");

    let discarded = deployment.report(&format!("dlq show {discarded_id}")).await;
    assert_eq!(discarded["state"], "discarded");
    assert_eq!(deployment.outbox_depth().await, 2, "only the open letters have a copy waiting");
}

#[tokio::test]
async fn no_record_and_no_missing_topic_stops_a_partition_and_the_copies_follow() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_NO_CREATE_TOPICS", "true");
    let topic = deployment.create_topic(TOPIC).await;

    let unprintable: &[u8] = b"\0\x1b[2J\xc2\x9b\xff";
    let huge = vec![b'x'; 1_048_450];
    for value in [Some(unprintable), Some(huge.as_slice()), None] {
        deployment.kafka.send_bytes(&topic, unprintable, unprintable, value).await;
    }
    deployment.kafka.send_in_order(&topic, &[event(OBJECT, 1)]).await;
    let _service = deployment.serve("views,relay").await;
    deployment.wait_until_counted(1).await;

    // The key, the header and the value are all escaped for the terminal.
    let letters = deployment.open_dead_letters().await;
    let show_first_letter = format!("dlq show {}", letters[0]["id"]);
    let shown = deployment.run(&show_first_letter).await.stdout;
    assert_eq!(shown.matches(r"\0\u{1b}[2J\u{9b}\xff").count(), 3, "{shown}");
    assert_eq!(deployment.report(&show_first_letter).await["value"]["base64"], "ABtbMkrCm/8=");

    // The relay publishes the copies as soon as their topic exists.
    let dead_letter_topic = deployment.create_topic(&format!("{TOPIC}.dlq")).await;
    deployment.wait_until_published().await;
    let mut copies = deployment.kafka.read(&dead_letter_topic);
    copies.sort_by_key(|copy| copy.headers["dlq-offset"].clone());

    let values: Vec<_> = copies.iter().map(|copy| copy.value.as_deref()).collect();
    assert_eq!(values, [Some(unprintable), None, None]);
    for copy in &copies {
        assert_eq!(copy.key, unprintable);
    }

    let headers = &copies[2].headers;
    assert_eq!(headers["dlq-consumer"], "views");
    assert_eq!(headers["dlq-code"], "MALFORMED_EVENT");
    assert_eq!(headers["dlq-detail"], "the record has no value");
    assert_eq!(headers["dlq-topic"], topic);
    assert_eq!(headers["dlq-partition"], "0");
    assert_eq!(headers["dlq-offset"], "2");
}

#[tokio::test]
async fn a_discard_can_be_undone_and_a_dry_run_changes_nothing() {
    let mut deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    let wrapped = json!({"schema": null, "payload": event(OBJECT, 90_000).to_string()});
    deployment.kafka.send_in_order(&topic, &[wrapped.clone(), event(OBJECT, -1)]).await;
    let _consumer = deployment.serve("views").await;
    wait_until("there are two letters", async || deployment.open_dead_letters().await.len() == 2).await;
    assert_eq!(deployment.report("dlq show 1").await["value"]["text"], wrapped.to_string());

    assert_eq!(deployment.report("dlq discard --dry-run").await, json!({"discarded": 2}));
    let mut on_terminal = deployment.command("dlq discard");
    let terminal = nix::pty::openpty(None, None).unwrap();
    nix::unistd::write(&terminal.master, b"n\n").unwrap();
    let declined = on_terminal.stdin(terminal.slave).output().await.unwrap();
    assert!(String::from_utf8_lossy(&declined.stderr).contains("not confirmed"), "{declined:?}");
    assert_eq!(deployment.report("dlq discard").await, json!({"discarded": 2}));

    assert_eq!(deployment.report("dlq reopen --dry-run").await, json!({"reopened": 2}));
    assert_eq!(deployment.report("dlq reopen --code VIEW_DURATION_TOO_LONG").await, json!({"reopened": 1}));
    let discarded = deployment.report("dlq list --state discarded").await;
    assert_eq!(
        (discarded.as_array().unwrap().len(), &discarded[0]["code"]),
        (1, &json!("VIEW_NEGATIVE_DURATION"))
    );

    assert_eq!(deployment.run("dlq retry --dry-run --json").await.json_with_status(1)["stillOpen"], 1);
    deployment.set("PIN_VIEW_MAX_DURATION_SECONDS", "100000");
    assert_eq!(deployment.report("dlq retry --dry-run").await["retried"], 1);
    assert_eq!(deployment.counted_views().await, 0);
    assert_eq!(deployment.report("dlq retry").await["retried"], 1);
    assert_eq!(deployment.counted_views().await, 1);
}
