//! Erasures and adjustments come back from their copies on Kafka after the database was restored.

use nix::sys::signal::Signal;
use serde_json::json;
use system_tests::release::Release;
use system_tests::selections::OwnedSelection;
use system_tests::views::{TOPIC, VIEWS_PATH, event, file, view_by, with};
use system_tests::{Deployment, wait_until};
use time::Duration;
use uuid::Uuid;

const DECISIONS: &str = "pin.engagement.decision-copied.v1";
const ROLES: &str = "api,relay,views,popularity,actions --consumer-lanes 1";
const FLAT: Uuid = Uuid::from_u128(1);
const HOUSE: Uuid = Uuid::from_u128(2);
const PERSON: Uuid = Uuid::from_u128(0x6f1d2c3b_8a4e_4b6f_9c1d_2e3f4a5b6c7d);

async fn settle(deployment: &Deployment) {
    deployment.wait_until_published().await;
    for consumer in ["popularity", "actions"] {
        deployment.wait_until_consumed_by(consumer).await;
    }
}

fn holds(dump: &str, person: Uuid) -> bool {
    let in_bytes: String = person.to_string().bytes().map(|byte| format!("{byte:02x}")).collect();
    dump.contains(&person.to_string()) || dump.contains(&in_bytes)
}

#[tokio::test]
async fn an_erasure_is_applied_again_unaided_and_what_the_person_did_later_stays() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_TOPIC_RETENTION_DAYS", "30");
    let api = deployment.serve(ROLES).await;
    let only_in_a_letter = Uuid::new_v4();
    OwnedSelection { id: Uuid::new_v4(), owner: PERSON }
        .create_request(&api, "Secret")
        .await
        .expect_status(201);
    deployment.wait_until_published().await;
    deployment
        .send_views(&[
            view_by(PERSON, FLAT, Duration::ZERO),
            with(event(FLAT, -1), "UserId", only_in_a_letter),
        ])
        .await;
    settle(&deployment).await;
    let opening = json!({"propertyObjectId": FLAT});
    api.request("POST", VIEWS_PATH).as_user(PERSON).json(opening).await.expect_status(201);
    let dump = deployment.dump();
    assert!(holds(&dump, PERSON) && holds(&dump, only_in_a_letter));

    deployment.report(&format!("users erase {PERSON}")).await;
    api.request("DELETE", &format!("/api/internal/users/{only_in_a_letter}/personal-data"))
        .await
        .expect_status(200);
    deployment.send_views(&[view_by(PERSON, HOUSE, Duration::ZERO)]).await;
    settle(&deployment).await;
    drop(api);

    // Before the marker returns, the person makes a selection, the closer ends their old view, and the consumers
    // store the later view beside the old ones.
    deployment.restore(&dump).await;
    let early = deployment.serve("api,jobs --view-idle-seconds 1").await;
    OwnedSelection { id: Uuid::new_v4(), owner: PERSON }
        .create_request(&early, "New")
        .await
        .expect_status(201);
    deployment.wait_for_outbox_depth(2).await;
    drop(early);
    deployment.catch_up("views,popularity").await;
    let api = deployment.serve(ROLES).await;
    let rows = async || {
        let export = deployment.run(&format!("users export {PERSON}")).await.json_with_status(0);
        ["selections", "actions", "popularityViews"]
            .map(|category| export[category].as_array().unwrap().len())
    };
    wait_until("only the later selection and view are left", async || rows().await == [1, 1, 1]).await;
    settle(&deployment).await;
    deployment.wait_until_consumed_by("decisions").await;
    assert_eq!(rows().await, [1, 1, 1]);
    assert_eq!(api.audience(FLAT, "last7Days").await, (1, 1), "the erasure has ended one view anonymously");
    assert_eq!(api.audience(HOUSE, "last7Days").await, (1, 1));
    assert!(!holds(&deployment.dump(), only_in_a_letter));

    let topic = deployment.topic(DECISIONS);
    assert_eq!(deployment.kafka.topic_config(&topic, "retention.ms").await, "-1");
    assert!(deployment.kafka.read(&topic).iter().all(|copy| !holds(&copy.json().to_string(), PERSON)));
}

