//! The commands `views audit` and `views rebuild`.

use std::cell::Cell;
use std::io::Write;
use std::process::Stdio;

use domain_views::{RecountKind, RecountStore};
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use system_tests::kafka::{Partitioning, Transaction, send_with};
use system_tests::views::{COUNTERS, LEDGER, TOPIC, ViewGenerator, event};
use system_tests::{Deployment, wait_until};
use tempfile::NamedTempFile;
use uuid::Uuid;

/// Returns a deployment that has counted `views` views from `events`, and whose consumer has stopped.
async fn deployment_that_counted(events: &[Value], views: i64) -> Deployment {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    deployment.kafka.send_in_order(&topic, events).await;

    let mut consumer = deployment.serve("views").await;
    deployment.wait_until_counted(views).await;
    consumer.stop(Signal::SIGTERM).await;
    deployment
}

/// Sends views for as long as `work` takes.
async fn under_traffic(
    deployment: &Deployment,
    generator: &mut ViewGenerator,
    work: impl Future<Output = ()>,
) {
    let producer = deployment.kafka.producer(&[]);
    let topic = deployment.topic(TOPIC);
    let is_done = Cell::new(false);

    let traffic = async {
        while !is_done.get() {
            send_with(&producer, &topic, &generator.events(30), Partitioning::RoundRobin).await;
        }
    };
    let work_then_stop = async {
        work.await;
        is_done.set(true);
    };
    tokio::join!(traffic, work_then_stop);
}

/// Writes one event on each line, with a `LastActivityAt` that has no time zone.
fn export_without_time_zone(events: &[Value]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    for event in events {
        let line = event.to_string().replace("10Z", "10");
        writeln!(file, "{line}").unwrap();
    }
    file
}

async fn is_recount_lock_free(deployment: &Deployment) -> bool {
    let database = deployment.database().await;
    database.begin_recount(RecountKind::Repair).await.is_ok()
}

#[tokio::test]
async fn an_audit_names_what_was_damaged_and_a_repair_lowers_only_with_consent() {
    let [changed, deleted, invented] = [1, 2, 3].map(Uuid::from_u128);
    let deployment = deployment_that_counted(&[event(changed, 5), event(deleted, 7)], 2).await;
    let damage = format!(
        "UPDATE {COUNTERS} SET views_count = 9 WHERE id = '{changed}';
         DELETE FROM {COUNTERS} WHERE id = '{deleted}';
         INSERT INTO {COUNTERS} VALUES ('{invented}', 1, '1000000 years', now())"
    );
    deployment.sql(&damage).await;

    for (arguments, verdict) in [
        ("views audit --json", "differs"),
        ("views audit --json --repair", "refused"),
        ("views audit --json --repair --allow-decrease --dry-run", "differs"),
    ] {
        let report = deployment.run(arguments).await.json_with_status(1);
        assert_eq!(report["verdict"], verdict, "{arguments}");

        let listed = report["counters"]["listed"].as_array().unwrap();
        let objects: Value = listed.iter().map(|counter| counter["propertyObjectId"].clone()).collect();
        assert_eq!(objects, json!([changed, invented, deleted]), "{arguments}");
        let lowers: Value = listed.iter().map(|counter| counter["lowers"].clone()).collect();
        assert_eq!(lowers, json!([true, true, false]), "{arguments}");
    }

    let refused = deployment.run("views audit --repair").await;
    assert!(refused.stdout.contains(&format!("{invented}  DOWN")), "{refused:?}");

    let repaired = deployment.run("views audit --repair --allow-decrease").await;
    assert_eq!(repaired.status, 0, "{repaired:?}");
    assert_eq!(deployment.report("views audit").await["verdict"], "clean");
    assert_eq!(deployment.counted_views().await, 2);
}

