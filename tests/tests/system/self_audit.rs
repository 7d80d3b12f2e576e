//! The audit that the service runs by itself.

use domain_views::{CounterPart, PartAudit, PartResult, ProofStore};
use serde_json::json;
use system_tests::views::{COUNTERS, LEDGER, TOPIC, ViewGenerator, event, file, with};
use system_tests::{Deployment, wait_until};
use uuid::Uuid;

/// Counts one view of each of `objects` objects, as a consumer does.
fn count_views(objects: u32) -> String {
    format!(
        "INSERT INTO {LEDGER} SELECT gen_random_uuid(), md5(n::text)::uuid, 1000000, now() FROM generate_series(1, {objects}) n;
         INSERT INTO {COUNTERS} AS counter SELECT md5(n::text)::uuid, 1, '1 s', now() FROM generate_series(1, {objects}) n
         ON CONFLICT (id) DO UPDATE SET views_count = counter.views_count + 1, total_duration = counter.total_duration + '1 s',
             last_viewed_at = greatest(counter.last_viewed_at, now());"
    )
}

async fn begin(store: &impl ProofStore, after: Option<domain_views::ObjectId>) -> CounterPart {
    loop {
        if let Some(part) = store.begin_part(after).await.unwrap() {
            return part;
        }
    }
}

async fn finish(part: &mut CounterPart) -> PartResult {
    let mut audit = PartAudit::new(part.counters.clone());
    while let Some(summands) = part.summands.next().await.unwrap() {
        summands.into_iter().for_each(|summand| audit.add(summand));
    }
    audit.result()
}

async fn findings_by_part(store: &impl ProofStore) -> Vec<PartResult> {
    let mut findings = Vec::new();
    let mut after = None;
    loop {
        let mut part = begin(store, after).await;
        findings.push(finish(&mut part).await);
        after = part.last_object;
        if after.is_none() {
            return findings;
        }
    }
}

#[tokio::test]
async fn lost_counters_are_reported_and_stay_lost_until_an_operator_repairs_them() {
    let deployment = Deployment::new().await;
    let instance = deployment.serve("views,popularity").await;
    let mut generator = ViewGenerator::default();
    deployment.send_views(&generator.events(200)).await;
    generator.assert_counted(&deployment).await;
    let proof = async || deployment.report("status").await["counters"].take();
    wait_until("the counters are proved right", async || proof().await["provedAt"].is_string()).await;
    assert!(deployment.run("status").await.stdout.contains("The counters were last proved right"));

    deployment.sql(&format!("TRUNCATE {COUNTERS}")).await;
    deployment.wait_for_problem("Run `views audit`").await;
    wait_until("the gauge shows it", async || instance.metric("pin_counters_drifted").await == Some(1.0))
        .await;
    assert_eq!(deployment.counted_views().await, 0);

    deployment.report("views audit --repair").await;
    assert_eq!(proof().await["drifted"], false);
}

#[tokio::test]
async fn counters_that_are_lost_together_with_their_ledger_are_reported_too() {
    let deployment = Deployment::new().await;
    let store = deployment.database().await;
    deployment.sql(&count_views(5)).await;
    store.measure_gross_size().await.unwrap();
    deployment.sql(&format!("TRUNCATE {COUNTERS}, {LEDGER}")).await;

    let _instance = deployment.serve("views").await;
    deployment.wait_for_problem("have both shrunk").await;
    deployment.report("views audit").await;
    assert_eq!(deployment.report("status").await["counters"]["drifted"], false);
}

#[tokio::test]
async fn views_that_are_counted_during_a_part_are_no_drift_and_no_snapshot_stays_open() {
    let deployment = Deployment::new().await;
    let store = deployment.database().await;
    deployment.sql(&count_views(10)).await;

    // A consumer is in the middle of a batch, and a later transaction has already ended.
    let consumer = deployment.connect().await;
    consumer.batch_execute(&format!("BEGIN; SAVEPOINT before_insert; {}", count_views(3))).await.unwrap();
    deployment.sql("SELECT pg_current_xact_id()").await;
    let mut part = begin(&store, None).await;
    consumer.batch_execute("COMMIT").await.unwrap();
    deployment.sql(&count_views(20)).await;

    let open = "SELECT count(*) FROM pg_stat_activity
                WHERE datname = current_database() AND application_name = 'pin-engagement' AND xact_start IS NOT NULL";
    wait_until("no transaction is open", async || deployment.number(open).await == 0).await;
    assert_eq!(finish(&mut part).await, PartResult::Right);
}

#[tokio::test]
async fn every_kind_of_drift_is_found() {
    let deployment = Deployment::new().await;
    let store = deployment.database().await;
    let one = "WHERE id = md5('2')::uuid";
    for damage in [
        format!("UPDATE {COUNTERS} SET views_count = views_count + 1 {one}"),
        format!("UPDATE {COUNTERS} SET total_duration = total_duration - '1 microsecond' {one}"),
        format!("UPDATE {COUNTERS} SET last_viewed_at = 'infinity' {one}"),
        format!("DELETE FROM {COUNTERS} {one}"),
        format!("TRUNCATE {LEDGER}"),
    ] {
        deployment.sql(&format!("TRUNCATE {COUNTERS}, {LEDGER}; {}", count_views(5))).await;
        assert_eq!(findings_by_part(&store).await, [PartResult::Right]);
        deployment.sql(&damage).await;
        assert_eq!(findings_by_part(&store).await, [PartResult::Wrong], "{damage}");
    }
}

#[tokio::test]
async fn the_parts_and_slices_leave_out_no_counter_and_no_view() {
    let deployment = Deployment::new().await;
    let store = deployment.database().await;
    deployment.sql(&count_views(120_000)).await;
    let last = format!("SELECT id FROM {COUNTERS} ORDER BY id DESC LIMIT 1");
    deployment.sql(&format!("DELETE FROM {COUNTERS} WHERE id = ({last})")).await;
    assert_eq!(findings_by_part(&store).await, [PartResult::Right, PartResult::Wrong]);
}

#[tokio::test]
async fn adjustments_are_no_drift_even_in_the_middle_of_a_part() {
    let deployment = Deployment::new().await;
    let store = deployment.database().await;
    let objects = [1, 2, 3, 4].map(Uuid::from_u128);
    let views = [event(objects[0], 5), event(objects[1], 6)];
    deployment.create_topic(TOPIC).await;
    deployment.send_views(&views).await;
    deployment.catch_up("views").await;

    let moved = file([with(views[0].clone(), "PropertyObjectId", objects[2])]);
    deployment
        .report(&format!("views amend --facts {} --reason moved --allow-decrease", moved.path().display()))
        .await;
    let last_view = "2020-01-01T00:00:00Z";
    let totals = file([
        json!({"propertyObjectId": objects[3], "viewsCount": 7, "totalDurationSeconds": 60, "lastViewedAt": last_view}),
    ]);
    deployment.report(&format!("views import-totals {} --reason moved", totals.path().display())).await;
    assert_eq!(findings_by_part(&store).await, [PartResult::Right]);

    let mut part = begin(&store, None).await;
    assert!(!part.summands.was_disturbed().await.unwrap());
    deployment.report(&format!("views void --object {} --reason bot --allow-decrease", objects[1])).await;
    assert_eq!(finish(&mut part).await, PartResult::Wrong);
    assert!(part.summands.was_disturbed().await.unwrap());
    assert_eq!(findings_by_part(&store).await, [PartResult::Right]);
}
