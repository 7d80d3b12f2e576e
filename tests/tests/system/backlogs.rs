//! Under a backlog, a lane gathers several deliveries into one transaction.

use itertools::Itertools;
use serde_json::Value;
use system_tests::views::{LEDGER, TOPIC, event, with};
use system_tests::{Deployment, wait_until};
use uuid::Uuid;

const OBJECT: Uuid = Uuid::from_u128(1);
/// A lane polls at most this many records at once.
const DELIVERY: i64 = 2000;
const BACKLOG: i64 = 4 * DELIVERY;

fn views_of_one_second() -> Vec<Value> {
    (0..BACKLOG).map(|_| event(OBJECT, 1)).collect()
}

async fn deployment_with_backlog(events: &[Value]) -> Deployment {
    let deployment = Deployment::new().await;
    deployment.create_topic(TOPIC).await;
    deployment.send_views(events).await;
    deployment
}

#[tokio::test]
async fn a_backlog_shares_transactions_and_the_first_event_of_a_view_still_wins() {
    let mut events = views_of_one_second();
    events.insert(DELIVERY as usize + 1, with(events[0].clone(), "DurationSeconds", 500));
    let mut deployment = deployment_with_backlog(&events).await;
    // A second lane may join late and be given records again, which would be repeats too.
    deployment.set("PIN_CONSUMER_LANES", "1");

    let instance = deployment.serve("views").await;
    let repeats = r#"pin_consumer_records_total{consumer="views",outcome="repeat"}"#;
    deployment.wait_until_counted(BACKLOG).await;
    wait_until("the repeat is reported", async || instance.metric(repeats).await == Some(1.0)).await;

    assert_eq!(deployment.counter(OBJECT).await, (BACKLOG, BACKLOG));
    let largest_transaction =
        format!("SELECT count(*) FROM {LEDGER} GROUP BY xmin::text ORDER BY 1 DESC LIMIT 1");
    assert!(deployment.number(&largest_transaction).await > DELIVERY);
}

#[tokio::test]
async fn bad_records_in_a_backlog_become_letters_and_a_discarded_one_stays_out_when_it_is_read_again() {
    let mut events = views_of_one_second();
    events[10] = event(OBJECT, 13);
    events[5000] = event(OBJECT, -1);
    let deployment = deployment_with_backlog(&events).await;
    deployment
        .sql(&format!("ALTER TABLE {LEDGER} ADD CONSTRAINT unlucky CHECK (duration_microseconds <> 13e6)"))
        .await;

    let _instance = deployment.serve("views").await;
    deployment.wait_until_consumed_by("views").await;
    let letters = deployment.open_dead_letters().await;
    assert_eq!(letters.iter().map(|letter| &letter["offset"]).collect_vec(), [10, 5000]);
    assert_eq!(deployment.counter(OBJECT).await, (BACKLOG - 2, BACKLOG - 2));

    deployment.report("dlq discard").await;
    deployment
        .sql(&format!(
            "ALTER TABLE {LEDGER} DROP CONSTRAINT unlucky; DELETE FROM engagement.consumer_offsets"
        ))
        .await;
    let offset = "SELECT coalesce(sum(next_offset), 0)::bigint FROM engagement.consumer_offsets";
    wait_until("everything is read again", async || deployment.number(offset).await == BACKLOG).await;
    assert_eq!(deployment.counter(OBJECT).await, (BACKLOG - 2, BACKLOG - 2));
}
