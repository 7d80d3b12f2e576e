//! Decisions come back from their copies on Kafka after the database was restored.

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use system_tests::release::Release;
use system_tests::selections::{OwnedSelection, public_code};
use system_tests::views::{TOPIC, VIEWS_PATH, event, file, view_by, with};
use system_tests::{Deployment, Instance, wait_until};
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
    let only_in_a_reason = Uuid::new_v4();
    let totals = file([
        json!({"propertyObjectId": Uuid::max(), "viewsCount": 0, "totalDurationSeconds": 0, "lastViewedAt": null}),
    ]);
    deployment
        .report(&format!("views import-totals {} --reason for:{only_in_a_reason}", totals.path().display()))
        .await;
    let opening = json!({"propertyObjectId": FLAT});
    api.request("POST", VIEWS_PATH).as_user(PERSON).json(opening).await.expect_status(201);
    // The copies of the import and of the letter must not come back with the backup.
    deployment.wait_until_published().await;
    let dump = deployment.dump();
    assert!(holds(&dump, PERSON) && holds(&dump, only_in_a_letter) && holds(&dump, only_in_a_reason));

    deployment.report(&format!("users erase {PERSON}")).await;
    deployment.report(&format!("users erase {only_in_a_reason}")).await;
    api.request("DELETE", &format!("/api/internal/users/{only_in_a_letter}/personal-data"))
        .await
        .expect_status(200);
    deployment.send_views(&[view_by(PERSON, HOUSE, Duration::ZERO)]).await;
    settle(&deployment).await;
    drop(api);

    // Before the tombstone returns, the person makes a selection, the closer ends their old view, and the consumers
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
    let dump = deployment.dump();
    assert!(!holds(&dump, only_in_a_letter) && !holds(&dump, only_in_a_reason));

    let topic = deployment.topic(DECISIONS);
    assert_eq!(deployment.kafka.topic_config(&topic, "retention.ms").await, "-1");
    assert!(deployment.kafka.read(&topic).iter().all(|copy| !holds(&copy.json().to_string(), PERSON)));
}

