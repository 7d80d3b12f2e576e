//! How the service starts and stops.

use futures_util::future::join_all;
use local_services::Postgres;
use nix::sys::signal::Signal;
use system_tests::views::TOPIC;
use system_tests::{Deployment, Instance, shared_kafka, wait_until};

#[tokio::test]
async fn concurrent_migrations_apply_once_and_a_newer_schema_is_served_but_not_written_by_a_command() {
    let deployment = Deployment::empty().await;

    let runs = join_all((0..4).map(|_| deployment.run("migrate"))).await;
    for run in &runs {
        assert_eq!(run.status, 0, "{run:?}");
    }
    let runs_that_migrated = runs.iter().filter(|run| !run.stdout.contains("now: 0")).count();
    assert_eq!(runs_that_migrated, 1, "{runs:?}");

    let add_newer_migration =
        "INSERT INTO engagement.schema_history VALUES (9999, 'newer', '2030-01-01T00:00:00Z', '1')";
    deployment.sql(add_newer_migration).await;
    let mut instance = deployment.serve("api").await;
    assert_eq!(instance.stop(Signal::SIGTERM).await, Some(0));

    let id = uuid::Uuid::max();
    for command in [
        "views audit --repair",
        "views rebuild",
        "views undo 1",
        &format!("views void --object {id} --reason test"),
        "dlq retry",
        "dlq discard",
        "replay --consumer crm",
        "popularity set-time-zone UTC",
        &format!("users erase {id}"),
    ] {
        deployment.run(command).await.assert_error(1, "the schema is newer than this binary");
    }
    deployment.report("dlq list").await;
}

#[tokio::test]
async fn a_missing_topic_is_created_with_unlimited_retention() {
    let deployment = Deployment::new().await;
    let topic = deployment.topic(TOPIC);

    let _instance = deployment.serve("views").await;
    wait_until("the topic has six partitions", async || deployment.kafka.partition_count(&topic) == 6).await;

    assert_eq!(deployment.kafka.topic_config(&topic, "retention.ms").await, "-1");
    assert_eq!(deployment.kafka.topic_config(&topic, "cleanup.policy").await, "delete");
}

#[tokio::test]
async fn a_topic_that_expires_or_compacts_is_warned_about() {
    let deployment = Deployment::new().await;
    let topic = deployment.topic(TOPIC);
    deployment.kafka.create_topic(&topic, &[("cleanup.policy", "compact,delete")]).await;

    let mut instance = deployment.serve("views").await;
    instance.wait_for_log("Set cleanup.policy to delete").await;
    assert_eq!(instance.log().matches("Set retention.ms and retention.bytes to -1").count(), 1);
}

#[tokio::test]
async fn both_start_up_steps_can_be_switched_off() {
    let deployment = Deployment::empty().await;
    let instance = Instance::start(deployment.command("serve --no-migrate --no-create-topics")).await;
    instance.get_admin("/health/ready").await.assert_problem(503, "NOT_READY", "schema_history");

    deployment.run("migrate").await;
    let mut instance = instance.wait_until_ready().await;
    assert_eq!(instance.stop(Signal::SIGTERM).await, Some(0));

    assert!(!deployment.kafka.topics().contains(&deployment.topic(TOPIC)));
}

#[tokio::test]
async fn serve_waits_for_an_unreachable_database_and_exits_when_refused() {
    let mut postgres = Postgres::start().unwrap();
    let mut deployment = Deployment::on(&postgres.url(), &shared_kafka()).await;

    postgres.crash();
    let mut instance = Instance::start(deployment.command("serve")).await;
    instance.wait_for_log("will retry").await;
    assert_eq!(instance.get_admin("/health/live").await.status, 200);

    postgres.restart(&[]).unwrap();
    instance.wait_until_ready().await;

    let url_with_wrong_password =
        deployment.database_url.replacen("postgres://postgres:", "postgres://postgres:hunter2", 1);
    deployment.set("PIN_DATABASE_URL", &url_with_wrong_password);
    let refused = deployment.run("serve").await;
    refused.assert_error(1, "password authentication failed");
    assert!(!refused.stderr.contains("hunter2"), "the error reveals the password");
}

#[tokio::test]
async fn the_version_is_wherever_an_operator_looks_and_has_its_upgrade_steps() {
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_MISTYPED", "It is warned about after the first line");
    let api = deployment.serve("api").await;

    assert!(api.log().lines().next().unwrap().contains(&format!(r#""version":"{VERSION}""#)));
    assert_eq!(api.metric(&format!(r#"pin_build_info{{version="{VERSION}"}}"#)).await, Some(1.0));
    assert_eq!(api.get("/openapi.json").await.expect_status(200)["info"]["version"], VERSION);
    assert_eq!(api.get("/api/internal/ops/status").await.expect_status(200)["version"], VERSION);
    for command in ["--version", "status"] {
        let output = deployment.run(command).await;
        assert!(output.stdout.starts_with(&format!("pin-engagement {VERSION}\n")), "{output:?}");
    }
    assert!(include_str!("../../../CHANGELOG.md").contains(&format!("\n## {VERSION}\n")));
}
