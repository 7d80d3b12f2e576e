//! The audit that the service runs by itself, and the losses that stay a problem.

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use system_tests::views::{COUNTERS, LEDGER, TOPIC, event, file};
use system_tests::{Deployment, PgBouncer, wait_until};
use uuid::Uuid;

const AUDIT_NOW: &str = "UPDATE user_activity.counter_proof SET next_audit_at = now()";

/// Counts one view of each of `objects` objects, as a consumer does.
fn count_views(objects: u32) -> String {
    format!(
        "INSERT INTO {LEDGER} SELECT md5(n::text)::uuid, md5(n::text)::uuid, 1000000, now() FROM generate_series(1, {objects}) n;
         INSERT INTO {COUNTERS} SELECT md5(n::text)::uuid, 1, '1 s', now() FROM generate_series(1, {objects}) n;"
    )
}

fn views_of_new_objects(count: usize) -> Vec<Value> {
    Vec::from_iter((0..count).map(|_| event(Uuid::new_v4(), 1)))
}

async fn losses(deployment: &Deployment) -> Value {
    deployment.status().await["losses"].take()
}

#[tokio::test]
async fn the_self_audit_finds_drift_behind_a_pooler_and_under_a_short_statement_timeout() {
    let mut deployment = Deployment::new().await;
    deployment.sql(&(count_views(100_000) + AUDIT_NOW)).await;
    let admin = deployment.connect().await;
    deployment.set_in_database("SET statement_timeout = '50ms'").await;
    let pgbouncer = PgBouncer::start(&deployment, "transaction");
    deployment.set_database_hosts(&[&pgbouncer.address]);
    deployment.set("PIN_DATABASE_POOLER", "transaction");

    let instance = deployment.serve("views").await;
    let has = async |condition: &str| {
        let query = format!("SELECT FROM user_activity.counter_proof WHERE {condition}");
        !admin.query(&query, &[]).await.unwrap().is_empty()
    };
    wait_until("the counters are proved right", async || {
        has("proved_at IS NOT NULL AND next_audit_at > now()").await
    })
    .await;
    assert!(deployment.run("status").await.stdout.contains("The counters were last proved right"));

    let damage =
        format!("UPDATE {COUNTERS} SET total_duration = '2 s' WHERE id = md5('2')::uuid; {AUDIT_NOW}");
    admin.batch_execute(&damage).await.unwrap();
    deployment.wait_for_problem("Counters differ from the ledger").await;
    wait_until("the gauge shows it", async || instance.metric("pin_counters_drifted").await == Some(1.0))
        .await;
    let left_behind = "SELECT FROM pg_class WHERE relpersistence = 't'";
    assert!(admin.query(left_behind, &[]).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_truncated_ledger_is_audited_at_once() {
    let deployment = Deployment::new().await;
    deployment.sql(&count_views(5)).await;
    deployment.report("views audit").await;
    deployment
        .sql(&format!(
            "TRUNCATE {LEDGER}; UPDATE user_activity.counter_proof SET next_audit_at = '2999-01-01Z'"
        ))
        .await;

    let _instance = deployment.serve("views").await;
    deployment.wait_for_problem("Counters differ from the ledger").await;
    assert_eq!(deployment.counted_views().await, 5, "it never repairs");
}

#[tokio::test]
async fn views_that_are_deleted_together_with_their_ledger_rows_stay_lost_until_a_rebuild() {
    let deployment = Deployment::new().await;
    deployment.create_topic(TOPIC).await;
    deployment.send_views(&views_of_new_objects(10)).await;
    deployment.catch_up("views").await;
    deployment.report("views audit").await;
    deployment
        .sql(&format!(
            "WITH half AS (DELETE FROM {LEDGER} WHERE id IN (SELECT id FROM {LEDGER} LIMIT 5) RETURNING *)
             DELETE FROM {COUNTERS} WHERE id IN (SELECT property_object_id FROM half); DELETE FROM engagement.leases"
        ))
        .await;

    let mut instance = deployment.serve("views").await;
    deployment.wait_for_problem("deleted from the counters: at least 5").await;
    deployment.send_views(&views_of_new_objects(20)).await;
    deployment.wait_until_counted(25).await;
    instance.stop(Signal::SIGTERM).await;
    for command in ["views audit", "views audit --repair --allow-decrease"] {
        let report = deployment.run(&format!("{command} --json")).await.json_with_status(1);
        assert_eq!([&report["verdict"], &report["lostViews"]], [&json!("clean"), &json!(5)]);
    }
    assert_eq!(deployment.report("status").await["counters"]["drifted"], true);

    assert_eq!(deployment.report("views rebuild").await["lostViews"], 0);
    assert_eq!(losses(&deployment).await, json!([]));
    assert_eq!(deployment.report("status").await["counters"]["drifted"], false);
}

#[tokio::test]
async fn an_audit_finds_a_truncation_by_itself_and_only_the_flag_accepts_it() {
    let deployment = Deployment::new().await;
    deployment.create_topic(TOPIC).await;
    deployment.sql(&count_views(5)).await;
    deployment.report("views audit").await;

    deployment.sql(&format!("TRUNCATE {COUNTERS}")).await;
    assert_eq!(deployment.report("views audit --repair").await["lostViews"], 0);
    deployment.report("views audit").await;
    deployment
        .report("views void --object c81e728d-9d4c-2f63-6f06-7f89cc14862c --reason bot --allow-decrease")
        .await;
    assert_eq!(deployment.counted_views().await, 4);
    assert_eq!(deployment.report("views audit").await["lostViews"], 0, "a correction is no loss");

    deployment.sql(&format!("TRUNCATE {COUNTERS}, {LEDGER}")).await;
    for _ in 0..2 {
        let audit = deployment.run("views audit").await;
        assert!(audit.status == 1 && audit.stdout.contains("lack: at least 4"), "{audit:?}");
    }
    deployment.send_views(&views_of_new_objects(4)).await;
    assert_eq!(deployment.report("views rebuild").await["lostViews"], 4, "unread views were never lost");
    assert_eq!(deployment.report("status --accept-loss crm").await["losses"][0]["deleted"], 4);
    assert_eq!(deployment.report("status --accept-loss views").await["losses"], json!([]));
    deployment.report("views audit").await;
}

#[tokio::test]
async fn records_that_expired_unread_stay_a_problem_until_a_file_has_brought_them_back() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    let views = views_of_new_objects(60);
    deployment.kafka.send_in_order(&topic, &views[..5]).await;
    deployment.catch_up("views,popularity").await;
    deployment.kafka.send_in_order(&topic, &views[5..]).await;
    deployment.kafka.delete_before(&topic, 55).await;
    deployment.catch_up("views,popularity").await;

    let expired = |count: i64| {
        json!(["popularity", "views"].map(|name| json!({"consumer": name, "expired": count, "deleted": 0})))
    };
    assert_eq!(losses(&deployment).await, expired(50));
    let api = deployment.serve("api").await;
    let problems = api.get("/api/internal/ops/status").await.expect_status(200)["problems"].to_string();
    assert!(problems.contains("Records that Kafka deleted before views read them: 50"), "{problems}");
    let gauge = r#"pin_records_expired{consumer="views"}"#;
    wait_until(gauge, async || api.metric(gauge).await == Some(50.0)).await;
    assert_eq!(deployment.run("views audit --json").await.json_with_status(1)["lostViews"], 50);

    deployment.report("views rebuild").await;
    assert_eq!(losses(&deployment).await, expired(50));
    for (known, left) in [(35, expired(20)), (60, json!([]))] {
        let facts = file(&views[..known]);
        deployment.report(&format!("views rebuild --facts {}", facts.path().display())).await;
        assert_eq!(losses(&deployment).await, left);
    }
}

#[tokio::test]
async fn a_locked_ledger_is_logged_and_postpones_the_next_audit_only_briefly() {
    let deployment = Deployment::new().await;
    deployment.sql(AUDIT_NOW).await;
    let lock_holder = deployment.connect().await;
    lock_holder.batch_execute(&format!("BEGIN; LOCK {LEDGER}")).await.unwrap();

    let mut instance = deployment.serve("views").await;
    instance.wait_for_log("a lock was not granted in time").await;
    let postponed =
        "SELECT count(*) FROM user_activity.counter_proof WHERE next_audit_at > now() AND proved_at IS NULL";
    wait_until("the audit has given up", async || deployment.number(postponed).await == 1).await;
}
