//! The role `popularity`, its routes and its ranking.

use std::collections::{BTreeMap, BTreeSet};

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use system_tests::views::{COUNTERS, LEDGER, TOPIC, VIEWS_PATH, event};
use system_tests::{Deployment, Instance, wait_until};
use time::format_description::well_known::Rfc3339;
use time::{Date, Duration, OffsetDateTime, UtcOffset};
use uuid::Uuid;

const PATH: &str = "/api/internal/popularity";
const WINDOWS: [(&str, i64); 3] = [("today", 1), ("last7Days", 7), ("last30Days", 30)];
const FLAT: Uuid = Uuid::from_u128(1);

/// A time zone that is far from UTC, and whose midnight is hours away, so that today stays today.
fn far_zone() -> UtcOffset {
    let hours = if (6..18).contains(&OffsetDateTime::now_utc().hour()) { -5 } else { 12 };
    UtcOffset::from_hms(hours, 0, 0).unwrap()
}

fn zone_name(zone: UtcOffset) -> String {
    format!("{:+03}:00", zone.whole_hours())
}

async fn deployment_in(zone: UtcOffset) -> Deployment {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_POPULARITY_TIME_ZONE", &zone_name(zone));
    deployment.create_topic(TOPIC).await;
    deployment
}

fn view_by(field: &str, viewer: impl serde::Serialize, object: Uuid, age: Duration) -> Value {
    let mut view = event(object, 10);
    view[field] = json!(viewer);
    view["LastActivityAt"] = json!((OffsetDateTime::now_utc() - age).format(&Rfc3339).unwrap());
    view
}

fn view_now_by(user: Uuid) -> Value {
    view_by("UserId", user, FLAT, Duration::ZERO)
}

async fn send(deployment: &Deployment, events: &[Value]) {
    deployment.kafka.send_in_order(&deployment.topic(TOPIC), events).await;
}

async fn popularity(api: &Instance, object: Uuid) -> Value {
    api.get(&format!("{PATH}/property-objects?ids={object}")).await.expect_status(200)["items"][0].take()
}

async fn wait_for_today(api: &Instance, views: i64, viewers: i64) {
    let expected = json!({"views": views, "viewers": viewers});
    wait_until(&format!("today has {expected}"), async || popularity(api, FLAT).await["today"] == expected)
        .await;
}

/// Counts views from their events, with none of the service's code.
struct Count {
    /// The object, the day and the viewer of each view.
    views: Vec<(Uuid, Date, String)>,
    today: Date,
}

impl Count {
    fn of(events: &[Value], zone: UtcOffset) -> Self {
        let mut by_id = BTreeMap::new();
        for event in events {
            let text = |field: &str| event[field].as_str();
            let id = text("PropertyObjectViewId").unwrap();
            let viewer = [text("UserId"), text("SessionId")].into_iter().flatten().find(|id| id.len() == 36);
            let day = OffsetDateTime::parse(text("LastActivityAt").unwrap(), &Rfc3339)
                .unwrap()
                .to_offset(zone)
                .date();
            by_id.insert(
                id,
                (text("PropertyObjectId").unwrap().parse().unwrap(), day, viewer.unwrap_or(id).to_owned()),
            );
        }
        Self { views: by_id.into_values().collect(), today: OffsetDateTime::now_utc().to_offset(zone).date() }
    }

    fn views_and_viewers(&self, object: Uuid, last_day: Date, days: i64) -> (usize, usize) {
        let is_inside = |day: Date| (0..days).contains(&(last_day - day).whole_days());
        let viewers =
            self.views.iter().filter(|view| view.0 == object && is_inside(view.1)).map(|view| &view.2);
        (viewers.clone().count(), BTreeSet::from_iter(viewers).len())
    }

    fn objects(&self) -> BTreeSet<Uuid> {
        self.views.iter().map(|view| view.0).collect()
    }

    async fn assert_windows_and_days(&self, api: &Instance) {
        for object in self.objects() {
            let found = popularity(api, object).await;
            for (window, days) in WINDOWS {
                let (views, viewers) = self.views_and_viewers(object, self.today, days);
                assert_eq!(
                    found[window],
                    json!({"views": views, "viewers": viewers}),
                    "{window} of {object}"
                );
            }

            let first_day = self.today - Duration::days(44);
            let expected = Value::from_iter((0..45).map(|offset| {
                let day = first_day + Duration::days(offset);
                let (views, viewers) = self.views_and_viewers(object, day, 1);
                json!({"date": day.to_string(), "views": views, "viewers": viewers, "totalDurationSeconds": views as f64 * 10.0})
            }));
            let days = api.get(&format!("{PATH}/property-objects/{object}/days?from={first_day}")).await;
            assert_eq!(days.expect_status(200)["items"], expected, "the days of {object}");
        }
    }

