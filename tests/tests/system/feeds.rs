//! The three consumers of selection events, and the `replay` command.

use std::sync::Arc;

use itertools::Itertools;
use messaging::consuming::{Partition, Record, RecordSource, handler};
use serde_json::{Value, json};
use system_tests::kafka::{Partitioning, Transaction, send_with};
use system_tests::selections::{OwnedSelection, event, topic};
use system_tests::{Deployment, Instance, wait_until};
use usecases::feeds::ActionDecoder;
use uuid::Uuid;

const COUNT_ADDITIONS: &str = "SELECT count(*) FROM dev_stats.selection_additions";

/// Reads every item of a list, in pages of two.
async fn all_items(api: &Instance, path: &str) -> Vec<Value> {
    api.all_items(&format!("/api/internal/{path}?limit=2")).await
}

async fn owner_actions(api: &Instance, selection: OwnedSelection) -> Vec<Value> {
    all_items(api, &format!("user-activity/users/{}/actions", selection.owner)).await
}

async fn lead_feed(api: &Instance, selection: OwnedSelection, investor: Uuid) -> Vec<Value> {
    all_items(api, &format!("crm/agents/{}/investors/{investor}/feed", selection.owner)).await
}

async fn funnel_count(api: &Instance, object: Uuid) -> Value {
    let path = format!("/api/internal/dev-stats/property-objects/selections?ids={object}");
    let mut funnel = api.get(&path).await.expect_status(200);
    funnel["items"][0]["selectionsCount"].take()
}

fn action_types(actions: &[Value]) -> Vec<&Value> {
    actions.iter().map(|action| &action["type"]).collect()
}

#[tokio::test]
async fn a_shared_selection_shows_in_the_actions_the_lead_feed_and_the_funnel() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api,relay,actions,crm,funnel").await;
    let investor = Uuid::new_v4();
    let object = Uuid::from_u128(7);

    let selection = OwnedSelection::create(&api, "У реки").await;
    selection.set_items(&api, [object.as_u128()]).await.expect_status(200);
    let shared = selection.request(&api, "POST", "/share").json(json!({"investorId": investor})).await;
    assert!(shared.status < 300, "{shared:?}");
    selection.rename(&api, "<b>Later</b>").await.expect_status(200);

    wait_until("there are five actions", async || owner_actions(&api, selection).await.len() == 5).await;
    wait_until("the feed has an entry", async || lead_feed(&api, selection, investor).await.len() == 1).await;
    wait_until("the funnel counts the selection", async || funnel_count(&api, object).await == 1).await;

    let actions = owner_actions(&api, selection).await;
    assert_eq!(
        action_types(&actions),
        ["UpdateSelection", "ShareSelection", "AddToSelection", "UpdateSelection", "CreateSelection"]
    );
    for action in &actions {
        assert_eq!(action["selectionName"], "<b>Later</b>");
        assert_eq!(action["selectionDeleted"], false);
    }
    assert_eq!(actions[2]["propertyObjectId"], json!(object));

    // The feed keeps the name that the selection had when it was shared.
    let share_action = &actions[1];
    let expected_entry = json!({
        "selectionDeleted": false,
        "linkWithdrawn": false,
        "type": "SelectionAttached",
        "selectionId": selection.id,
        "selectionName": "У реки",
        "occurredAt": share_action["occurredAt"],
        "sourceMessageId": share_action["sourceMessageId"],
    });
    assert_eq!(lead_feed(&api, selection, investor).await, [expected_entry]);
}

#[tokio::test]
async fn actions_of_a_newer_release_are_left_out_and_do_not_end_the_list() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let selection = OwnedSelection::random();

    let insert = format!(
        "INSERT INTO user_activity.user_actions
             (source_message_id, occurred_at, version, type, user_id, selection_id)
         SELECT gen_random_uuid(), now(), version,
             CASE WHEN version IN (1, 2, 7) THEN 'UpdateSelection' ELSE 'New' END, '{}', '{}'
         FROM generate_series(1, 9) version",
        selection.owner, selection.id
    );
    deployment.sql(&insert).await;

    let actions = owner_actions(&api, selection).await;
    assert_eq!(action_types(&actions), ["UpdateSelection"; 3]);
}

/// The test calls the handler directly, because Kafka would choose the order among topics itself.
#[tokio::test(flavor = "multi_thread")]
async fn every_order_of_arrival_with_repeats_gives_the_same_actions() {
    let deployment = Deployment::new().await;
    let handler = handler(ActionDecoder, Arc::new(deployment.database().await));
    let api = deployment.serve("api").await;
    let expected_types =
        ["DeleteSelection", "UpdateSelection", "ShareSelection", "AddToSelection", "CreateSelection"];

    for order in (0..5).permutations(5) {
        for seconds_apart in [0, 1] {
            let selection = OwnedSelection::random();
            let records =
                order.iter().map(|&index| history_record(selection, index, seconds_apart)).collect_vec();

            // The records arrive one by one, and then again in a single batch.
            for records in records.chunks(1).chain([&records[..]]) {
                let mut batch = handler.clone().begin("actions");
                batch.add(records);
                batch.commit(&[], RecordSource::InMemory(records)).await.unwrap();
            }

            let actions = owner_actions(&api, selection).await;
            assert_eq!(action_types(&actions), expected_types, "{order:?}");
            for action in &actions {
                assert_eq!(action["selectionName"], "Last", "{order:?}");
                assert_eq!(action["selectionDeleted"], true, "{order:?}");
            }
        }
    }
}

