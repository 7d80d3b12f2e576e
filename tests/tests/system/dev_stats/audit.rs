//! Lost data on either side: the audit, the refill, and the rebuild from ClickHouse.

use nix::sys::signal::Signal;
use serde_json::json;
use system_tests::funnel::{PROJECT, funnel_path, user};
use system_tests::views::{COUNTERS, LEDGER, TOPIC, file, view_by, with};
use system_tests::{Instance, selections, shared_clickhouse, wait_until};
use time::Duration;
use uuid::Uuid;

use super::{ALL_DAYS, FLAT, ROLES, Scene};

const DIFFERENCES: &str = "that differ between ClickHouse and the database";

async fn counters(scene: &Scene) -> String {
    let query = format!(
        "SELECT string_agg((id, views_count, total_duration, last_viewed_at)::text, '\n' ORDER BY id) FROM {COUNTERS}"
    );
    scene.deployment.connect().await.query_one(&query, &[]).await.unwrap().get(0)
}

async fn restore(scene: &Scene, mut api: Instance, backup: &str) -> Instance {
    scene.wait_until_shipped().await;
    api.stop(Signal::SIGTERM).await;
    scene.deployment.restore(backup).await;
    scene.deployment.serve(ROLES).await
}

#[tokio::test]
async fn the_counters_come_back_from_clickhouse_with_their_adjustments() {
    let (mut scene, api) = Scene::filled(&shared_clickhouse()).await;
    let (voided, void) = scene.void(0).await;
    scene.amend(2, 4).await;
    scene.assert_exact(&api).await;
    let before = counters(&scene).await;

    scene.deployment.kafka.delete_topic(&scene.deployment.topic(TOPIC)).await;
    scene.deployment.sql(&format!("TRUNCATE {LEDGER}, {COUNTERS}")).await;
    assert_eq!(scene.deployment.run("dev-stats audit --json").await.json_with_status(1)["notInLedger"], 300);
    // Even a refill in this state keeps what the ledger has lost.
    scene.deployment.report("dev-stats refill").await;
    assert_eq!(api.get(&funnel_path("from=2000-01-01")).await.expect_status(200)["total"]["views"], 0);

    assert_eq!(scene.deployment.report("views rebuild --from-dev-stats").await["verdict"], "corrected");
    assert_eq!(counters(&scene).await, before);
    scene.deployment.report(&format!("views undo {}", void["id"])).await;
    scene.model.views.push(voided);
    scene.assert_exact(&api).await;
    assert_eq!(scene.deployment.report("views audit").await["verdict"], "clean");

    let rejected =
        "INSERT INTO view_facts (id, last_activity_at) VALUES (generateUUIDv4(), now() + INTERVAL 1 YEAR)";
    scene.clickhouse.sql(rejected).await;
    let report = scene.deployment.report("views rebuild --from-dev-stats").await;
    assert_eq!(report["verdict"], "clean");
    assert_eq!(report["sources"]["poison"], 1);
}

#[tokio::test]
async fn the_first_run_brings_what_only_the_ledger_has_and_lost_data_is_filled_again() {
    let mut scene = Scene::on(&shared_clickhouse()).await;
    scene.deployment.unset("PIN_CLICKHOUSE_URL");
    let without = scene.deployment.serve(ROLES).await;
    let old_views = scene.model.add_views(50);
    scene.model.views =
        Vec::from_iter(old_views.iter().map(|view| with(with(view.clone(), "UserId", ()), "SessionId", ())));
    let facts = file(old_views);
    scene.deployment.report(&format!("views rebuild --facts {}", facts.path().display())).await;
    scene.send_new_views(50).await;
    scene.deployment.wait_until_counted(100).await;
    scene.void(0).await;

    without.get(&funnel_path("")).await.assert_problem(501, "ROLE_DISABLED", "PIN_CLICKHOUSE_URL");
    assert!(!scene.deployment.report("status").await.to_string().contains("dev-stats"));
    assert_eq!(
        scene.deployment.number("SELECT count(*) FROM engagement.changes WHERE consumer = 'dev-stats'").await,
        0
    );
    scene.deployment.run("dev-stats audit").await.assert_error(2, "PIN_CLICKHOUSE_URL");

    // The ledger's row is wrong when it is first shipped, and a rebuild then corrects it.
    let id = scene.model.views[59]["PropertyObjectViewId"].as_str().unwrap();
    scene
        .deployment
        .sql(&format!("UPDATE {LEDGER} SET property_object_id = '{}' WHERE id = '{id}'", Uuid::max()))
        .await;
    scene.deployment.point_at(&scene.clickhouse).await;
    let api = scene.deployment.serve("api,dev-stats").await;
    scene.wait_until_shipped().await;
    scene.import_hierarchy().await;
    assert_eq!(scene.clickhouse.sql("SELECT count() FROM views").await, [json!([99])]);
    assert_eq!(scene.deployment.report("views rebuild").await["verdict"], "corrected");
    scene.wait_until_shipped().await;
    let misplaced = format!("SELECT count(), countIf(property_object_id = '{}') = 0 FROM views", Uuid::max());
    assert_eq!(scene.clickhouse.sql(&misplaced).await, [json!([99, 1])]);

    scene.clickhouse.sql("TRUNCATE TABLE view_facts").await;
    scene.clickhouse.sql("TRUNCATE TABLE placements").await;
    let audit = scene.deployment.run("dev-stats audit --json").await.json_with_status(1);
    assert_eq!([&audit["missing"], &audit["misplaced"]], [100, 10]);
    scene.deployment.report("dev-stats refill").await;
    scene.assert_exact(&api).await;

    for table in scene.clickhouse.tables().await {
        scene.clickhouse.sql(&format!("DROP TABLE {table}")).await;
    }
    let count =
        async || api.get(&funnel_path("from=2000-01-01")).await.expect_status(200)["total"]["views"].clone();
    wait_until("the tables are back", async || api.get(&funnel_path("")).await.status == 200).await;
    wait_until("they are being filled", async || count().await != 0).await;
    scene.assert_exact(&api).await;
}

