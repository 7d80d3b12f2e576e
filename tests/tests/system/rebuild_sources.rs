//! Which event a rebuild takes for a view, and which limit it applies.

use nix::sys::signal::Signal;
use system_tests::kafka::{Partitioning, send_with};
use system_tests::views::{COUNTERS, LEDGER, TOPIC, event, file, with};
use system_tests::{Deployment, wait_until};
use uuid::Uuid;

const FLAT: Uuid = Uuid::from_u128(1);

async fn deployment_with_topic() -> Deployment {
    let deployment = Deployment::new().await;
    deployment.create_topic(TOPIC).await;
    deployment
}

async fn rebuild_from_nothing(deployment: &Deployment, flags: &str) -> (i64, i64) {
    deployment.sql(&format!("TRUNCATE {LEDGER}, {COUNTERS}")).await;
    deployment.report(&format!("views rebuild{flags}")).await;
    deployment.counter(FLAT).await
}

#[tokio::test]
async fn a_repeat_does_not_beat_an_event_that_the_topic_has_lost() {
    let deployment = deployment_with_topic().await;
    let topic = deployment.topic(TOPIC);
    let view = event(FLAT, 10);
    let repeat = [with(view.clone(), "DurationSeconds", 5000)];
    let facts = file([view.clone()]);
    deployment.send_views(&[view]).await;
    deployment.catch_up("views").await;
    let assert_kept = async || {
        let report = deployment.report("views rebuild").await;
        assert_eq!(deployment.counter(FLAT).await, (1, 10));
        assert_eq!(report["sources"]["ledger"]["topicDisagrees"], 1);
    };

    deployment.kafka.delete_before(&topic, 1).await;
    deployment.send_views(&repeat).await;
    assert_kept().await;

    deployment.sql(&format!("TRUNCATE {LEDGER}")).await;
    deployment.report(&format!("views rebuild --facts {}", facts.path().display())).await;
    assert_kept().await;

    // In a topic that was created again, no offset shows the loss.
    deployment.kafka.delete_topic(&topic).await;
    deployment.create_topic(TOPIC).await;
    deployment.send_views(&repeat).await;
    assert_kept().await;
    deployment.catch_up("views").await;
    assert_kept().await;
}

#[tokio::test]
async fn without_a_ledger_the_event_that_was_sent_first_counts_in_any_partition() {
    let deployment = deployment_with_topic().await;
    deployment.run("migrate").await;
    let producer = deployment.kafka.producer(&[]);
    for [first, second] in [[0, 5], [5, 0]] {
        let view = event(FLAT, 10);
        let repeat = with(view.clone(), "DurationSeconds", 5000);
        for (partition, event) in [(first, view), (second, repeat)] {
            send_with(&producer, &deployment.topic(TOPIC), &[event], Partitioning::Fixed(partition)).await;
        }
    }
    assert_eq!(rebuild_from_nothing(&deployment, "").await, (2, 20));
}

#[tokio::test]
async fn instances_and_commands_take_the_limit_from_the_database_and_a_flag_wins() {
    let deployment = deployment_with_topic().await;
    let mut untold = deployment.serve("views").await;
    let mut told = deployment.serve("api --view-max-duration-seconds 200000").await;
    deployment.send_views(&[event(FLAT, 1)]).await;
    untold.wait_for_log("took the limits from the database").await;
    told.stop(Signal::SIGTERM).await;
    deployment.send_views(&[event(FLAT, 100_000), event(FLAT, 300_000)]).await;
    wait_until("a letter is stored", async || deployment.open_dead_letters().await.len() == 1).await;
    assert_eq!(deployment.counter(FLAT).await, (2, 100_001));
    untold.stop(Signal::SIGTERM).await;
    assert_eq!(rebuild_from_nothing(&deployment, "").await, (2, 100_001));

    // Neither a retry's higher limit nor a lower one for later views changes what has counted.
    deployment.report("dlq retry --view-max-duration-seconds 300000").await;
    deployment.serve("api --view-max-duration-seconds 60").await.stop(Signal::SIGTERM).await;
    deployment.send_views(&[event(FLAT, 61)]).await;
    assert_eq!(rebuild_from_nothing(&deployment, "").await, (3, 400_001));
    assert_eq!(rebuild_from_nothing(&deployment, " --view-max-duration-seconds 100").await, (2, 62));
}
