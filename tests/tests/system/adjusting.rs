//! The commands `views void`, `amend`, `import-totals`, `adjustments` and `undo`.

use std::process::Stdio;

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use system_tests::views::{COUNTERS, LEDGER, RAW_VIEWS, TOPIC, event, file, time_in, view_by, with};
use system_tests::{Deployment, Instance, wait_until};
use tempfile::NamedTempFile;
use uuid::Uuid;

pub(crate) const FLAT: Uuid = Uuid::from_u128(1);
pub(crate) const HOUSE: Uuid = Uuid::from_u128(2);

/// A running service that has counted `events`.
pub(crate) struct Scene {
    pub(crate) deployment: Deployment,
    pub(crate) instance: Instance,
    pub(crate) events: Vec<Value>,
}

impl Scene {
    pub(crate) async fn new(events: Vec<Value>) -> Self {
        let deployment = Deployment::new().await;
        let topic = deployment.create_topic(TOPIC).await;
        deployment.kafka.send_in_order(&topic, &events).await;
        let instance = deployment.serve("api,views").await;
        deployment.wait_until_counted(events.len() as i64).await;
        Self { deployment, instance, events }
    }

    /// Runs a `views` command that may lower counters, and returns its report.
    pub(crate) async fn adjust(&self, arguments: &str) -> Value {
        self.deployment.report(&format!("views {arguments} --reason test --allow-decrease")).await
    }

    /// The views and the seconds of an object.
    async fn counter(&self, object: Uuid) -> (i64, f64) {
        let stats = self.instance.view_stats(object).await;
        (stats["viewsCount"].as_i64().unwrap(), stats["totalDurationSeconds"].as_f64().unwrap())
    }

    async fn both_stats(&self) -> [Value; 2] {
        [self.instance.view_stats(FLAT).await, self.instance.view_stats(HOUSE).await]
    }

    async fn assert_counters_survive_redelivery_and_rebuilds(&self) {
        let deployment = &self.deployment;
        let adjusted = self.both_stats().await;
        let assert_unchanged = async |step: &str| {
            assert_eq!(self.both_stats().await, adjusted, "after {step}");
            assert_eq!(deployment.report("views audit").await["verdict"], "clean", "after {step}");
        };

        deployment.kafka.send_in_order(&deployment.topic(TOPIC), &self.events).await;
        wait_until("the repeats are read", async || {
            deployment.report("views audit").await["completeness"]["lag"] == 0
        })
        .await;
        assert_unchanged("a redelivery").await;

        assert_eq!(deployment.report("views rebuild").await["verdict"], "clean");
        assert_unchanged("a rebuild").await;

        for tables in [LEDGER.to_owned(), format!("{LEDGER}, {COUNTERS}")] {
            deployment.sql(&format!("TRUNCATE {tables}")).await;
            assert_eq!(deployment.report("views rebuild").await["verdict"], "corrected");
            assert_unchanged(&format!("the loss of {tables}")).await;
        }
    }
}

fn totals_file(rows: &[(Uuid, i64)]) -> NamedTempFile {
    let header = "propertyObjectId,viewsCount,totalDurationSeconds,lastViewedAt".to_owned();
    let rows =
        rows.iter().map(|(object, views)| format!("{object},{views},{},2025-01-01T00:00:00Z", views * 10));
    file(std::iter::once(header).chain(rows))
}

