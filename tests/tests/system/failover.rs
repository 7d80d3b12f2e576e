//! PostgreSQL with a standby. The service finds the primary, and acknowledges only what is replicated.

use std::net::TcpListener;

use futures_util::future::join_all;
use local_services::Postgres;
use system_tests::selections::OwnedSelection;
use system_tests::views::{STATS_PATH, TOPIC, ViewGenerator};
use system_tests::{
    Browser, Deployment, Instance, Link, PgBouncer, Response, shared_kafka, token, wait_until,
};
use uuid::Uuid;

/// It leaves out the relay's consumer, which has connections of its own.
const WAITING_COMMITS: &str = "
    SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'
    AND pid NOT IN (SELECT pid FROM pg_locks WHERE relation = 'engagement.consumer_offsets'::regclass)";

async fn write(api: &Instance) -> Response {
    OwnedSelection::random().create_request(api, "New").await
}

async fn write_concurrently(api: &Instance, count: usize) -> Vec<u16> {
    join_all((0..count).map(async |_| write(api).await.status)).await
}

async fn require_a_synchronous_standby(deployment: &Deployment) {
    deployment.sql("ALTER SYSTEM SET synchronous_standby_names = '*'").await;
    deployment.sql("SELECT pg_reload_conf()").await;
    let synchronous = "SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'sync'";
    wait_until("the standby is synchronous", async || deployment.number(synchronous).await == 1).await;
}

