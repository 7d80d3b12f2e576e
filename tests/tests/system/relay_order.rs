//! No record of a key arrives before an earlier one, although many of them are in flight together.
//!
//! `PIN_ORDER_TRIALS` sets how many times each case is tried.

use std::time::Duration;

use system_tests::outbox::first_deliveries;
use system_tests::{Broker, Deployment, shared_postgres, wait_until};

const ROWS: i32 = 1000;
const OTHER_KEYS: i32 = 12;
const MIDDLE: i32 = 500;

/// The number of the row that is too large, for each trial.
fn large_rows() -> impl Iterator<Item = i32> {
    let trials = std::env::var("PIN_ORDER_TRIALS").map_or(1, |trials| trials.parse().unwrap());
    std::iter::repeat_n([1, MIDDLE], trials).flatten()
}

/// A topic of its own, with one key whose row number `large` is too large for it.
struct Trial<'a> {
    deployment: &'a Deployment,
    topic: String,
    large: i32,
}

impl<'a> Trial<'a> {
    async fn new(deployment: &'a Deployment, large: i32) -> Self {
        let topic = deployment.topic(&uuid::Uuid::new_v4().to_string());
        deployment.kafka.create_topic(&topic, &[("max.message.bytes", "100000")]).await;
        Self { deployment, topic, large }
    }

    /// Makes the relay send a record to the key's partition.
    async fn warm_up(&self) {
        self.deployment.append_rows(&self.topic, "key", 0..=0, None).await;
        self.deployment.wait_until_published().await;
    }

    async fn append(&self) {
        self.deployment.append_rows(&self.topic, "key", 1..=ROWS, Some(self.large)).await;
        for other in 0..OTHER_KEYS {
            self.deployment.append_rows(&self.topic, &format!("other {other}"), 1..=3, None).await;
        }
    }

    fn delivered(&self) -> Vec<i32> {
        let mut numbers = first_deliveries(&self.deployment.kafka.read(&self.topic), "key");
        numbers.retain(|&number| number > 0);
        numbers
    }

    async fn assert_held_and_then_delivered_in_order(&self) {
        let deployment = self.deployment;
        let refused = "SELECT count(*) FROM engagement.outbox WHERE refusal LIKE '%too large%'";
        wait_until("the large row is refused", async || deployment.number(refused).await == 1).await;
        let other_rows = "SELECT count(*) FROM engagement.outbox WHERE key <> 'key'";
        wait_until("the other keys have left", async || deployment.number(other_rows).await == 0).await;
        assert_eq!(self.delivered(), Vec::from_iter(1..self.large));

        deployment.kafka.set_topic_config(&self.topic, "max.message.bytes", "1000000").await;
        deployment.wait_until_published().await;
        assert_eq!(self.delivered(), Vec::from_iter(1..=ROWS));
    }
}

#[tokio::test]
async fn a_fresh_producer_keeps_the_order_around_a_refused_record() {
    let deployment = Deployment::new().await;
    for large in large_rows() {
        let trial = Trial::new(&deployment, large).await;
        trial.append().await;
        let _relay = deployment.serve("relay").await;
        trial.assert_held_and_then_delivered_in_order().await;
    }
}

/// The broker is 5 ms away, so a producer that did not wait for answers would have many batches in flight.
#[tokio::test]
async fn a_distant_broker_that_forgets_producers_or_answers_too_late_gets_the_records_in_order() {
    let (broker, link) = Broker::start_behind_link(&[
        "producer.id.expiration.ms=1",
        "producer.id.expiration.check.interval.ms=10",
    ]);
    link.set_delay(Duration::from_millis(5));
    let deployment = Deployment::on(&shared_postgres(), &broker.address).await;
    let relay = deployment.serve("relay").await;
    let failures = async || relay.metric(r#"pin_worker_failures_total{worker="relay"}"#).await;

    for large in large_rows() {
        let trial = Trial::new(&deployment, large).await;
        trial.warm_up().await;
        trial.append().await;
        trial.assert_held_and_then_delivered_in_order().await;

        // This time the first batch times out, and reaches the broker afterwards.
        let trial = Trial::new(&deployment, large).await;
        trial.warm_up().await;
        let failures_before = failures().await;
        link.pause();
        trial.append().await;
        wait_until("a batch has timed out", async || failures().await > failures_before).await;
        link.resume();
        trial.assert_held_and_then_delivered_in_order().await;
    }
}

#[tokio::test]
async fn no_property_of_the_operator_splits_or_reverses_a_batch() {
    let text = "batch.num.messages=10\nbatch.size=1000\nretries=5\nqueuing.strategy=lifo\n";
    let mut deployment = Deployment::new().await;
    deployment.set_kafka_properties(text);
    let _relay = deployment.serve("relay").await;

    let trial = Trial::new(&deployment, MIDDLE).await;
    trial.warm_up().await;
    trial.append().await;
    trial.assert_held_and_then_delivered_in_order().await;
}

#[tokio::test]
async fn only_the_invalid_record_of_a_batch_is_blamed() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic("topic").await;
    deployment.append_rows(&topic, "key", 1..=20, None).await;
    // The broker refuses a timestamp that is over an hour ahead.
    deployment.sql("UPDATE engagement.outbox SET created_at = now() + interval '1 day' WHERE id = 10").await;

    deployment
        .sql(
            "CREATE TABLE blamed (id bigint);
             CREATE FUNCTION blame() RETURNS trigger AS 'BEGIN INSERT INTO blamed VALUES (new.id); RETURN new; END' LANGUAGE plpgsql;
             CREATE TRIGGER blame AFTER UPDATE OF refusal ON engagement.outbox FOR EACH ROW EXECUTE FUNCTION blame()",
        )
        .await;

    let _relay = deployment.serve("relay").await;
    deployment.wait_for_outbox_depth(11).await;
    let blamed =
        async |condition| deployment.number(&format!("SELECT count(*) FROM blamed WHERE {condition}")).await;
    wait_until("the row is refused", async || blamed("id = 10").await > 0).await;
    assert_eq!(blamed("id <> 10").await, 0);
}