#[tokio::test]
async fn an_erasure_from_before_the_upgrade_is_copied_and_a_topic_that_is_lost_is_filled_again() {
    let deployment = Deployment::empty().await;
    Release::named("0.2.0").restore(&deployment).await;
    // The release has erased this person. Its backup from before that would still hold them.
    let erased = Uuid::from_u128(0xa3);
    let backup = deployment.dump()
        + &format!(
            "DELETE FROM engagement.erasures;
             INSERT INTO user_activity.user_actions VALUES ('{erased}', now(), 1, 'CreateSelection', '{erased}', '{erased}')"
        );
    let mut relay = deployment.serve("relay").await;
    let topic = deployment.topic(DECISIONS);
    let has_tombstone =
        async || deployment.kafka.read(&topic).iter().any(|copy| copy.json()["Erasure"].is_object());
    wait_until("the tombstone is copied", has_tombstone).await;
    deployment.wait_until_consumed_by("decisions").await;
    relay.stop(Signal::SIGTERM).await;

    deployment.kafka.delete_topic(&topic).await;
    let mut relay = deployment.serve("relay").await;
    wait_until("the topic exists", async || deployment.kafka.partition_count(&topic) > 0).await;
    wait_until("the tombstone is copied again", has_tombstone).await;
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
    let closed_port = local_services::reserve_port().unwrap();
    let without_kafka = deployment.run(&format!("views audit --kafka-brokers 127.0.0.1:{closed_port}")).await;
    assert!(
        without_kafka.status == 1 && without_kafka.stdout.contains("Could not tell whether a restore"),
        "{without_kafka:?}"
    );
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

async fn works(api: &Instance, link: &Value) -> bool {
    api.get(&format!("/api/selections/public/{}", public_code(link))).without_token().await.status == 200
}

#[tokio::test]
async fn links_that_were_taken_back_and_the_time_zone_return_unaided() {
    let deployment = Deployment::new().await;
    let api = deployment.serve(ROLES).await;
    let kept = OwnedSelection::create(&api, "Kept").await;
    let deleted = OwnedSelection::create(&api, "Deleted").await;
    let first_code = kept.request(&api, "GET", "").await.expect_status(200);
    let withdrawn = kept.share(&api, PERSON).await;
    let untouched = kept.share(&api, PERSON).await;
    let of_deleted = deleted.share(&api, PERSON).await;
    settle(&deployment).await;
    let dump = deployment.dump();

    kept.withdraw(&api, &withdrawn).await.expect_status(204);
    let second_code = kept.request(&api, "POST", "/public-code").await.expect_status(200);
    deleted.request(&api, "DELETE", "").await.expect_status(204);
    for zone in ["Asia/Tokyo", "Europe/Moscow"] {
        assert_eq!(deployment.run(&format!("popularity set-time-zone {zone}")).await.status, 0);
    }
    settle(&deployment).await;
    deployment.wait_until_consumed_by("decisions").await;
    assert!(works(&api, &second_code).await, "reading a copy back must change nothing");
    drop(api);

    deployment.restore(&dump).await;
    let api = deployment.serve(ROLES).await;
    deployment.wait_until_consumed_by("decisions").await;
    for link in [&withdrawn, &first_code, &second_code, &of_deleted] {
        assert!(!works(&api, link).await, "{link}");
    }
    assert!(
        works(&api, &untouched).await
            && works(&api, &kept.request(&api, "GET", "").await.expect_status(200)).await
    );
    deleted.request(&api, "GET", "").await.expect_status(404);
    assert_eq!(
        deployment.number("SELECT count(*) FROM popularity.state WHERE time_zone = 'Europe/Moscow'").await,
        1
    );

    settle(&deployment).await;
    assert_eq!(
        deployment
            .number("SELECT count(*) FROM user_activity.user_actions WHERE type = 'DeleteSelection'")
            .await,
        1
    );
    let copies =
        Vec::from_iter(deployment.kafka.read(&deployment.topic(DECISIONS)).iter().map(|copy| copy.json()));
    let copies = json!(copies).to_string();
    assert!([&withdrawn, &first_code, &second_code].iter().all(|link| !copies.contains(public_code(link))));
    assert!([kept.owner, deleted.owner, PERSON].iter().all(|&user| !holds(&copies, user)));
}

#[tokio::test]
async fn decisions_of_a_release_return_from_its_own_copies_and_from_those_that_the_upgrade_makes() {
    let deployment = Deployment::empty().await;
    Release::named("0.3.0").restore(&deployment).await;
    let decisions =
        "SELECT (SELECT count(*) FROM selections.shares WHERE link_withdrawn_at IS NOT NULL) * 1000
        + (SELECT count(*) FROM selections.selections WHERE deleted) * 100 + count(*) * 10 + count(undone_at)
        FROM user_activity.view_adjustments";
    assert_eq!(deployment.number(decisions).await, 1142);
    let backup = deployment.dump()
        + "UPDATE selections.shares SET link_withdrawn_at = NULL, code_seed = id WHERE link_withdrawn_at IS NOT NULL;
           UPDATE selections.selections SET deleted = false;
           TRUNCATE user_activity.view_adjustments, user_activity.adjusted_views, user_activity.opening_totals,
               engagement.outbox, engagement.consumer_offsets";

    for is_topic_lost in [false, true] {
        let mut relay = deployment.serve("relay").await;
        let topic = deployment.topic(DECISIONS);
        if is_topic_lost {
            deployment.wait_until_consumed_by("decisions").await;
            relay.stop(Signal::SIGTERM).await;
            deployment.kafka.delete_topic(&topic).await;
            relay = deployment.serve("relay").await;
            wait_until("the topic exists", async || deployment.kafka.partition_count(&topic) > 0).await;
        }
        wait_until("every kind has its copies", async || {
            let count = |kind: &str| {
                deployment.kafka.read(&topic).iter().filter(|copy| copy.json()[kind].is_object()).count()
            };
            count("WithdrawnLink") > 0
                && count("DeletedSelection") > 0
                && count("Adjustment") + count("Undoing") >= 6
        })
        .await;
        relay.stop(Signal::SIGTERM).await;

        deployment.restore(&backup).await;
        assert_eq!(deployment.number(decisions).await, 0);
        let mut relay = deployment.serve("relay").await;
        wait_until("every decision is back", async || deployment.number(decisions).await == 1142).await;
        relay.stop(Signal::SIGTERM).await;
    }
}

#[tokio::test]
async fn the_id_of_a_lost_selection_is_refused_and_shows_no_strangers_name_if_it_was_taken_in_time() {
    let deployment = Deployment::new().await;
    let dump = deployment.dump();
    let api = deployment.serve("api,relay").await;
    let taken = OwnedSelection::create(&api, "Mine").await;
    let refused = OwnedSelection::create(&api, "Mine too").await;
    deployment.wait_until_published().await;
    drop(api);

    // The feed has yet to read the first owner's events.
    deployment.restore(&dump).await;
    let api = deployment.serve("api,relay").await;
    let of_stranger = OwnedSelection { owner: PERSON, ..taken };
    of_stranger.create_request(&api, "A stranger's").await.expect_status(201);
    of_stranger.request(&api, "DELETE", "").await.expect_status(204);
    deployment.wait_until_published().await;
    deployment.catch_up("actions").await;

    let actions = api.get(&format!("/api/internal/user-activity/users/{}/actions", taken.owner)).await;
    assert!(actions.text.contains("Mine") && !actions.text.contains("stranger"), "{}", actions.text);
    assert!(!actions.text.contains("true"), "it is not deleted: {}", actions.text);
    OwnedSelection { owner: PERSON, ..refused }.create_request(&api, "A stranger's").await.expect_status(409);
    refused.create_request(&api, "Mine again").await.expect_status(201);
}