#[tokio::test]
async fn a_scraper_is_taken_out_for_good_and_only_with_consent() {
    let scraper = Uuid::new_v4();
    let scraped = || with(with(event(FLAT, 1), "UserId", scraper), "LastActivityAt", "2026-03-02T00:00:00Z");
    let mut events = Vec::from_iter(std::iter::repeat_with(scraped).take(500));
    events.extend([event(FLAT, 30), with(event(HOUSE, 40), "UserId", Uuid::new_v4())]);
    let scene = Scene::new(events).await;
    let deployment = &scene.deployment;

    let void = format!("views void --user {scraper} --reason scraper --by ann");
    let refused = deployment.run(&void).await;
    assert_eq!(refused.status, 1, "{refused:?}");
    assert!(refused.stdout.contains(&format!("{FLAT}  DOWN\n    before     501 views")), "{refused:?}");
    let dry_run = deployment.report(&format!("{void} --allow-decrease --dry-run")).await;
    assert_eq!(dry_run["counters"]["listed"][0]["recounted"]["viewsCount"], 1);
    assert_eq!(scene.counter(FLAT).await, (501, 530.0));
    assert_eq!(deployment.report("views adjustments").await, json!([]));

    assert_eq!(deployment.report(&format!("{void} --allow-decrease")).await["id"], 1);
    assert_eq!(scene.counter(FLAT).await, (1, 30.0));
    assert_eq!(scene.instance.view_stats(FLAT).await["lastViewedAt"], "2026-03-01T09:00:10Z");
    assert_eq!(scene.counter(HOUSE).await, (1, 40.0));
    scene.assert_counters_survive_redelivery_and_rebuilds().await;

    let shown = deployment.report("views adjustments 1").await;
    assert_eq!(
        (&shown["kind"], &shown["reason"], &shown["madeBy"]),
        (&json!("void"), &json!("scraper"), &json!("ann"))
    );
    assert_eq!(shown["viewsCountChange"], -500);
    assert_eq!(shown["counters"][0]["propertyObjectId"], json!(FLAT));
    let audit = deployment.run("views audit").await;
    assert!(audit.stdout.contains("by -500 views and -500 s. Void views: 500."), "{audit:?}");

    // The filter was resolved once, so the scraper's next view counts.
    deployment.kafka.send_in_order(&deployment.topic(TOPIC), &[scraped()]).await;
    deployment.wait_until_counted(3).await;
}

#[tokio::test]
async fn milliseconds_that_were_sent_as_seconds_are_amended_for_good() {
    let events = vec![event(FLAT, 42_000), event(FLAT, 8_000), event(HOUSE, 5)];
    let never_counted = event(FLAT, 1);
    let moved = with(with(events[1].clone(), "DurationSeconds", 8), "PropertyObjectId", HOUSE);
    let facts = file([with(events[0].clone(), "DurationSeconds", 42), moved, never_counted.clone()]);
    let scene = Scene::new(events).await;

    let report = scene.adjust(&format!("amend --facts {}", facts.path().display())).await;
    assert_eq!(report["selected"], 2);
    assert_eq!(report["neverCountedIds"], json!([never_counted["PropertyObjectViewId"]]));
    assert_eq!(scene.counter(FLAT).await, (1, 42.0));
    assert_eq!(scene.counter(HOUSE).await, (2, 13.0));
    scene.assert_counters_survive_redelivery_and_rebuilds().await;

    let too_long = file([scene.events[2].clone(), with(scene.events[0].clone(), "DurationSeconds", 90_000)]);
    let amend = format!("views amend --facts {} --reason test", too_long.path().display());
    scene.deployment.run(&amend).await.assert_error(1, "line 2: DurationSeconds is 90000, over the limit");
}

#[tokio::test]
async fn totals_that_were_written_by_hand_become_opening_totals_for_good() {
    let scene = Scene::new(vec![event(FLAT, 5)]).await;
    let deployment = &scene.deployment;
    deployment.sql(&format!("UPDATE {COUNTERS} SET views_count = views_count + 100")).await;
    let void = format!("views void --object {FLAT} --reason test --allow-decrease");
    deployment.run(&void).await.assert_error(1, &format!("differ from the ledger already, such as {FLAT}"));

    let first = totals_file(&[(FLAT, 100), (HOUSE, 7)]);
    let import = format!("views import-totals {} --reason move", first.path().display());
    deployment.run(&import).await.assert_error(1, &format!("differ from the ledger already, such as {FLAT}"));
    deployment.report(&format!("{import} --take-over")).await;
    assert_eq!(scene.counter(FLAT).await, (101, 1005.0));
    assert_eq!(scene.counter(HOUSE).await, (7, 70.0));

    let second = totals_file(&[(FLAT, 60)]);
    let import = format!("import-totals {}", second.path().display());
    let refused = deployment.run(&format!("views {import} --reason fix --json")).await.json_with_status(1);
    assert_eq!(refused["verdict"], "refused");
    scene.adjust(&import).await;
    assert_eq!(scene.counter(FLAT).await, (61, 605.0));
    scene.assert_counters_survive_redelivery_and_rebuilds().await;

    deployment.report("views undo 2").await;
    assert_eq!(scene.counter(FLAT).await, (101, 1005.0));
    assert_eq!(deployment.run("views undo 1").await.status, 1, "it would lower the counters");
    assert_eq!(scene.counter(HOUSE).await, (7, 70.0));
}

