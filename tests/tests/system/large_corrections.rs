//! A change of many counters reaches them in pages, from the highest id to the lowest.

use system_tests::views::{COUNTERS, file};
use system_tests::{Deployment, wait_until};
use testkit::samples::view;
use uuid::Uuid;

use crate::postgres_ports::suites::count;

const OBJECT_COUNT: i64 = 12_000;
const FIRST_WRITTEN: Uuid = Uuid::from_u128(OBJECT_COUNT as u128);
const LAST_WRITTEN: Uuid = Uuid::from_u128(1);
const PENDING: &str = "SELECT count(*) FROM user_activity.pending_corrections";

/// Imports a total of 10 views for each object, and kills the command in its last page. Meanwhile the first and
/// the last object get live views.
async fn deployment_with_a_killed_import() -> Deployment {
    let deployment = Deployment::new().await;
    let store = deployment.database().await;
    count(&store, &[view(1, LAST_WRITTEN.as_u128(), 1, 0)]).await;
    let lock_holder = deployment.connect().await;
    let lock = format!("BEGIN; SELECT FROM {COUNTERS} WHERE id = '{LAST_WRITTEN}' FOR UPDATE");
    lock_holder.batch_execute(&lock).await.unwrap();

    let header = "propertyObjectId,viewsCount,totalDurationSeconds,lastViewedAt".to_owned();
    let rows = (1..=OBJECT_COUNT)
        .map(|number| format!("{},10,100,2025-01-01T00:00:00Z", Uuid::from_u128(number as u128)));
    let totals = file([header].into_iter().chain(rows));
    let arguments = format!("views import-totals {} --reason test", totals.path().display());
    let mut import = deployment.command(&arguments).stderr(std::process::Stdio::null()).spawn().unwrap();
    wait_until("the import waits for a counter", async || {
        deployment.sessions_waiting_for_a_lock().await == 1
    })
    .await;

    count(&store, &[view(2, FIRST_WRITTEN.as_u128(), 1, 0)]).await;
    assert_eq!(deployment.counter(FIRST_WRITTEN).await, (11, 101));

    import.kill().await.unwrap();
    deployment.end_sessions_waiting_for_a_lock().await;
    lock_holder.batch_execute("ROLLBACK").await.unwrap();
    count(&store, &[view(3, LAST_WRITTEN.as_u128(), 1, 0)]).await;
    assert_eq!(deployment.counter(LAST_WRITTEN).await, (2, 2));
    assert_eq!(deployment.number(PENDING).await, 2000);
    deployment
}

async fn assert_everything_is_counted_once(deployment: &Deployment) {
    assert_eq!(deployment.counter(LAST_WRITTEN).await, (12, 102));
    assert_eq!(deployment.counted_views().await, 10 * OBJECT_COUNT + 3);
}

#[tokio::test]
async fn the_role_views_finishes_an_import_that_was_killed() {
    let deployment = deployment_with_a_killed_import().await;
    let _instance = deployment.serve("views").await;
    wait_until("no correction is pending", async || deployment.number(PENDING).await == 0).await;
    assert_everything_is_counted_once(&deployment).await;
    assert_eq!(deployment.report("views audit").await["verdict"], "clean");
}

#[tokio::test]
async fn an_audit_gives_no_verdict_meanwhile_and_a_repair_does_not_correct_the_counters_twice() {
    let deployment = deployment_with_a_killed_import().await;
    deployment.run("views audit").await.assert_error(1, "has yet to reach all its counters");
    assert_eq!(deployment.report("views audit --repair").await["verdict"], "clean");
    assert_everything_is_counted_once(&deployment).await;
}