#[tokio::test]
async fn what_a_restore_has_lost_is_named_unasked_and_counts_again_when_it_returns() {
    let (mut scene, api) = Scene::filled(&shared_clickhouse()).await;
    let too_long = with(view_by(user(1), FLAT, Duration::HOUR), "DurationSeconds", 90_000.0);
    scene.deployment.send_views(std::slice::from_ref(&too_long)).await;
    scene.wait_until_shipped().await;
    let backup = scene.deployment.dump();

    let retry = "dlq retry --view-max-duration-seconds 90000";
    scene.deployment.report(retry).await;
    let from_file =
        Vec::from_iter((0..100).map(|_| with(view_by(user(1), FLAT, Duration::DAY), "UserId", ())));
    let facts = file(&from_file);
    scene.deployment.report(&format!("views rebuild --facts {}", facts.path().display())).await;
    scene.model.hierarchy.insert(Uuid::from_u128(9), [PROJECT; 3]);
    scene.import_hierarchy().await;

    let api = restore(&scene, api, &backup).await;
    scene.deployment.wait_for_problem(&format!("{DIFFERENCES}: 102")).await;
    scene.deployment.report("dev-stats refill").await;
    scene.wait_until_healthy().await;
    scene.assert_answers(&api, ALL_DAYS).await;

    // After a second restore, only ClickHouse knows which views it hides.
    let api = restore(&scene, api, &backup).await;
    scene.deployment.wait_for_problem(&format!("{DIFFERENCES}: 1.")).await;
    scene.import_hierarchy().await;
    scene.deployment.report("views audit --repair --allow-decrease").await;
    scene.deployment.report(retry).await;
    scene.deployment.send_views(&from_file[..50]).await;
    scene.model.views.push(too_long);
    scene.model.views.extend_from_slice(&from_file[..50]);
    scene.assert_exact(&api).await;
}

#[tokio::test]
async fn the_daily_audit_names_a_difference_and_a_repair_starts_none() {
    let (scene, api) = Scene::filled(&shared_clickhouse()).await;
    scene.clickhouse.sql("TRUNCATE TABLE view_facts").await;
    scene
        .deployment
        .sql(&format!("UPDATE {COUNTERS} SET views_count = views_count + 1 WHERE id = '{FLAT}'"))
        .await;
    assert_eq!(
        scene.deployment.report("views audit --repair --allow-decrease").await["verdict"],
        "corrected"
    );
    scene.wait_until_shipped().await;
    assert_eq!(scene.clickhouse.number("SELECT count() FROM view_facts").await, 0);
    let hours = "SELECT round(extract(epoch FROM next_audit_at - now()) / 3600)::bigint FROM dev_stats.state";
    assert_eq!(scene.deployment.number(hours).await, 24);

    scene.deployment.sql("UPDATE dev_stats.state SET next_audit_at = now()").await;
    scene.deployment.wait_for_problem(&format!("{DIFFERENCES}: 300")).await;
    wait_until("the gauge shows it", async || api.metric("pin_dev_stats_problems").await == Some(1.0)).await;
}

#[tokio::test]
async fn a_ledger_of_many_pages_is_compared_whole() {
    let scene = Scene::on(&shared_clickhouse()).await;
    let fill = format!(
        "INSERT INTO {LEDGER} SELECT md5(n::text)::uuid, '{FLAT}', 1, now() FROM generate_series(1, 70000) n"
    );
    scene.deployment.sql(&fill).await;
    scene.deployment.report("dev-stats refill").await;
    assert_eq!(scene.clickhouse.number("SELECT count() FROM view_facts").await, 70_000);

    scene.clickhouse.sql("SYSTEM STOP MERGES view_facts").await;
    scene.clickhouse.sql("INSERT INTO view_facts SELECT * FROM view_facts").await;
    scene.deployment.sql(&format!("DELETE FROM {LEDGER} WHERE id::text BETWEEN '1' AND 'a'")).await;
    let left = scene.deployment.number(&format!("SELECT count(*) FROM {LEDGER}")).await;
    let audit = scene.deployment.run("dev-stats audit --json").await.json_with_status(1);
    assert_eq!([&audit["ledgerViews"], &audit["missing"], &audit["notInLedger"]], [left, 0, 70_000 - left]);
}

#[tokio::test]
async fn tables_that_are_created_again_are_filled_although_the_request_for_that_had_to_wait() {
    let (mut scene, api) = Scene::filled(&shared_clickhouse()).await;
    let item_topic = scene.deployment.topic(&selections::topic("item-added"));
    scene.deployment.kafka.send(&item_topic, &scene.model.add_items(10)).await;
    scene.wait_until_shipped().await;

    let adjustment = scene.deployment.connect().await;
    adjustment.batch_execute("BEGIN; LOCK engagement.changes IN ROW EXCLUSIVE MODE").await.unwrap();
    scene.clickhouse.sql("DROP TABLE item_facts").await;
    let failures = r#"pin_worker_failures_total{worker="clickhouse"}"#;
    wait_until("the request has timed out", async || api.metric(failures).await > Some(0.0)).await;
    drop(adjustment);
    wait_until("the table is back", async || api.get(&funnel_path("")).await.status == 200).await;
    scene.assert_exact(&api).await;
}
