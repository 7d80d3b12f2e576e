//! Popularity under awkward conditions: misleading events, a wrong zone, a stopped role and a slow database.

use nix::sys::signal::Signal;
use serde_json::Value;
use system_tests::release::Release;
use system_tests::views::{TOPIC, view_by, with};
use system_tests::{Deployment, Instance, wait_until};
use time::Duration;
use uuid::Uuid;

use crate::database_settings::slow_down;

const FLAT: Uuid = Uuid::from_u128(1);
const KNOWN_VIEWERS: &str = "SELECT count(viewer_id) FROM popularity.views";

async fn deployment_with_topic() -> Deployment {
    let deployment = Deployment::new().await;
    deployment.create_topic(TOPIC).await;
    deployment
}

fn one_view_each(viewers: u128, age: Duration) -> Vec<Value> {
    (1..=viewers).map(|viewer| view_by(Uuid::from_u128(viewer), FLAT, age)).collect()
}

async fn popularity_lag(deployment: &Deployment) -> Value {
    let mut status = deployment.report("status").await;
    let consumers = status["consumers"].as_array_mut().unwrap();
    consumers.iter_mut().find(|consumer| consumer["consumer"] == "popularity").unwrap()["lag"].take()
}

#[tokio::test]
async fn only_the_event_that_has_counted_names_the_viewer() {
    let deployment = deployment_with_topic().await;
    let [named_wrongly, viewer] = [1, 2].map(Uuid::from_u128);
    let [corrected, late, repeated] = [(); 3].map(|()| view_by(viewer, FLAT, Duration::ZERO));
    let wrong = |view: &Value| with(view.clone(), "UserId", named_wrongly);
    // Its first event is too long, and its second one comes after the limit was raised.
    let late = with(late, "DurationSeconds", 90_000);
    deployment.send_views(&[with(wrong(&corrected), "DurationSeconds", -1), wrong(&late)]).await;
    deployment.catch_up("views").await;
    deployment.send_views(&[corrected, late, repeated.clone(), wrong(&repeated)]).await;
    let api = deployment.serve("api,views,popularity --view-max-duration-seconds 90000").await;
    deployment.wait_until_consumed_by("popularity").await;

    assert_eq!(api.audience(FLAT, "last7Days").await, (3, 1));
    for (user, views) in [(named_wrongly, 0), (viewer, 3)] {
        let export = deployment.run(&format!("users export {user}")).await.json_with_status(0);
        assert_eq!(export["popularityViews"].as_array().unwrap().len(), views);
        let void = format!("views void --user {user} --reason test --allow-decrease --dry-run");
        assert_eq!(deployment.report(&void).await["selected"], views);
    }
}

#[tokio::test]
async fn an_upgrade_moves_the_days_of_a_zone_that_was_read_as_west() {
    let mut deployment = Deployment::empty().await;
    Release::named("0.2.0").restore(&deployment).await;
    // The release has three views at 09:00 UTC on 1 March. Ten hours west, that is still 28 February.
    deployment
        .sql(
            "UPDATE popularity.state SET time_zone = 'UTC+10';
             DELETE FROM popularity.queued_views;
             UPDATE popularity.views SET day = '2026-02-28', latest_day = '2026-02-28' WHERE day = '2026-03-01';
             UPDATE popularity.days SET day = '2026-02-28' WHERE day = '2026-03-01'",
        )
        .await;
    deployment.set("PIN_POPULARITY_TIME_ZONE", "UTC+10");
    let api = deployment.serve("api,popularity").await;

    let days = format!(
        "/api/internal/popularity/property-objects/{}/days?from=2026-02-28&to=2026-03-01",
        Uuid::from_u128(2)
    );
    wait_until("the views have moved to 1 March", async || {
        let days = api.get(&days).await.expect_status(200);
        days["items"][0]["views"] == 0 && days["items"][1]["views"] == 4
    })
    .await;
}

#[tokio::test]
async fn the_windows_survive_a_zone_that_moves_today_back_and_an_instance_needs_no_zone() {
    let deployment = deployment_with_topic().await;
    // These two zones are always two dates apart. Nobody can choose the first, but an old release has stored it.
    deployment.run("migrate").await;
    deployment.sql("INSERT INTO popularity.state (time_zone) VALUES ('+25:00')").await;
    deployment.send_views(&one_view_each(3, Duration::HOUR)).await;
    deployment.catch_up("views,popularity").await;
    deployment.sql("UPDATE popularity.windows SET first_day = first_day + 1").await;

    assert_eq!(deployment.run("popularity set-time-zone -12:00").await.status, 0);
    let api = deployment.serve("api,popularity").await;
    api.wait_for_week(FLAT, 3, 3).await;
}

