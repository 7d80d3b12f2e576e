//! The two compatibility promises, checked against the files of each release under `releases/`.

use std::process::Command;

use serde_json::json;
use system_tests::release::scenario::{self, LEAD_EXPIRY_DAYS, OPEN_VIEW, RAISED_DURATION_LIMIT, USER};
use system_tests::release::{RecordedAnswer, Release, Surface};
use system_tests::selections::{OwnedSelection, visit};
use system_tests::views::{LEDGER, TOPIC, VIEWS_PATH, event};
use system_tests::{Deployment, Instance, repository_root, shared_clickhouse};

#[test]
fn no_released_migration_has_been_edited() {
    for release in Release::all() {
        let mut check = Command::new("sha256sum");
        check.args(["--check", "--quiet"]).arg(release.folder.join("migrations.sha256"));
        let output = check.current_dir(repository_root()).output().unwrap();
        let edited = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success(), "undo the edit, and add a new migration:\n{edited}");
    }
}

#[tokio::test]
async fn nothing_released_has_disappeared_or_become_stricter() {
    let changes = scenario::run().await.surface.breaking_changes_since(&Surface::released());
    assert!(changes.is_empty(), "{}", changes.join("\n"));
}

#[tokio::test]
async fn the_data_of_a_release_gives_the_same_answers_and_its_unfinished_work_is_finished() {
    for release in Release::all() {
        let mut deployment = Deployment::empty().await;
        deployment.set("PIN_LEAD_EXPIRY_DAYS", LEAD_EXPIRY_DAYS);
        deployment.set("PIN_ANONYMOUS_VIEWS", "true");
        release.restore(&deployment).await;
        let mut roles = "views,actions,crm,funnel,popularity".to_owned();
        if release.has_clickhouse() {
            release.restore_clickhouse(&deployment.use_clickhouse(&shared_clickhouse()).await).await;
            roles += ",dev-stats";
        }
        let api = deployment.serve("api").await;
        for recorded in release.answers(&deployment) {
            let today = RecordedAnswer::fetch(&api, &recorded.path).await;
            assert!(recorded.is_kept_by(&today), "released: {recorded:#?}\ntoday: {today:#?}");
        }

        assert_old_shares_have_links(&deployment, &api).await;

        let counted_before = deployment.counted_views().await;
        let letters_before = deployment.open_dead_letters().await;
        send_a_counted_view_again(&deployment).await;
        let _workers = deployment.serve(&roles).await;
        for consumer in roles.split(',') {
            deployment.wait_until_consumed_by(consumer).await;
        }
        assert_eq!(deployment.counted_views().await, counted_before, "an old view has counted again");
        assert_eq!(deployment.open_dead_letters().await, letters_before);

        api.request("POST", &format!("{VIEWS_PATH}/{OPEN_VIEW}/close"))
            .as_user(USER)
            .await
            .expect_status(204);
        assert_the_outbox_is_published(&deployment).await;
        deployment.wait_until_consumed().await;
        assert_eq!(
            deployment.counted_views().await,
            counted_before + 2,
            "the waiting view and the open view count"
        );

        let limit = format!("--view-max-duration-seconds {RAISED_DURATION_LIMIT}");
        let retry = deployment.run(&format!("dlq retry --json --code VIEW_DURATION_TOO_LONG {limit}")).await;
        assert_eq!(retry.json_with_status(0)["retried"], 1);
        assert_eq!(deployment.counted_views().await, counted_before + 3);
        assert_eq!(deployment.run("views audit --json").await.json_with_status(0)["verdict"], "clean");
    }
}

#[tokio::test]
async fn the_clickhouse_of_a_release_opens_and_gets_what_was_waiting_for_it() {
    // ClickHouse drops a fact after three years, so the recorded ones will not be there for ever.
    let waiting_viewers = "SELECT viewer_id::text FROM dev_stats.queued_facts
                           WHERE viewer_id IS NOT NULL AND occurred_at > now() - interval '1090 days'";
    let releases = Vec::from_iter(Release::all().into_iter().filter(Release::has_clickhouse));
    assert!(!releases.is_empty());
    for release in releases {
        let mut deployment = Deployment::empty().await;
        let clickhouse = deployment.use_clickhouse(&shared_clickhouse()).await;
        release.restore(&deployment).await;
        release.restore_clickhouse(&clickhouse).await;
        deployment.run("migrate").await;
        let viewers = deployment.connect().await.query(waiting_viewers, &[]).await.unwrap();
        for viewer in &viewers {
            assert!(!clickhouse.holds(viewer.get(0)).await);
        }

        deployment.catch_up("views,dev-stats").await;
        for viewer in &viewers {
            assert!(clickhouse.holds(viewer.get(0)).await);
        }
        assert_eq!(clickhouse.sql("SELECT toUInt8(count()) FROM hierarchy").await, [json!([2])]);
        assert_eq!(deployment.report("dev-stats audit").await["verdict"], "clean");
    }
}

async fn assert_old_shares_have_links(deployment: &Deployment, api: &Instance) {
    let query = "SELECT selection_id FROM selections.shares LIMIT 1";
    let id = deployment.connect().await.query_one(query, &[]).await.unwrap().get(0);
    let selection = OwnedSelection { id, owner: USER };
    let share = &selection.request(api, "GET", "/shares").await.expect_status(200)["items"][0];
    visit(api, share).await.expect_status(201);

    selection.withdraw(api, share).await.expect_status(204);
    let investor = share["investorId"].as_str().unwrap();
    let feed = api.get(&format!("/api/internal/crm/agents/{USER}/investors/{investor}/feed")).await;
    assert_eq!(feed.expect_status(200)["items"][0]["linkWithdrawn"], true);
}

async fn send_a_counted_view_again(deployment: &Deployment) {
    let query = format!("SELECT id, property_object_id FROM {LEDGER} LIMIT 1");
    let counted = deployment.connect().await.query_one(&query, &[]).await.unwrap();
    let mut repeat = event(counted.get("property_object_id"), 5);
    repeat["PropertyObjectViewId"] = json!(counted.get::<_, uuid::Uuid>("id"));
    deployment.kafka.send(&deployment.topic(TOPIC), &[repeat]).await;
}

async fn assert_the_outbox_is_published(deployment: &Deployment) {
    let query = "SELECT topic, value, refusal IS NOT NULL AS refused FROM engagement.outbox";
    let rows = deployment.connect().await.query(query, &[]).await.unwrap();
    assert!(rows.iter().any(|row| row.get("refused")), "the release left no refused row");

    let _relay = deployment.serve("relay").await;
    deployment.wait_until_published().await;
    for row in rows {
        let topic = row.get("topic");
        let value: Option<Vec<u8>> = row.get("value");
        assert!(
            deployment.kafka.read(topic).iter().any(|record| record.value == value),
            "{topic} lacks a row"
        );
    }
    // This asserts the order of each selection's events.
    deployment.selection_events();
}
