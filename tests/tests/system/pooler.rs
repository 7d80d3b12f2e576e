//! The service behind PgBouncer.

use futures_util::future::join_all;
use serde_json::json;
use system_tests::selections::OwnedSelection;
use system_tests::views::{COUNTERS, STATS_PATH, TOPIC, VIEWS_PATH, ViewGenerator};
use system_tests::{Deployment, Instance, PgBouncer, wait_until};
use uuid::Uuid;

async fn behind_pgbouncer(mode: &str) -> (Deployment, PgBouncer) {
    let mut deployment = Deployment::empty().await;
    let pgbouncer = PgBouncer::start(&deployment, mode);
    deployment.set_database_hosts(&[&pgbouncer.address]);
    deployment.set("PIN_DATABASE_POOLER", mode);
    (deployment, pgbouncer)
}

#[tokio::test]
async fn instances_that_start_together_run_every_role_and_command() {
    let (mut deployment, _pgbouncer) = behind_pgbouncer("transaction").await;
    deployment.set("PIN_CONSUMER_LANES", "1");
    deployment.set("PIN_VIEW_IDLE_SECONDS", "1");
    let topic = deployment.create_topic(TOPIC).await;
    let serve = async || Instance::start(deployment.command("serve")).await.wait_until_ready().await;
    let (first, second, migrate) = tokio::join!(serve(), serve(), deployment.run("migrate"));
    assert_eq!(migrate.status, 0, "{migrate:?}");

    let mut generator = ViewGenerator::default();
    deployment.kafka.send(&topic, &generator.events(2000)).await;
    deployment.kafka.send(&topic, &[json!("poison")]).await;
    generator.assert_counted(&deployment).await;

    let opening = json!({"propertyObjectId": Uuid::max()});
    first.request("POST", VIEWS_PATH).as_user(Uuid::max()).json(opening).await.expect_status(201);
    let selections = join_all((0..20).map(|_| OwnedSelection::create(&first, "Pooled"))).await;
    for selection in &selections {
        selection.set_items(&second, 1..=3).await.expect_status(200);
    }
    deployment.wait_until_counted(2001).await;
    let actions = "SELECT count(*) FROM user_activity.user_actions";
    wait_until("the feed has every event", async || deployment.number(actions).await == 20 * 5).await;
    for instance in [&first, &second] {
        assert!(!instance.log().contains("PostgreSQL reported an error"), "{}", instance.log());
    }

    assert_eq!(deployment.report("replay --consumer actions").await["applied"], 0);
    deployment.report("dlq discard").await;
    assert!(deployment.open_dead_letters().await.is_empty());
    deployment.run("views audit").await.assert_error(2, "PIN_DATABASE_DIRECT_URL");
    deployment.set("PIN_DATABASE_DIRECT_URL", &deployment.database_url.clone());
    assert_eq!(deployment.report("views rebuild").await["verdict"], "clean");
}

#[tokio::test]
async fn a_request_that_gives_up_leaves_no_statement_behind_a_transaction_pooler() {
    assert_a_statement_ends_without_a_cancel_request("transaction").await;
}

#[tokio::test]
async fn a_request_that_gives_up_leaves_no_statement_behind_a_session_pooler_that_we_were_not_told_of() {
    assert_a_statement_ends_without_a_cancel_request("session").await;
}

/// A cancel request can crash PgBouncer 1.18.
async fn assert_a_statement_ends_without_a_cancel_request(mode: &str) {
    let (mut deployment, pgbouncer) = behind_pgbouncer(mode).await;
    if mode == "session" {
        deployment.unset("PIN_DATABASE_POOLER");
    }
    let api = deployment.serve("api").await;
    let lock_holder = deployment.connect().await;
    lock_holder.batch_execute(&format!("BEGIN; LOCK {COUNTERS}")).await.unwrap();
    api.get(&format!("{STATS_PATH}?ids={}", Uuid::max())).await.expect_status(503);
    wait_until("nothing waits for the lock", async || deployment.sessions_waiting_for_a_lock().await == 0)
        .await;
    // PgBouncer logs a cancel request as a connection that closes without having named a user.
    let log = pgbouncer.log();
    let is_cancel_request = |line: &str| line.contains("(nouser)") && line.contains("closing because");
    assert!(!log.lines().any(is_cancel_request), "{log}");
}

#[tokio::test]
async fn a_forgotten_setting_is_named() {
    let (mut deployment, _pgbouncer) = behind_pgbouncer("transaction").await;
    deployment.unset("PIN_DATABASE_POOLER");
    let api = deployment.start("api").await;
    wait_until("a response names the setting", async || {
        let requests = (0..8).map(|_| api.get(&format!("{STATS_PATH}?ids={}", Uuid::max())).into_future());
        join_all(requests)
            .await
            .iter()
            .any(|response| response.text.contains("PIN_DATABASE_POOLER=transaction"))
    })
    .await;
}
