//! What only a whole server can show: users, their profiles, replicas, and the rows that a statement reads.

use nix::sys::signal::Signal;
use serde_json::json;
use system_tests::funnel::{PROJECT, funnel_path, user};
use system_tests::views::{view_by, with};
use system_tests::{ClickHouse, manual_sql, shared_clickhouse, wait_until};
use time::Duration;

use super::{ALL_DAYS, FLAT, ROLES, Scene};

const OTHER_OBJECT: &str = "reinterpretAsUUID(MD5(toString(number)))";

impl Scene {
    async fn set_profile(&self, settings: &str) {
        self.clickhouse.sql(&format!("ALTER USER {} SETTINGS {settings}", self.clickhouse.database)).await;
    }

    /// The result of an aggregate over the finished statements of our user that meet the condition.
    async fn logged(&self, aggregate: &str, condition: &str) -> u64 {
        let name = &self.clickhouse.database;
        self.clickhouse.sql("SYSTEM FLUSH LOGS").await;
        let ours = format!("user = '{name}' AND type = 'QueryFinish'");
        self.clickhouse
            .number(&format!("SELECT {aggregate} FROM system.query_log WHERE {ours} AND {condition}"))
            .await
    }
}

#[tokio::test]
async fn no_answer_depends_on_the_profile_of_the_user() {
    let mut scene = Scene::on(&shared_clickhouse()).await;
    scene
        .set_profile(
            "join_default_strictness = 'ANY', join_use_nulls = 1, group_by_use_nulls = 1, limit = 1, offset = 1,
             aggregate_functions_null_for_empty = 1, empty_result_for_aggregation_by_empty_set = 1, final = 1,
             data_type_default_nullable = 1, cast_keep_nullable = 1, prefer_column_name_to_alias = 1, extremes = 1,
             force_grouping_standard_compatibility = 0, allow_experimental_analyzer = 0, enable_global_with_statement = 0,
             use_query_cache = 1, async_insert = 1, wait_for_async_insert = 0, use_skip_indexes_if_final = 1,
             transform_null_in = 1, force_primary_key = 1, session_timezone = 'Asia/Tokyo', union_default_mode = 'DISTINCT',
             max_execution_time = 8 MAX 8, max_memory_usage = 500000000 CONST",
        )
        .await;
    scene.import_hierarchy().await;
    scene.send_new_views(300).await;
    let api = scene.deployment.serve(ROLES).await;
    scene.wait_until_shipped().await;
    scene.void(0).await;
    scene.amend(2, 4).await;
    scene.deployment.report(&format!("users erase {}", user(3))).await;
    scene.model.erased.push(user(3));
    scene.assert_exact(&api).await;
    scene.wait_until_healthy().await;

    // A limit of the profile may refuse a query, and never cuts its result short.
    scene.set_profile("max_result_rows = 20, result_overflow_mode = 'break', max_block_size = 1").await;
    api.get(&funnel_path("from=2000-01-01")).await.assert_problem(500, "INTERNAL_ERROR", "log");
}

#[tokio::test]
async fn a_query_that_fails_is_a_problem_and_no_outage() {
    let (scene, api) = Scene::filled(&shared_clickhouse()).await;
    scene.clickhouse.sql("ALTER TABLE placements RENAME COLUMN building_id TO house_id").await;
    api.get(&funnel_path("by=building")).await.assert_problem(500, "INTERNAL_ERROR", "log");
    scene
        .deployment
        .wait_for_problem("A funnel fails: ClickHouse reported an error: a statement has failed")
        .await;

    let name = &scene.clickhouse.database;
    scene.clickhouse.sql(&format!("REVOKE ALL ON {name}.* FROM {name}")).await;
    scene.deployment.run(&format!("users export {}", user(3))).await.assert_error(1, "lacks a grant");
}

#[tokio::test]
async fn an_analyst_needs_only_the_views_and_finds_the_viewers_of_the_funnel() {
    let (mut scene, api) = Scene::filled(&shared_clickhouse()).await;
    let session = scene.model.views[1]["SessionId"].clone();
    scene.deployment.send_views(&[with(view_by(user(60), FLAT, Duration::HOUR), "SessionId", session)]).await;
    scene.amend(2, 4).await;
    scene.deployment.report(&format!("users erase {}", user(3))).await;
    scene.wait_until_shipped().await;

    let analyst = scene.clickhouse.user(&format!("{}_analyst", scene.clickhouse.database), "analyst").await;
    let query = manual_sql("uniqExact").replace("{project:UUID}", &format!("'{PROJECT}'"));
    let total = &api.get(&funnel_path("from=2000-01-01")).await.expect_status(200)["total"];
    assert_eq!(analyst.sql(&query).await, [json!([total["views"], total["viewers"]])]);
    assert_eq!(analyst.number("SELECT count() FROM selection_items").await, 0);
    assert!(analyst.try_sql("SELECT count() FROM view_facts").await.unwrap_err().contains("ACCESS_DENIED"));
}

