//! A crash or an outage loses no view, counts no view twice, and creates no dead letter.

use local_services::Postgres;
use nix::sys::signal::Signal;
use system_tests::views::{COUNTERS, STATS_PATH, TOPIC, ViewGenerator};
use system_tests::{Broker, Deployment, Instance, Response, shared_kafka, shared_postgres, wait_until};
use uuid::Uuid;

/// An object that none of the generated views refers to.
const UNVIEWED_OBJECT: Uuid = Uuid::from_u128(7);
const LAG: &str = r#"pin_consumer_lag_seconds{consumer="views"}"#;

async fn request_stats(instance: &Instance) -> Response {
    instance.get(&format!("{STATS_PATH}?ids={UNVIEWED_OBJECT}")).await
}

async fn assert_postgres_is_reported_unreachable(instance: &Instance) {
    let response = request_stats(instance).await;
    response.assert_problem(503, "SERVICE_UNAVAILABLE", "PostgreSQL");
    assert!(response.headers.contains_key("retry-after"));

    let readiness = instance.get_admin("/health/ready").await;
    readiness.assert_problem(503, "NOT_READY", "PostgreSQL");
}

#[tokio::test]
async fn killing_both_instances_and_the_database_mid_stream_leaves_exact_counters() {
    const VIEWS_PER_ROUND: usize = 50_000;

    let mut postgres = Postgres::start().unwrap();
    let deployment = Deployment::on(&postgres.url(), &shared_kafka()).await;
    let topic = deployment.create_topic(TOPIC).await;
    let mut generator = ViewGenerator::default();
    let mut instances = [deployment.serve("api,views").await, deployment.serve("api,views").await];

    // Rounds 0 and 1 each kill an instance, round 2 kills PostgreSQL, and round 3 kills nothing.
    for round in 0..4 {
        let events = generator.events(VIEWS_PER_ROUND);
        let earlier_views = (round * VIEWS_PER_ROUND) as i64;
        let crash = async {
            deployment.wait_until_counted(earlier_views + 1).await;
            match round {
                0 | 1 => {
                    instances[round].stop(Signal::SIGKILL).await;
                    instances[round] = deployment.serve("api,views").await;
                }
                2 => {
                    postgres.crash();
                    assert_postgres_is_reported_unreachable(&instances[0]).await;
                    postgres.restart(&[]).unwrap();
                }
                _ => {}
            }
        };
        tokio::join!(deployment.kafka.send(&topic, &events), crash);
    }

    generator.assert_counted(&deployment).await;
    assert!(deployment.open_dead_letters().await.is_empty());
}

#[tokio::test]
async fn a_database_restored_from_a_dump_catches_up_with_or_without_a_restart() {
    let postgres = Postgres::start().unwrap();
    let deployment = Deployment::on(&postgres.url(), &shared_kafka()).await;
    let run_postgres_tool = |program: &str, arguments: &[&str]| {
        let mut command = postgres.command(program);
        command.args(["--dbname", &deployment.database_url]).args(arguments);
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    let topic = deployment.create_topic(TOPIC).await;
    let mut generator = ViewGenerator::default();
    let mut instance = deployment.serve("views").await;

    // The dump holds only the first half of the views.
    deployment.kafka.send(&topic, &generator.events(500)).await;
    generator.assert_counted(&deployment).await;
    run_postgres_tool("pg_dump", &["--format=custom", "--file=dump"]);
    deployment.kafka.send(&topic, &generator.events(500)).await;
    generator.assert_counted(&deployment).await;

    // Restore the dump while the consumer is running.
    run_postgres_tool("pg_restore", &["--clean", "dump"]);
    generator.assert_counted(&deployment).await;

    // Restore it again while the consumer is stopped.
    assert_eq!(instance.stop(Signal::SIGTERM).await, Some(0));
    run_postgres_tool("pg_restore", &["--clean", "dump"]);
    assert_eq!(deployment.counted_views().await, 500);
    let _instance = deployment.serve("views").await;
    generator.assert_counted(&deployment).await;
}

#[tokio::test]
async fn serve_starts_without_kafka_and_survives_its_restart() {
    let mut broker = Broker::start();
    let deployment = Deployment::on(&shared_postgres(), &broker.address).await;
    let topic = deployment.topic(TOPIC);
    let mut generator = ViewGenerator::default();
    broker.crash();
    let instance = deployment.serve("api,views").await;

    for _ in 0..2 {
        // The API responds while Kafka is unreachable.
        assert_eq!(instance.view_stats(UNVIEWED_OBJECT).await["viewsCount"], 0);

        broker.restart();
        wait_until("the topic exists", async || deployment.kafka.partition_count(&topic) > 0).await;
        deployment.kafka.send(&topic, &generator.events(300)).await;
        generator.assert_counted(&deployment).await;
        wait_until("the lag is reported", async || instance.metric(LAG).await.is_some()).await;
        broker.crash();
    }

    // The last lag that was measured must not pass for the current one.
    let kafka_up = r#"pin_dependency_up{dependency="kafka",service="kafka"}"#;
    wait_until("the loss is noticed", async || instance.metric(kafka_up).await == Some(0.0)).await;
    assert_eq!(instance.metric(LAG).await, None);
    assert_eq!(instance.metric("pin_outbox_rows").await, Some(0.0));

    assert!(deployment.open_dead_letters().await.is_empty());
}

#[tokio::test]
async fn a_request_that_waits_for_a_lock_gives_up_and_leaves_no_statement_behind() {
    let deployment = Deployment::new().await;
    let instance = deployment.serve("api").await;
    let lock_holder = deployment.connect().await;
    lock_holder.batch_execute(&format!("BEGIN; LOCK {COUNTERS}")).await.unwrap();

    let response = request_stats(&instance).await;
    response.assert_problem(503, "SERVICE_UNAVAILABLE", "PostgreSQL");

    wait_until("nothing waits for the lock", async || deployment.sessions_waiting_for_a_lock().await == 0)
        .await;
}
