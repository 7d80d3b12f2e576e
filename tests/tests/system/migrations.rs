//! Migrations beside writers, old transactions and other instances.

use futures_util::future::join_all;
use messaging::publishing::Outbox;
use nix::sys::signal::Signal;
use system_tests::release::Release;
use system_tests::{Deployment, wait_until};

const INVALID_INDEXES: &str = "SELECT count(*) FROM pg_index WHERE NOT indisvalid";

#[tokio::test]
async fn an_index_blocks_no_writer_and_is_built_again_before_the_instance_is_ready() {
    let deployment = Deployment::empty().await;
    Release::named("0.1.0").restore(&deployment).await;
    let old_transaction = deployment.connect().await;
    old_transaction.batch_execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1").await.unwrap();

    let mut interrupted = deployment.start("api").await;
    wait_until("the build has begun", async || deployment.number(INVALID_INDEXES).await == 1).await;
    deployment.append_rows("topic", "key", 1..=1, None).await;
    interrupted.get_admin("/health/ready").await.expect_status(503);

    // The build may wait for any transaction, so an instance that waits for the build must not keep one open.
    let mut waiting = deployment.start("api").await;
    waiting.wait_for_log("waiting for another process").await;
    let open_transactions = "SELECT count(xact_start) FROM pg_stat_activity
        WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()";
    wait_until("only the old transaction, the build and its lock are left", async || {
        deployment.number(open_transactions).await == 3
    })
    .await;
    waiting.stop(Signal::SIGKILL).await;

    interrupted.stop(Signal::SIGKILL).await;
    // The server may not notice by itself that its client has gone.
    let end_the_build = "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_progress_create_index WHERE datname = current_database()";
    deployment.sql(end_the_build).await;
    drop(old_transaction);
    assert_eq!(deployment.number(INVALID_INDEXES).await, 1);

    let _instances =
        join_all([deployment.serve("api"), deployment.serve("api"), deployment.serve("api")]).await;
    assert_eq!(deployment.number(INVALID_INDEXES).await, 0);
    assert_eq!(
        deployment.number("SELECT count(*) FROM pg_indexes WHERE indexname = 'ix_outbox_queue'").await,
        1
    );
}

#[tokio::test]
async fn indexes_are_built_while_a_relay_keeps_its_lock() {
    let deployment = Deployment::empty().await;
    let database = deployment.database().await;
    deployment
        .sql(
            "DROP INDEX engagement.ix_outbox_copies; DELETE FROM engagement.schema_history WHERE version = 27",
        )
        .await;
    let outbox = Outbox::try_lock(&database).await.unwrap().unwrap();
    let keep_the_lock = async {
        let mut steps = tokio::time::interval(std::time::Duration::from_millis(500));
        for _ in 0..120 {
            steps.tick().await;
            outbox.renew().await.unwrap();
        }
    };
    tokio::select! {
        biased;
        () = keep_the_lock => panic!("the migration is waiting for the relay"),
        applied = database.migrate() => assert_eq!(applied.unwrap(), 1),
    }
}

#[tokio::test]
async fn a_link_that_had_a_derived_code_keeps_it() {
    let deployment = Deployment::empty().await;
    Release::named("0.3.0").restore(&deployment).await;
    let derive_codes =
        "UPDATE selections.shares SET public_code = NULL, code_seed = id WHERE link_withdrawn_at IS NULL
                        RETURNING left(encode(sha256(uuid_send(id) || uuid_send(id)), 'hex'), 32)";
    let code: String = deployment.connect().await.query(derive_codes, &[]).await.unwrap()[0].get(0);

    let api = deployment.serve("api").await;
    api.get(&format!("/api/selections/public/{code}")).without_token().await.expect_status(200);
    assert_eq!(
        deployment.number("SELECT count(*) FROM selections.shares WHERE public_code IS NULL").await,
        1
    );
}