    fn ranking(&self, days: i64) -> Vec<Value> {
        let mut entries = Vec::from_iter(self.objects().into_iter().map(|object| {
            let (views, viewers) = self.views_and_viewers(object, self.today, days);
            (std::cmp::Reverse((viewers, views)), object)
        }));
        entries.sort();
        entries.retain(|(std::cmp::Reverse((_, views)), _)| *views > 0);
        let to_json = |(std::cmp::Reverse((viewers, views)), object)| json!({"propertyObjectId": object, "views": views, "viewers": viewers});
        entries.into_iter().map(to_json).collect()
    }
}

async fn whole_ranking(api: &Instance, window: &str) -> Vec<Value> {
    api.all_items(&format!("{PATH}/ranking?window={window}&limit=7")).await
}

/// The prime numbers scatter the views over 40 days, 20 objects and 97 viewers. Every tenth is sent twice.
fn shuffled_events(count: u64) -> Vec<Value> {
    let mut events = Vec::from_iter((0..count).map(|number| {
        let object = Uuid::from_u128(1 + u128::from(number.pow(2) % 41 % 20));
        let age = Duration::minutes((number * 7919 % (40 * 1440)) as i64);
        let viewer = Uuid::from_u128(1000 + u128::from(number % 97));
        match number % 7 {
            0 => view_by("UserId", "not an id", object, age),
            1 => view_by("UserId", Value::Null, object, age),
            2 | 3 => view_by("SessionId", viewer, object, age),
            _ => view_by("UserId", viewer, object, age),
        }
    }));
    events.extend(events.clone().into_iter().step_by(10));
    events
}

#[tokio::test]
async fn every_window_day_and_ranking_equals_an_independent_count_even_if_popularity_starts_first() {
    let zone = far_zone();
    let deployment = deployment_in(zone).await;
    let events = shuffled_events(5000);
    let (early_events, late_events) = events.split_at(2500);
    deployment.kafka.send(&deployment.topic(TOPIC), early_events).await;

    let api = deployment.serve("api,popularity").await;
    let batches = r#"pin_consumer_records_total{consumer="popularity",outcome="applied"}"#;
    wait_until("it has its partitions", async || api.metric(batches).await.is_some()).await;
    assert_eq!(api.metric(batches).await, Some(0.0));
    let _counter = deployment.serve("views").await;
    deployment.kafka.send(&deployment.topic(TOPIC), late_events).await;
    deployment.wait_until_consumed_by("popularity").await;

    let count = Count::of(&events, zone);
    count.assert_windows_and_days(&api).await;
    let _jobs = deployment.serve("jobs").await;
    wait_until("there is a ranking", async || !whole_ranking(&api, "last30Days").await.is_empty()).await;
    for (window, days) in WINDOWS {
        assert_eq!(whole_ranking(&api, window).await, count.ranking(days), "{window}");
    }

    assert_eq!(deployment.report("replay --consumer popularity").await["applied"], 0);
    count.assert_windows_and_days(&api).await;
}

#[tokio::test]
async fn the_figures_follow_voids_amendments_retries_and_rebuilds() {
    let mut deployment = deployment_in(far_zone()).await;
    let [scraper, reader] = [7, 8].map(Uuid::from_u128);
    let mut too_long = view_now_by(reader);
    too_long["DurationSeconds"] = json!(90_000);
    let readers_view = view_now_by(reader);
    send(&deployment, &[too_long, json!("poison"), readers_view.clone()]).await;
    send(&deployment, &Vec::from_iter((0..50).map(|_| view_now_by(scraper)))).await;
    let api = deployment.serve("api,views,popularity").await;
    wait_for_today(&api, 51, 2).await;
    assert_eq!(deployment.open_dead_letters().await.len(), 2, "only the counter makes dead letters");

    deployment.report(&format!("views void --user {scraper} --reason scraper --allow-decrease")).await;
    wait_for_today(&api, 1, 1).await;
    deployment.report("views undo 1").await;
    wait_for_today(&api, 51, 2).await;

    let mut moved = readers_view.clone();
    moved["PropertyObjectId"] = json!(Uuid::max());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, moved.to_string()).unwrap();
    deployment
        .report(&format!("views amend --facts {} --reason moved --allow-decrease", file.path().display()))
        .await;
    wait_for_today(&api, 50, 1).await;
    assert_eq!(popularity(&api, Uuid::max()).await["last30Days"], json!({"views": 1, "viewers": 1}));
    deployment.report("views undo 2 --allow-decrease").await;

    deployment.set("PIN_VIEW_MAX_DURATION_SECONDS", "100000");
    deployment.report("dlq retry --code VIEW_DURATION_TOO_LONG").await;
    wait_for_today(&api, 52, 2).await;

    // A view from a file has no viewer.
    std::fs::write(&file, view_now_by(reader).to_string()).unwrap();
    deployment.report(&format!("views rebuild --facts {}", file.path().display())).await;
    wait_for_today(&api, 53, 3).await;

    deployment.sql(&format!("TRUNCATE {LEDGER}, {COUNTERS}")).await;
    deployment.report("views rebuild").await;
    wait_for_today(&api, 52, 2).await;
}