#[tokio::test]
async fn views_that_both_systems_have_counted_count_once_when_the_operator_says_so() {
    let hours_ago = |hours| view_by(Uuid::new_v4(), FLAT, time::Duration::hours(hours));
    let scene = Scene::new(vec![hours_ago(5), hours_ago(4), hours_ago(3), hours_ago(1)]).await;
    let deployment = &scene.deployment;
    // The export has dropped the fraction of its last view's time.
    let last_view = format!("{}Z", &scene.events[2]["LastActivityAt"].as_str().unwrap()[..19]);
    let import = async |row: &str, flags: &str| {
        let totals =
            file(["propertyObjectId,viewsCount,totalDurationSeconds,lastViewedAt", &format!("{FLAT},{row}")]);
        deployment.run(&format!("views import-totals {} --reason move{flags}", totals.path().display())).await
    };

    let total = format!("103,1030,{last_view}");
    import(&total, "").await.assert_error(1, &format!("before their lastViewedAt, such as {FLAT}"));
    import(&format!("2,20,{last_view}"), " --overlap included").await.assert_error(1, "cannot include those");
    import(&format!("2.000,20,{}", time_in(-time::Duration::DAY)), "")
        .await
        .assert_error(1, "viewsCount is \"2.000\"");
    assert_eq!(scene.counter(FLAT).await, (4, 40.0));

    assert_eq!(import(&total, " --overlap included").await.status, 0);
    assert_eq!(scene.counter(FLAT).await, (104, 1040.0));
    scene.assert_counters_survive_redelivery_and_rebuilds().await;
    let _popularity = deployment.serve("popularity").await;
    scene.instance.wait_for_week(FLAT, 4, 4).await;

    assert_eq!(import(&total, " --overlap separate").await.status, 0);
    assert_eq!(scene.counter(FLAT).await, (107, 1070.0));
}

#[tokio::test]
async fn a_zone_with_an_offset_is_read_as_people_mean_it() {
    let at = |seconds, time: &str| {
        with(event(FLAT, seconds), "LastActivityAt", format!("2026-03-01T{time}:00+03:00"))
    };
    let scene = Scene::new(vec![at(1, "10:30"), at(2, "16:30")]).await;
    let void = "void --from 2026-03-01T10:00 --until 2026-03-01T11:00 --time-zone";
    for zone in ["+25:59", "Etc/Unknown"] {
        scene
            .deployment
            .run(&format!("views {void} {zone} --reason test"))
            .await
            .assert_error(2, "Europe/Moscow");
    }
    scene.adjust(&format!("{void} UTC+3")).await;
    assert_eq!(scene.counter(FLAT).await, (1, 2.0));
}

#[tokio::test]
async fn overlapping_voids_can_be_undone_in_either_order() {
    let at = |seconds, hour: u8| {
        with(event(FLAT, seconds), "LastActivityAt", format!("2026-03-01T0{hour}:00:00Z"))
    };
    let scene = Scene::new(vec![at(1, 1), at(2, 2), at(4, 3), at(8, 4)]).await;
    let first_stats = scene.both_stats().await;

    // Each order comes with the seconds that are left after its first undoing.
    for (order, seconds_between) in [([1, 2], 9.0), ([4, 3], 12.0)] {
        scene.adjust("void --until 2026-03-01T03:00:00Z").await;
        scene.adjust("void --from 2026-03-01T05:00 --until 2026-03-01T07:00 --time-zone Europe/Moscow").await;
        assert_eq!(scene.counter(FLAT).await, (1, 8.0));

        scene.deployment.report(&format!("views undo {}", order[0])).await;
        assert_eq!(scene.counter(FLAT).await, (2, seconds_between));
        scene.deployment.report(&format!("views undo {}", order[1])).await;
        assert_eq!(scene.both_stats().await, first_stats);
    }
    scene.deployment.run("views undo 1").await.assert_error(1, "already undone");
    let list = scene.deployment.run("views adjustments").await;
    assert_eq!(list.stdout.matches("UNDONE").count(), 4, "{list:?}");
}