/// Builds the record of one of the five events that lead from a selection's creation to its deletion.
fn history_record(selection: OwnedSelection, index: usize, seconds_apart: usize) -> Record {
    let history =
        [("created", "First"), ("item-added", ""), ("shared", "First"), ("updated", "Last"), ("deleted", "")];
    let (kind, name) = history[index];

    let mut body = event(selection, index as i64 + 1, name);
    body["OccurredAt"] = json!(format!("2026-03-01T09:00:0{}Z", index * seconds_apart));
    Record {
        partition: Partition { topic: topic(kind).into(), index: 0 },
        offset: 0,
        timestamp: 0,
        key: None,
        value: Some(body.to_string().into()),
        headers: vec![],
    }
}

#[tokio::test]
async fn each_consumer_applies_a_message_once_and_validates_it_independently() {
    let deployment = Deployment::new().await;
    let selection = OwnedSelection::random();
    let shared_topic = deployment.create_topic(&topic("shared")).await;

    let valid = event(selection, 1, "Sent");
    let mut unknown_action = event(selection, 2, "Unknown");
    unknown_action["Action"] = json!("Printed");
    let nul_in_name = event(selection, 3, "a\0");

    // A .NET producer may send the same event with a byte order mark and with names in camel case.
    let valid_from_dotnet = format!("\u{feff}{}", valid.to_string().replace("\"Message", "\"message"));
    deployment.kafka.send_bytes(&shared_topic, b"", b"", Some(valid_from_dotnet.as_bytes())).await;
    deployment.kafka.send_in_order(&shared_topic, &[valid, unknown_action, nul_in_name]).await;

    let api = deployment.serve("api,actions,crm").await;
    wait_until("there are three letters", async || deployment.open_dead_letters().await.len() == 3).await;

    let letters = deployment.open_dead_letters().await;
    let summaries = letters.iter().map(summarize_letter).sorted().collect_vec();
    assert_eq!(
        summaries,
        ["actions 3 MALFORMED_EVENT", "crm 2 CRM_SELECTION_UNKNOWN_ACTION", "crm 3 MALFORMED_EVENT"]
    );

    let feed = lead_feed(&api, selection, selection.id).await;
    assert_eq!(feed.len(), 1);
    assert_eq!(feed[0]["occurredAt"], "2026-03-01T09:00:00.123456Z");
    assert_eq!(owner_actions(&api, selection).await.len(), 2);
}

fn summarize_letter(letter: &Value) -> String {
    let consumer = letter["consumer"].as_str().unwrap();
    let offset = &letter["offset"];
    let code = letter["code"].as_str().unwrap();
    format!("{consumer} {offset} {code}")
}

#[tokio::test]
async fn a_replay_restores_the_funnel_beside_live_traffic_and_a_second_changes_nothing() {
    let deployment = Deployment::new().await;
    let selection = OwnedSelection::random();
    let added_topic = deployment.create_topic(&topic("item-added")).await;
    let new_events = |count| (0..count).map(|version| event(selection, version, "")).collect_vec();

    // Two of the events are about the same item, so the funnel counts them once.
    let mut committed = new_events(300);
    committed[1]["SelectionItemId"] = committed[0]["SelectionItemId"].clone();
    committed.push(json!("poison"));
    let aborted = new_events(5);
    let transactions = [Transaction::Committed(&committed), Transaction::Aborted(&aborted)];
    deployment.kafka.send_transactions(&added_topic, &transactions).await;

    let api = deployment.serve("api,funnel").await;
    wait_until("the consumer has caught up", async || deployment.open_dead_letters().await.len() == 1).await;
    assert_eq!(funnel_count(&api, selection.id).await, 299);

    // The first replay restores the deleted rows while new events arrive.
    deployment.sql("DELETE FROM dev_stats.selection_additions").await;
    let live_events = new_events(200);
    let producer = deployment.kafka.producer(&[]);
    let live_traffic = send_with(&producer, &added_topic, &live_events, Partitioning::Fixed(1));
    let (first_replay, ()) = tokio::join!(deployment.report("replay --consumer funnel"), live_traffic);
    assert!(first_replay["applied"].as_u64() >= Some(300), "{first_replay}");
    wait_until("the live events are applied", async || deployment.number(COUNT_ADDITIONS).await == 500).await;

    let second_replay = deployment.report("replay --consumer funnel").await;
    assert_eq!(
        second_replay,
        json!({"read": 501, "applied": 0, "setAside": 1, "newDeadLetters": 0, "deletedFromTopics": 0})
    );
    assert_eq!(funnel_count(&api, selection.id).await, 499);
    assert_eq!(deployment.open_dead_letters().await.len(), 1);

    deployment.run("replay --consumer views").await.assert_error(2, "views rebuild");
}