#[tokio::test]
async fn connections_that_reached_a_standby_are_not_kept() {
    let primary = Postgres::start().unwrap();
    let mut deployment = Deployment::on(&primary.url(), &shared_kafka()).await;
    let link = Link::to(&primary.address());
    deployment.set_database_hosts(&[&link.address.to_string()]);
    let topic = deployment.create_topic(TOPIC).await;
    let mut instance = deployment.serve("api,relay,views").await;
    let standby = primary.start_standby().unwrap();

    link.redirect(&standby.address());
    let mut generator = ViewGenerator::default();
    deployment.kafka.send(&topic, &generator.events(100)).await;
    assert_eq!(write_concurrently(&instance, 40).await, [503; 40]);
    instance.wait_for_readiness(503, "read-only").await;
    instance
        .wait_for_log(r#""worker":"views","error":"PostgreSQL reported an error: the database is read-only"#)
        .await;
    let browser = Browser::start().await;
    browser.open(&format!("{}/console#token={}", instance.api_url, token("operator", "ops.view"))).await;
    browser.wait_for_text("PostgreSQL is read-only").await;
    // `status` still shows what the standby knows.
    let status = deployment.report("status").await;
    assert!(status["problems"][0].as_str().unwrap().contains("read-only"), "{status}");
    assert_eq!(status["consumers"][0]["lag"], 110);

    // The standby's connections stay open, as they do when only a name or a virtual address moves.
    link.redirect_new_connections(&primary.address());
    assert_eq!(write_concurrently(&instance, 40).await, [201; 40]);
    generator.assert_counted(&deployment).await;
    instance.wait_for_readiness(200, "ready").await;
}

#[tokio::test]
async fn a_database_that_turns_read_only_under_open_connections_is_noticed() {
    let postgres = Postgres::start().unwrap();
    let deployment = Deployment::on(&postgres.url(), &shared_kafka()).await;
    let api = deployment.serve("api").await;
    let admin = deployment.connect().await;
    let set_read_only = async |value: &str| {
        admin
            .batch_execute(&format!("ALTER SYSTEM SET default_transaction_read_only = {value}"))
            .await
            .unwrap();
        admin.batch_execute("SELECT pg_reload_conf()").await.unwrap();
    };

    set_read_only("on").await;
    api.wait_for_readiness(503, "read-only").await;
    write(&api).await.assert_problem(503, "SERVICE_UNAVAILABLE", "read-only");
    set_read_only("off").await;
    api.wait_for_readiness(200, "ready").await;
    write(&api).await.expect_status(201);
}

#[tokio::test]
async fn the_primary_is_found_behind_a_standby_and_again_after_a_promotion() {
    let mut primary = Postgres::start().unwrap();
    let mut deployment = Deployment::on(&primary.url(), &shared_kafka()).await;
    let standby = primary.start_standby().unwrap();
    deployment.set_database_hosts(&[&standby.address(), &primary.address()]);
    let api = deployment.serve("api").await;
    require_a_synchronous_standby(&deployment).await;
    let selection = OwnedSelection::create(&api, "Replicated").await;

    primary.crash();
    write(&api).await.expect_status(503);
    standby.promote().unwrap();
    api.wait_for_readiness(200, "ready").await;
    selection.rename(&api, "Still here").await.expect_status(200);
}

#[tokio::test]
async fn a_host_that_accepts_and_says_nothing_is_passed_over_and_not_tried_first_again() {
    let postgres = Postgres::start().unwrap();
    let silent_host = TcpListener::bind("127.0.0.1:0").unwrap();
    silent_host.set_nonblocking(true).unwrap();
    let mut deployment = Deployment::on(&postgres.url(), &shared_kafka()).await;
    deployment.set_database_hosts(&[&silent_host.local_addr().unwrap().to_string(), &postgres.address()]);
    let api = deployment.serve("api").await;
    let count_attempts = || silent_host.incoming().take_while(Result::is_ok).count();
    assert!(count_attempts() > 0);

    assert_eq!(write_concurrently(&api, 40).await, [201; 40]);
    assert_eq!(count_attempts(), 0);
}

#[tokio::test]
async fn nothing_is_acknowledged_or_published_while_the_synchronous_standby_is_away() {
    join_all([false, true].map(assert_commits_wait_for_the_standby)).await;
}

async fn assert_commits_wait_for_the_standby(is_behind_pooler: bool) {
    let primary = Postgres::start().unwrap();
    let mut deployment = Deployment::on(&primary.url(), &shared_kafka()).await;
    let pgbouncer = PgBouncer::start(&deployment, "transaction");
    if is_behind_pooler {
        deployment.set_database_hosts(&[&pgbouncer.address]);
        deployment.set("PIN_DATABASE_POOLER", "transaction");
    }
    // Two of these are for writes.
    deployment.set("PIN_DATABASE_CONNECTIONS", "5");
    let api = deployment.serve("api,relay").await;
    let mut standby = primary.start_standby().unwrap();
    require_a_synchronous_standby(&deployment).await;
    standby.crash();

    let selection = OwnedSelection::random();
    let view = serde_json::json!({"id": Uuid::max(), "propertyObjectId": Uuid::max()});
    let open_view =
        || api.request("POST", system_tests::views::VIEWS_PATH).as_user(Uuid::max()).json(view.clone());
    for _ in 0..2 {
        let (created, opened) = tokio::join!(selection.create_request(&api, "Unreplicated"), open_view());
        assert_eq!([created.status, opened.status], [503, 503]);
    }
    assert_eq!(write_concurrently(&api, 10).await, [503; 10]);
    assert_eq!(deployment.number(WAITING_COMMITS).await, 2);
    api.get(&format!("{STATS_PATH}?ids={}", Uuid::max())).await.expect_status(200);
    assert!(api.log().contains("synchronous standby"));
    deployment.wait_for_problem("wait for a synchronous standby: ").await;
    assert!(deployment.selection_events().is_empty());

    standby.restart(&[]).unwrap();
    wait_until("the commits have ended", async || deployment.number(WAITING_COMMITS).await == 0).await;
    selection.create_request(&api, "Unreplicated").await.expect_status(200);
    open_view().await.expect_status(200);
    deployment.wait_until_published().await;
    assert_eq!(Vec::from_iter(deployment.selection_events().into_keys()), [selection.id]);
}

#[tokio::test]
async fn commits_that_hang_on_the_old_primary_do_not_block_writes_to_the_new_one() {
    let primary = Postgres::start().unwrap();
    let mut deployment = Deployment::on(&primary.url(), &shared_kafka()).await;
    let link = Link::to(&primary.address());
    deployment.set_database_hosts(&[&link.address.to_string()]);
    deployment.set("PIN_DATABASE_CONNECTIONS", "2");
    let api = deployment.serve("api").await;
    let standby = primary.start_standby().unwrap();
    require_a_synchronous_standby(&deployment).await;

    // The old primary stays up, but has no standby any more. Until the address moves, it goes on answering reads.
    standby.promote().unwrap();
    write(&api).await.expect_status(503);
    api.get(&format!("{STATS_PATH}?ids={}", Uuid::max())).await.expect_status(200);
    link.redirect_new_connections(&standby.address());
    wait_until("a write succeeds", async || write(&api).await.status == 201).await;
}