#[tokio::test]
async fn a_session_is_found_among_the_raw_views_when_the_topic_has_lost_its_start() {
    let session = Uuid::new_v4();
    let events = Vec::from_iter([1, 2, 4].map(|seconds| with(event(FLAT, seconds), "SessionId", session)));
    let scene = Scene::new(events).await;
    let deployment = &scene.deployment;
    let tracked = scene.events[0]["PropertyObjectViewId"].as_str().unwrap();
    let row = format!("'{tracked}', '{FLAT}', NULL, '{session}', now(), now(), 0, now()");
    deployment.sql(&format!("INSERT INTO {RAW_VIEWS} VALUES ({row})")).await;
    deployment.kafka.delete_before(&deployment.topic(TOPIC), 2).await;

    let void = deployment.run(&format!("views void --session {session} --reason bot --allow-decrease")).await;
    assert!(void.stdout.contains("The topic's start is gone"), "{void:?}");
    assert_eq!(scene.counter(FLAT).await, (1, 2.0));
}

#[tokio::test]
async fn a_void_that_is_not_clear_is_a_usage_error() {
    let deployment = Deployment::new().await;
    for (arguments, message) in [
        ("--reason test", "--view"),
        (&format!("--object {FLAT}"), "--reason"),
        ("--object flat --reason test", "is not a UUID"),
        ("--from 2026-03-01T09:00 --reason test", "--time-zone"),
        ("--from 2026-03-02T00:00Z --until 2026-03-01T00:00Z --reason test", "later than --from"),
        (&format!("--user {FLAT} --reason user:{FLAT}"), "leave the user's or session's id out"),
    ] {
        deployment.run(&format!("views void {arguments}")).await.assert_error(2, message);
    }
}

#[tokio::test]
async fn a_killed_void_changes_nothing_and_a_second_command_is_refused_meanwhile() {
    let scene = Scene::new(vec![event(FLAT, 1), event(HOUSE, 2)]).await;
    let deployment = &scene.deployment;
    let lock_holder = deployment.connect().await;
    lock_holder
        .batch_execute(&format!("BEGIN; SELECT FROM {COUNTERS} WHERE id = '{HOUSE}' FOR UPDATE"))
        .await
        .unwrap();
    let arguments = "views void --from 2026-01-01T00:00Z --reason test --allow-decrease";
    let mut void = deployment.command(arguments).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the void waits for a counter", async || deployment.sessions_waiting_for_a_lock().await == 1)
        .await;
    deployment.run("views rebuild").await.assert_error(1, "adjustment is running");

    void.kill().await.unwrap();
    lock_holder.batch_execute("ROLLBACK").await.unwrap();
    assert_eq!(deployment.report("views rebuild").await["verdict"], "clean");
    assert_eq!(deployment.counted_views().await, 2);
    assert_eq!(deployment.report("views adjustments").await, json!([]));
}

#[tokio::test]
async fn an_audit_says_what_is_not_counted_and_works_without_kafka() {
    let Scene { mut deployment, mut instance, .. } = Scene::new(vec![event(FLAT, 1)]).await;
    let topic = deployment.topic(TOPIC);
    deployment.kafka.send_in_order(&topic, &[event(FLAT, -1)]).await;
    wait_until("the letter is stored", async || deployment.open_dead_letters().await.len() == 1).await;
    instance.stop(Signal::SIGTERM).await;
    deployment.kafka.send_in_order(&topic, &[event(FLAT, 1), event(FLAT, 1)]).await;

    let report = deployment.report("views audit").await;
    assert_eq!(report["verdict"], "clean");
    assert_eq!(
        report["completeness"],
        json!({"lag": 2, "lagError": null, "openDeadLetters": 1, "decisionsError": null})
    );

    let assert_cannot_tell = async |deployment: &Deployment, status| {
        let audit = deployment.run("views audit").await;
        assert_eq!(audit.status, status, "{audit:?}");
        assert!(audit.stdout.contains("Could not tell whether the consumer is behind"), "{audit:?}");
        assert!(audit.stdout.contains("not counted: 1."), "{audit:?}");
    };
    deployment.set("PIN_KAFKA_BROKERS", &format!("127.0.0.1:{}", local_services::reserve_port().unwrap()));
    assert_cannot_tell(&deployment, 1).await;
    deployment.unset("PIN_KAFKA_BROKERS");
    assert_cannot_tell(&deployment, 0).await;
}