#[tokio::test]
async fn a_closed_pipe_does_not_change_the_exit_status() {
    let deployment = deployment_that_counted(&[event(Uuid::max(), 5), json!("poison")], 1).await;
    let status_with_closed_pipe = async |arguments: &str| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = deployment.command(arguments);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        command.status().await.unwrap().code().unwrap()
    };
    assert_eq!(status_with_closed_pipe("views audit").await, 0);

    deployment.sql(&format!("UPDATE {COUNTERS} SET views_count = 9")).await;
    for (arguments, status) in [
        ("views audit", 1),
        ("views rebuild --json --log debug", 1),
        ("dlq retry", 1),
        ("dlq show 404", 1),
        ("dlq list", 0),
        ("replay --consumer views", 2),
    ] {
        assert_eq!(status_with_closed_pipe(arguments).await, status, "{arguments}");
    }
}

#[tokio::test]
async fn a_repair_is_exact_beyond_what_a_float_holds() {
    // This is the smallest positive integer that an `f64` cannot represent.
    const MICROSECONDS: i64 = 9_007_199_254_740_993;

    let deployment = deployment_that_counted(&[event(Uuid::max(), 5)], 1).await;
    deployment.sql(&format!("UPDATE {LEDGER} SET duration_microseconds = {MICROSECONDS}")).await;

    assert_eq!(deployment.run("views audit --repair").await.status, 0);

    let total = format!("SELECT (extract(epoch FROM total_duration) * 1000000)::bigint FROM {COUNTERS}");
    assert_eq!(deployment.number(&total).await, MICROSECONDS);
}

#[tokio::test]
async fn under_traffic_audits_find_no_drift_and_a_rebuild_from_nothing_is_exact() {
    let mut generator = ViewGenerator::default();
    let deployment = deployment_that_counted(&generator.events(5000), 5000).await;
    let _consumer = deployment.serve("views").await;

    let audit_and_rebuild = async {
        for _ in 0..20 {
            assert_eq!(deployment.report("views audit").await["verdict"], "clean");
        }
        deployment.sql(&format!("TRUNCATE {LEDGER}, {COUNTERS}")).await;
        assert_eq!(deployment.report("views rebuild").await["verdict"], "corrected");
    };
    under_traffic(&deployment, &mut generator, audit_and_rebuild).await;

    generator.assert_counted(&deployment).await;
}

#[tokio::test]
async fn under_traffic_a_rebuild_finds_a_source_for_every_ledger_row() {
    let deployment = Deployment::new().await;
    deployment.create_topic(TOPIC).await;
    let _consumer = deployment.serve("views").await;
    let dry_runs = async {
        deployment.wait_until_counted(1).await;
        for _ in 0..2 {
            assert_eq!(deployment.report("views rebuild --dry-run").await["sources"]["ledger"]["kept"], 0);
        }
    };
    under_traffic(&deployment, &mut ViewGenerator::default(), dry_runs).await;
}

#[tokio::test]
async fn a_rebuild_never_loses_what_the_topic_has_lost() {
    let events: Vec<_> = (0..100).map(|seconds| event(Uuid::max(), seconds)).collect();
    let deployment = deployment_that_counted(&events, 100).await;

    // The topic loses the first 60 views, but the ledger still has them.
    deployment.kafka.delete_before(&deployment.topic(TOPIC), 60).await;
    let kept = deployment.run("views rebuild").await;
    assert_eq!(kept.status, 0, "{kept:?}");
    assert!(kept.stdout.contains("start is gone"), "{kept:?}");
    assert!(kept.stdout.contains("are kept: 60."), "{kept:?}");

    // Without the ledger, a rebuild would lower the counter.
    deployment.sql(&format!("TRUNCATE {LEDGER}")).await;
    let refused = deployment.run("views rebuild --json").await.json_with_status(1);
    assert_eq!(refused["verdict"], "refused");

    // An exported file has the lost views, but its times are ambiguous without a time zone.
    let file = export_without_time_zone(&events);
    let rebuild_with_file = format!("views rebuild --facts {}", file.path().display());
    let ambiguous = deployment.run(&format!("{rebuild_with_file} --json")).await;
    ambiguous.assert_error(1, "line 1: LastActivityAt");
    assert_eq!(deployment.number(&format!("SELECT count(*) FROM {LEDGER}")).await, 0);

    let right_zone = deployment.report(&format!("{rebuild_with_file} --time-zone UTC")).await;
    let ledger = &right_zone["sources"]["ledger"];
    assert_eq!(ledger["addedFromTopic"], 40);
    assert_eq!(ledger["addedFromFile"], 60);
    assert_eq!(ledger["fileDisagrees"], 0);

    let wrong_zone = deployment.report(&format!("{rebuild_with_file} --time-zone America/New_York")).await;
    assert_eq!(wrong_zone["verdict"], "clean");
    assert_eq!(wrong_zone["sources"]["ledger"]["fileDisagrees"], 100);
    assert_eq!(deployment.counted_views().await, 100);
}