#[tokio::test]
async fn viewers_of_old_days_are_kept_while_the_role_has_records_left_to_read() {
    let deployment = deployment_with_topic().await;
    let old = Duration::days(60);
    deployment.send_views(&one_view_each(100, old)).await;
    deployment.catch_up("views,popularity").await;
    deployment.send_views(&one_view_each(100, old)).await;
    let make_the_pause_long = "UPDATE popularity.state SET old_viewer_added_at = now() - interval '1h'";
    deployment.sql(make_the_pause_long).await;

    // The role `jobs` has run for a while once it has computed a ranking and the counter has caught up.
    let api = deployment.serve("api,jobs,views").await;
    wait_until("a ranking exists", async || {
        deployment.number("SELECT count(*) FROM popularity.rankings").await > 0
    })
    .await;
    deployment.wait_until_consumed_by("views").await;
    assert_eq!(deployment.number(KNOWN_VIEWERS).await, 100);

    deployment.catch_up("popularity").await;
    deployment.sql(make_the_pause_long).await;
    wait_until("the viewers are forgotten", async || deployment.number(KNOWN_VIEWERS).await == 0).await;
    assert_eq!(day_totals(&api, old).await, (200, 100));
}

async fn day_totals(api: &Instance, age: Duration) -> (i64, i64) {
    let from = (time::OffsetDateTime::now_utc() - age - Duration::DAY).date();
    let days = api
        .get(&format!("/api/internal/popularity/property-objects/{FLAT}/days?from={from}"))
        .await
        .expect_status(200);
    let sum = |field| days["items"].as_array().unwrap().iter().map(|day| day[field].as_i64().unwrap()).sum();
    (sum("views"), sum("viewers"))
}

#[tokio::test]
async fn a_void_is_lag_until_popularity_has_it_and_every_job_shrinks_below_the_statement_timeout() {
    let deployment = deployment_with_topic().await;
    let mut events = one_view_each(400, Duration::ZERO);
    events.extend((2..402).map(|object| view_by(Uuid::max(), Uuid::from_u128(object), Duration::ZERO)));
    events.extend((1..=400).map(|viewer| view_by(Uuid::from_u128(viewer), Uuid::max(), Duration::days(60))));
    deployment.send_views(&events).await;
    deployment.catch_up("views,popularity").await;
    deployment.report(&format!("views void --object {FLAT} --reason test --allow-decrease")).await;
    assert_eq!(popularity_lag(&deployment).await, 400);

    deployment.sql("UPDATE popularity.state SET old_viewer_added_at = NULL").await;
    deployment.sql(&slow_down("popularity.views", "UPDATE")).await;
    deployment.sql(&slow_down("popularity.ranking_entries", "INSERT")).await;
    deployment.set_in_database("SET statement_timeout = '400ms'").await;
    let mut api = deployment.serve("api,jobs,popularity").await;
    api.wait_for_week(FLAT, 0, 0).await;
    wait_until("the old viewers are forgotten", async || deployment.number(KNOWN_VIEWERS).await == 800).await;
    let published = "SELECT count(*) FROM popularity.rankings WHERE is_published";
    wait_until("a ranking is published", async || deployment.number(published).await > 0).await;
    assert!(api.log().contains("the statement timed out"));
    api.stop(Signal::SIGTERM).await;
}

#[tokio::test]
async fn a_batch_reads_as_many_rows_after_a_long_history_as_at_first() {
    let deployment = deployment_with_topic().await;
    deployment.run("migrate").await;
    deployment.sql("ALTER TABLE popularity.views SET (autovacuum_enabled = false)").await;
    let mut instance = deployment.serve("api,views,popularity --consumer-lanes 1").await;
    let viewer = Uuid::max();
    let mut sent = 0;
    let mut send = async |events: Vec<Value>| {
        deployment.send_views(&events).await;
        sent += events.len() as i64;
        let stored = "SELECT coalesce(sum(next_offset), 0)::bigint FROM engagement.consumer_offsets WHERE consumer = 'popularity'";
        wait_until("they are stored", async || deployment.number(stored).await == sent).await;
    };

    // The plans are made here, while the tables are empty.
    send(vec![view_by(viewer, FLAT, Duration::ZERO)]).await;
    let others =
        (2..1000).map(|number| view_by(Uuid::from_u128(number), Uuid::from_u128(number), Duration::ZERO));
    send(others.chain((0..1000).map(|_| view_by(viewer, FLAT, Duration::ZERO))).collect()).await;
    for _ in 0..20 {
        send(vec![view_by(viewer, FLAT, Duration::ZERO)]).await;
    }

    instance.stop(Signal::SIGTERM).await;
    let reads = deployment.take_reads().await;
    assert!((2000..15_000).contains(&reads.rows), "{reads:?} for 2,019 views");
}