#[tokio::test]
async fn an_old_installation_is_filled_from_the_topic_and_its_zone_changes_only_on_command() {
    let zone = far_zone();
    let mut deployment = deployment_in(UtcOffset::UTC).await;
    let events = shuffled_events(200);
    send(&deployment, &[view_now_by(Uuid::max())]).await;
    send(&deployment, &events).await;
    let api = deployment.serve("api,views").await;
    deployment.wait_until_counted(201).await;
    deployment.kafka.delete_before(&deployment.topic(TOPIC), 1).await;

    let mut consumer = deployment.serve("popularity").await;
    deployment.wait_until_consumed_by("popularity").await;
    assert_eq!(consumer.metric(r#"pin_consumer_records_lost_total{consumer="popularity"}"#).await, Some(0.0));
    consumer.stop(Signal::SIGTERM).await;

    deployment.set("PIN_POPULARITY_TIME_ZONE", &zone_name(zone));
    deployment.run("serve --roles popularity").await.assert_error(2, "popularity set-time-zone");
    let mut refusing = deployment.start("jobs,popularity").await;
    refusing.wait_for_log("the stored days are those of UTC").await;

    let changed = deployment.run(&format!("popularity set-time-zone -- {}", zone_name(zone))).await;
    assert_eq!(changed.status, 0, "{changed:?}");
    wait_until("the views have moved", async || {
        deployment.number("SELECT count(*) FROM engagement.changes").await == 0
    })
    .await;
    Count::of(&events, zone).assert_windows_and_days(&api).await;
}

#[tokio::test]
async fn viewing_now_counts_each_person_with_a_live_open_view_once() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let [with_two_tabs, silent, gone] = [1, 2, 3].map(Uuid::from_u128);
    let mut last_view = Value::Null;
    for user in [with_two_tabs, with_two_tabs, silent, gone] {
        let opening = api.request("POST", VIEWS_PATH).as_user(user).json(json!({"propertyObjectId": FLAT}));
        last_view = opening.await.expect_status(201);
    }
    assert_eq!(popularity(&api, FLAT).await["viewingNow"], 3);

    let close = format!("{VIEWS_PATH}/{}/close", last_view["id"].as_str().unwrap());
    api.request("POST", &close).as_user(gone).await.expect_status(204);
    let age = "UPDATE user_activity.property_object_views SET last_activity_at = now() - interval '31 s'";
    deployment.sql(&format!("{age} WHERE user_id = '{silent}'")).await;
    let zeros = json!({"views": 0, "viewers": 0});
    let expected = json!({"propertyObjectId": FLAT, "today": zeros, "last7Days": zeros, "last30Days": zeros, "viewingNow": 1});
    assert_eq!(popularity(&api, FLAT).await, expected);

    let days = format!("{PATH}/property-objects/{FLAT}/days");
    assert_eq!(api.get(&days).await.expect_status(200)["items"].as_array().unwrap().len(), 30);
    for (path, parameter) in [
        (format!("{PATH}/ranking?window=week"), "window"),
        (format!("{days}?from=2026-03-02&to=2026-03-01"), "from"),
        (format!("{days}?from=2025-01-01&to=2026-03-01"), "from and to"),
        (format!("{days}?to=01.03.2026"), "to:"),
    ] {
        let problem = api.get(&path).await.expect_status(400);
        assert!(problem["detail"].as_str().unwrap().contains(parameter), "{path}: {problem}");
    }
    deployment.run("serve --popularity-time-zone Mars").await.assert_error(2, "PIN_POPULARITY_TIME_ZONE");
}

#[tokio::test]
async fn the_ranking_by_views_has_the_object_that_few_people_view_often() {
    let deployment = Deployment::new().await;
    let [by_many, by_one] = [1, 2].map(Uuid::from_u128);
    let views = [(1, by_many), (2, by_many), (3, by_one), (3, by_one), (3, by_one)];
    let views = views.map(|(user, object)| {
        system_tests::views::view_by(Uuid::from_u128(user), object, time::Duration::ZERO)
    });
    deployment.create_topic(system_tests::views::TOPIC).await;
    deployment.send_views(&views).await;
    let api = deployment.serve("api,views,popularity").await;
    api.wait_for_week(by_one, 3, 1).await;
    api.wait_for_week(by_many, 2, 2).await;
    let _jobs = deployment.serve("jobs").await;

    let page = async |query: &str| {
        api.get(&format!("/api/internal/popularity/ranking?window=last7Days&limit=1{query}"))
            .await
            .expect_status(200)
    };
    wait_until("there is a ranking", async || {
        page("").await["items"][0]["propertyObjectId"] == json!(by_many)
    })
    .await;
    let first = page("&by=views").await;
    let second = page(&format!("&by=views&cursor={}", first["nextCursor"].as_str().unwrap())).await;
    assert_eq!([first, second].map(|page| page["items"][0]["views"].clone()), [3, 2]);
}
