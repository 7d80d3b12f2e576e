//! The service on a database whose administrator has changed the defaults, or has locked a table.

use futures_util::future::join_all;
use serde_json::json;
use system_tests::selections::OwnedSelection;
use system_tests::views::{LEDGER, OPEN_VIEWS, RAW_VIEWS, STATS_PATH, TOPIC, VIEWS_PATH, ViewGenerator};
use system_tests::{Deployment, shared_kafka, start_postgres_18, wait_until};
use uuid::Uuid;

/// Makes each row that is written to the table take a millisecond.
pub(crate) fn slow_down(table: &str, operation: &str) -> String {
    format!(
        "CREATE OR REPLACE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_sleep(0.001); RETURN NEW; END';
         CREATE TRIGGER slow BEFORE {operation} ON {table} FOR EACH ROW EXECUTE FUNCTION slow()"
    )
}

#[tokio::test]
async fn batches_shrink_below_the_statement_timeout_and_commands_lift_it() {
    let deployment = Deployment::empty().await;
    deployment.run("migrate").await;
    let topic = deployment.create_topic(TOPIC).await;
    let mut generator = ViewGenerator::default();
    deployment.kafka.send_in_order(&topic, &generator.events(1000)).await;
    deployment.sql(&slow_down(LEDGER, "INSERT")).await;
    deployment.sql(&slow_down(RAW_VIEWS, "INSERT")).await;
    deployment.set_in_database("SET statement_timeout = '300ms'").await;

    let mut consumer = deployment.serve("views").await;
    generator.assert_counted(&deployment).await;
    assert!(consumer.log().contains("the statement timed out"));
    consumer.stop(nix::sys::signal::Signal::SIGTERM).await;

    deployment.sql(&format!("DELETE FROM {LEDGER}")).await;
    assert_eq!(deployment.report("views rebuild").await["verdict"], "corrected");

    let silent_views = format!(
        "INSERT INTO {OPEN_VIEWS} (id, property_object_id, started_at, last_activity_at, engaged_microseconds)
         SELECT gen_random_uuid(), gen_random_uuid(), now() - interval '1h', now() - interval '1h', 0
         FROM generate_series(1, 1000)"
    );
    deployment.sql(&silent_views).await;
    let _jobs = deployment.serve("jobs").await;
    deployment.wait_for_outbox_depth(1000).await;
}

#[tokio::test]
async fn a_transaction_timeout_ends_no_migration_index_build_or_rebuild() {
    let postgres = start_postgres_18();
    let deployment = Deployment::on(&postgres.url(), &shared_kafka()).await;
    let topic = deployment.create_topic(TOPIC).await;
    deployment.kafka.send(&topic, &ViewGenerator::default().events(500)).await;
    let admin = deployment.connect().await;
    let slow_schema_changes = "
        CREATE FUNCTION pause() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.25); END';
        CREATE EVENT TRIGGER pause ON ddl_command_start WHEN TAG IN ('CREATE SCHEMA', 'DROP INDEX') EXECUTE FUNCTION pause()";
    admin.batch_execute(slow_schema_changes).await.unwrap();
    deployment.set_in_database("SET transaction_timeout = '200ms'").await;

    let migrate = deployment.run("migrate").await;
    assert_eq!(migrate.status, 0, "{migrate:?}");
    admin.batch_execute(&slow_down(LEDGER, "INSERT")).await.unwrap();
    assert_eq!(deployment.report("views rebuild").await["sources"]["ledger"]["addedFromTopic"], 500);
}

#[tokio::test]
async fn a_serializable_default_changes_nothing() {
    let mut deployment = Deployment::empty().await;
    deployment.set_in_database("SET default_transaction_isolation = 'serializable'").await;
    deployment.set("PIN_WRITES_BURST", "100000");
    let (api, _other) = tokio::join!(deployment.serve("api,jobs"), deployment.serve("api,jobs"));
    for _ in 0..60 {
        let body = json!({"id": Uuid::new_v4(), "propertyObjectId": Uuid::max()});
        let open =
            async |_| api.request("POST", VIEWS_PATH).as_user(Uuid::max()).json(body.clone()).await.status;
        let mut statuses = join_all((0..10).map(open)).await;
        statuses.sort();
        assert_eq!(statuses, [200, 200, 200, 200, 200, 200, 200, 200, 200, 201]);
    }
}

#[tokio::test]
async fn writes_that_wait_for_a_lock_leave_room_for_reads_and_background_work() {
    let deployment = Deployment::empty().await;
    let topic = deployment.create_topic(TOPIC).await;
    let instance = deployment.serve("api,views").await;
    let lock_holder = deployment.connect().await;
    lock_holder.batch_execute("BEGIN; LOCK selections.selections").await.unwrap();

    let write_for_ever = async |_| {
        loop {
            OwnedSelection::random().create_request(&instance, "Blocked").await.expect_status(503);
        }
    };
    let check = async {
        wait_until("writes are waiting", async || deployment.sessions_waiting_for_a_lock().await >= 6).await;
        let mut generator = ViewGenerator::default();
        deployment.kafka.send(&topic, &generator.events(100)).await;
        generator.assert_counted(&deployment).await;
        for _ in 0..20 {
            instance.get(&format!("{STATS_PATH}?ids={}", Uuid::max())).await.expect_status(200);
            assert!(deployment.sessions_waiting_for_a_lock().await <= 6);
        }
    };
    tokio::select! {
        _ = join_all((0..60).map(write_for_ever)) => {}
        () = check => {}
    }
}

#[tokio::test]
async fn a_pool_that_is_too_small_for_the_roles_is_refused() {
    let mut deployment = Deployment::empty().await;
    deployment.set("PIN_DATABASE_CONNECTIONS", "3");
    let serve =
        tokio::time::timeout(std::time::Duration::from_secs(60), deployment.run("serve")).await.unwrap();
    serve.assert_error(2, "PIN_DATABASE_CONNECTIONS: these roles need at least 4 connections");

    deployment.set("PIN_DATABASE_CONNECTIONS", "2");
    let api = deployment.serve("api").await;
    let _workers = deployment.serve("relay,actions").await;
    OwnedSelection::create(&api, "Frugal").await;
    let actions = "SELECT count(*) FROM user_activity.user_actions";
    wait_until("the event is consumed", async || deployment.number(actions).await == 1).await;
}