#[tokio::test]
async fn a_funnel_and_an_export_skip_the_rows_of_others_and_an_audit_reads_each_row_once() {
    let (mut scene, api) = Scene::filled(&shared_clickhouse()).await;
    scene.amend(2, 4).await;
    scene.wait_until_shipped().await;
    let key = format!("{OTHER_OBJECT}, toDateTime64(today(), 6), {OTHER_OBJECT}, 1");
    for rows in [
        format!("placements SELECT {OTHER_OBJECT}, {OTHER_OBJECT}, {OTHER_OBJECT}, {OTHER_OBJECT}, now()"),
        format!("view_facts SELECT {key}, {OTHER_OBJECT}, {OTHER_OBJECT}, 0, 0"),
        format!(
            "view_standings SELECT {key}, 'lost', {OTHER_OBJECT}, now(), 1, toUnixTimestamp64Micro(now64(6))"
        ),
    ] {
        scene.clickhouse.sql(&format!("INSERT INTO {rows} FROM numbers(100000)")).await;
    }
    scene.assert_answers(&api, ALL_DAYS).await;
    let read_by_funnel = scene.logged("max(read_rows)", "query LIKE '%is_total%'").await;
    assert!((100_000..130_000).contains(&read_by_funnel), "{read_by_funnel}");

    scene.deployment.run(&format!("users export {}", user(3))).await.json_with_status(0);
    let read_by_export = scene.logged("max(read_rows)", "query LIKE '%LIMIT 1 BY%'").await;
    assert!((1..20_000).contains(&read_by_export), "{read_by_export}");

    let of_audits = "query LIKE '%ORDER BY UUIDToNum(id)%'";
    let before = scene.logged("sum(read_rows)", of_audits).await;
    assert_eq!(
        scene.deployment.run("dev-stats audit --json").await.json_with_status(1)["misplaced"],
        100_000
    );
    let read_by_audit = scene.logged("sum(read_rows)", of_audits).await - before;
    assert!((200_000..201_000).contains(&read_by_audit), "{read_by_audit}");
}

#[tokio::test]
async fn a_lane_inserts_about_once_a_second_however_often_events_come() {
    let mut scene = Scene::on(&shared_clickhouse()).await;
    scene.deployment.set("PIN_CONSUMER_LANES", "1");
    scene.import_hierarchy().await;
    let api = scene.deployment.serve(ROLES).await;
    scene.wait_until_shipped().await;
    for count in 1..=30 {
        scene.send_new_views(1).await;
        scene.deployment.wait_until_counted(count).await;
    }
    scene.assert_exact(&api).await;
    let pauses =
        "arrayDifference(arraySort(groupArray(toUnixTimestamp64Milli(query_start_time_microseconds))))";
    let short_pauses = format!("arrayCount(pause -> pause < 900, arrayPopFront({pauses}))");
    assert_eq!(scene.logged(&short_pauses, "query LIKE 'INSERT INTO%view_facts%'").await, 0);
}

#[tokio::test]
async fn two_replicas_answer_alike_and_a_host_without_them_is_refused() {
    let mut scene = Scene::on(&shared_clickhouse()).await;
    let name = scene.clickhouse.database.clone();
    let second = ClickHouse::create(&shared_clickhouse(), &format!("{name}_second")).await;
    let schema = scene.deployment.run("dev-stats schema").await.stdout;
    for replica in [&scene.clickhouse, &second] {
        for (index, statement) in schema.split(";\n").enumerate() {
            let engine = format!("ReplicatedReplacingMergeTree('/{name}/{index}', '{}', ", replica.database);
            replica.sql(&statement.replace("ReplacingMergeTree(", &engine)).await;
        }
    }
    scene.import_hierarchy().await;
    scene.send_new_views(300).await;
    let mut api = scene.deployment.serve(ROLES).await;
    scene.wait_until_shipped().await;
    scene.amend(2, 4).await;
    scene.deployment.report(&format!("users erase {}", user(3))).await;
    scene.model.erased.push(user(3));
    scene.assert_exact(&api).await;

    // The second refill sends the very blocks that the first has sent.
    for _ in 0..2 {
        for table in scene.clickhouse.tables().await {
            scene
                .clickhouse
                .sql(&format!("ALTER TABLE {table} DELETE WHERE 1 SETTINGS mutations_sync = 2"))
                .await;
        }
        scene.deployment.report("dev-stats refill").await;
        scene.assert_exact(&api).await;
    }

    api.stop(Signal::SIGTERM).await;
    for table in second.tables().await {
        second.sql(&format!("SYSTEM SYNC REPLICA {table}")).await;
    }
    scene.deployment.point_at(&second).await;
    scene.assert_exact(&scene.deployment.serve(ROLES).await).await;
    wait_until("the replica has lost the person", async || !second.holds(&user(3).to_string()).await).await;

    let bare = ClickHouse::create(&shared_clickhouse(), &format!("{name}_bare")).await;
    scene.deployment.point_at(&bare).await;
    let refusal = "the host that has answered lacks our replicated tables";
    scene.deployment.run("dev-stats refill").await.assert_error(1, refusal);
    scene.deployment.wait_for_problem(refusal).await;
    assert_eq!(bare.tables().await, [] as [String; 0]);
}