#[tokio::test]
async fn a_rebuild_ends_and_skips_what_was_aborted_is_poison_or_was_set_aside() {
    let too_long = event(Uuid::max(), 90_000);
    let mut deployment = deployment_that_counted(&[too_long, event(Uuid::max(), 1)], 1).await;
    let transactions = [
        Transaction::Committed(&[event(Uuid::max(), 2), json!("poison")]),
        Transaction::Aborted(&[event(Uuid::max(), 4), event(Uuid::max(), 8)]),
    ];
    deployment.kafka.send_transactions(&deployment.topic(TOPIC), &transactions).await;
    wait_until("the transaction markers are written", async || {
        let status = deployment.report("status").await;
        status["consumers"][0]["lag"].as_i64() >= Some(4)
    })
    .await;

    // The long view is valid under this limit, but it is a dead letter, so a rebuild must still skip it.
    deployment.set("PIN_VIEW_MAX_DURATION_SECONDS", "100000");
    assert_eq!(deployment.report("views rebuild --dry-run").await["verdict"], "differs");
    assert_eq!(deployment.counted_views().await, 1);

    let report = deployment.report("views rebuild").await;
    assert_eq!(report["sources"]["topicRecords"], 4);
    assert_eq!(report["sources"]["poison"], 1);
    assert_eq!(report["sources"]["setAside"], 1);
    assert_eq!(deployment.counted_views().await, 2);
    assert_eq!(deployment.open_dead_letters().await.len(), 1);
}

#[tokio::test]
async fn a_killed_rebuild_leaves_the_old_counters_and_no_temporary_table_and_a_second_is_refused() {
    let mut generator = ViewGenerator::default();
    let deployment = deployment_that_counted(&generator.events(1000), 1000).await;
    let damage = format!(
        "DELETE FROM {LEDGER} WHERE id < '80000000-0000-0000-0000-000000000000';
         UPDATE {COUNTERS} SET views_count = 1"
    );
    deployment.sql(&damage).await;
    let counted_before = deployment.counted_views().await;
    let lock_holder = deployment.connect().await;

    // Each of these locks stops the rebuild at a different stage.
    for lock in [
        "LOCK engagement.dead_letters".into(),
        format!("LOCK {LEDGER}"),
        format!("LOCK {LEDGER} IN SHARE MODE"),
        format!("SELECT FROM {COUNTERS} ORDER BY id DESC LIMIT 1 FOR UPDATE"),
    ] {
        lock_holder.batch_execute(&format!("BEGIN; {lock}")).await.unwrap();
        let mut rebuild = deployment.command("views rebuild").stderr(Stdio::null()).spawn().unwrap();
        let description = format!("the rebuild is blocked by {lock}");
        wait_until(&description, async || deployment.sessions_waiting_for_a_lock().await == 1).await;

        deployment.run("views audit --repair").await.assert_error(1, "another rebuild");
        assert_eq!(deployment.counted_views().await, counted_before, "readers do not wait");

        rebuild.kill().await.unwrap();
        lock_holder.batch_execute("ROLLBACK").await.unwrap();
        wait_until("the recount lock is free", async || is_recount_lock_free(&deployment).await).await;
        assert_eq!(deployment.counted_views().await, counted_before);
    }

    assert_eq!(deployment.run("views rebuild").await.status, 0);
    generator.assert_counted(&deployment).await;

    let temporary_tables = "SELECT count(*) FROM pg_class WHERE relpersistence = 't'";
    wait_until("no temporary table is left", async || deployment.number(temporary_tables).await == 0).await;
}