#[tokio::test]
async fn an_erasure_from_before_the_upgrade_is_copied_and_a_topic_that_is_lost_is_filled_again() {
    let deployment = Deployment::new().await;
    Release::named("bc5cfb5").restore(&deployment).await;
    // The release has erased this person. Its backup from before that would still hold them.
    let erased = Uuid::from_u128(0xa3);
    let backup = deployment.dump()
        + &format!(
            "DELETE FROM engagement.erasures;
             INSERT INTO user_activity.user_actions VALUES ('{erased}', now(), 1, 'CreateSelection', '{erased}', '{erased}')"
        );
    let mut relay = deployment.serve("relay").await;
    let topic = deployment.topic(DECISIONS);
    let has_marker =
        async || deployment.kafka.read(&topic).iter().any(|copy| copy.json()["Erasure"].is_object());
    wait_until("the marker is copied", has_marker).await;
    deployment.wait_until_consumed_by("decisions").await;
    relay.stop(Signal::SIGTERM).await;

    deployment.kafka.delete_topic(&topic).await;
    let mut relay = deployment.serve("relay").await;
    wait_until("the topic exists", async || deployment.kafka.partition_count(&topic) > 0).await;
    wait_until("the marker is copied again", has_marker).await;
    relay.stop(Signal::SIGTERM).await;

    deployment.restore(&backup).await;
    let _relay = deployment.serve("relay").await;
    let actions = format!("SELECT count(*) FROM user_activity.user_actions WHERE user_id = '{erased}'");
    wait_until("the person is erased again", async || deployment.number(&actions).await == 0).await;
}

#[tokio::test]
async fn lost_adjustments_are_named_until_a_repair_has_applied_them() {
    let deployment = Deployment::new().await;
    deployment.create_topic(TOPIC).await;
    let mut api = deployment.serve(ROLES).await;
    let scraped = |count| Vec::from_iter((0..count).map(|_| view_by(PERSON, FLAT, Duration::ZERO)));
    let adjust = async |command: &str| {
        deployment.report(&format!("views {command} --reason {PERSON} --allow-decrease")).await
    };
    let house = event(HOUSE, 7);
    deployment.send_views(&[scraped(2000), vec![house.clone()]].concat()).await;
    deployment.wait_until_counted(2001).await;
    adjust(&format!("void --object {HOUSE}")).await;
    let dump = deployment.dump();

    // The void has two parts, and some views that the backup has not counted.
    deployment.send_views(&scraped(50)).await;
    deployment.wait_until_counted(2050).await;
    adjust("undo 1").await;
    adjust(&format!("void --object {FLAT}")).await;
    let amendments = file([with(house, "DurationSeconds", 8)]);
    adjust(&format!("amend --facts {}", amendments.path().display())).await;
    let totals = file([
        json!({"propertyObjectId": HOUSE, "viewsCount": 5, "totalDurationSeconds": 50, "lastViewedAt": "2025-01-01T00:00Z"}),
    ]);
    adjust(&format!("import-totals {}", totals.path().display())).await;
    settle(&deployment).await;
    api.stop(Signal::SIGTERM).await;

    deployment.restore(&dump).await;
    assert_eq!(deployment.run("views audit --json").await.json_with_status(1)["lostAdjustments"], 4);
    let mut relay = deployment.serve("relay").await;
    wait_until("all are stored", async || {
        deployment.report("views adjustments").await.as_array().unwrap().len() == 4
    })
    .await;
    deployment.wait_for_problem("Adjustments that a restore has taken out of the counters: 4").await;
    let repair = "views audit --repair --allow-decrease --json";
    assert_eq!(
        deployment.run(repair).await.json_with_status(1)["lostAdjustments"],
        1,
        "the void lacks 50 views"
    );
    relay.stop(Signal::SIGTERM).await;

    let api = deployment.serve(ROLES).await;
    deployment.wait_until_consumed_by("views").await;
    deployment.run(repair).await.json_with_status(0);
    assert_eq!([deployment.counter(FLAT).await, deployment.counter(HOUSE).await], [(0, 0), (6, 58)]);
    api.wait_for_week(FLAT, 0, 0).await;
    assert!(!deployment.report("status").await["problems"].to_string().contains("Adjustments"));
    assert_eq!(deployment.report("views adjustments 2").await["reason"], "(an id)");

    deployment.report(&format!("users erase {PERSON}")).await;
    assert_eq!(deployment.report("views adjustments 1").await["reason"], "(erased)");
}

#[tokio::test]
async fn an_import_that_returns_does_not_beat_a_later_one() {
    let deployment = Deployment::new().await;
    deployment.run("migrate").await;
    let dump = deployment.dump();
    let import = async |views: u32| {
        let totals = file([json!({
            "propertyObjectId": HOUSE, "viewsCount": views, "totalDurationSeconds": 0, "lastViewedAt": "2025-01-01T00:00Z",
        })]);
        deployment.report(&format!("views import-totals {} --reason move", totals.path().display())).await;
    };
    import(1000).await;
    let mut relay = deployment.serve("relay").await;
    deployment.wait_until_published().await;
    relay.stop(Signal::SIGTERM).await;

    deployment.restore(&dump).await;
    import(1200).await;
    let _relay = deployment.serve("relay").await;
    let stored = "SELECT count(*) FROM user_activity.view_adjustments";
    wait_until("the first import is back", async || deployment.number(stored).await == 2).await;
    deployment.report("views audit --repair --allow-decrease").await;
    assert_eq!(deployment.counter(HOUSE).await, (1200, 0));
}
