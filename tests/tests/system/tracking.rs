//! View tracking, from the requests of a page to a counted view.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use system_tests::views::{OPEN_VIEWS, RAW_VIEWS, STATS_PATH, TOPIC, VIEWS_PATH};
use system_tests::{Deployment, Instance, ReceivedRecord, Response, wait_until};
use uuid::Uuid;

const USER: Uuid = Uuid::from_u128(0xa);
const OBJECT: Uuid = Uuid::from_u128(0xb);

/// Opens a view of `object`, and returns the view's id.
async fn open_view(api: &Instance, object: Uuid) -> String {
    let request = api.request("POST", VIEWS_PATH).as_user(USER).json(json!({"propertyObjectId": object}));
    let view = request.await.expect_status(201);
    view["id"].as_str().unwrap().into()
}

async fn send_heartbeat(api: &Instance, id: &str) -> Response {
    api.request("PUT", &format!("{VIEWS_PATH}/{id}/heartbeat")).as_user(USER).await
}

async fn close_view(api: &Instance, id: &str) -> Response {
    api.request("POST", &format!("{VIEWS_PATH}/{id}/close")).as_user(USER).await
}

/// Moves every open view into the past, as if `interval` had gone by.
async fn advance_time(deployment: &Deployment, interval: &str) {
    let update = format!(
        "UPDATE {RAW_VIEWS}
         SET started_at = started_at - '{interval}'::interval,
             last_activity_at = last_activity_at - '{interval}'::interval
         WHERE closed_at IS NULL"
    );
    deployment.sql(&update).await;
}

async fn count_open_views(deployment: &Deployment) -> i64 {
    deployment.number(&format!("SELECT count(*) FROM {RAW_VIEWS} WHERE closed_at IS NULL")).await
}

async fn published_events(deployment: &Deployment) -> Vec<Value> {
    deployment.wait_until_published().await;
    let records = deployment.kafka.read(&deployment.topic(TOPIC));
    records.iter().map(ReceivedRecord::json).collect()
}

#[tokio::test]
async fn an_idle_view_is_counted_with_its_engaged_time_and_not_the_idle_time() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api,jobs,relay,views").await;
    let id = open_view(&api, OBJECT).await;
    for _ in 0..2 {
        advance_time(&deployment, "31 s").await;
        send_heartbeat(&api, &id).await.expect_status(204);
    }
    advance_time(&deployment, "10 min").await;
    deployment.wait_until_counted(1).await;

    let stats = api.view_stats(OBJECT).await;
    assert_eq!(stats["viewsCount"], json!(1));
    assert_eq!(stats["totalDurationSeconds"], json!(60.0));

    send_heartbeat(&api, &id).await.assert_problem(409, "VIEW_CLOSED", "ended");
    close_view(&api, &id).await.expect_status(204);

    let events = published_events(&deployment).await;
    assert_eq!(events.len(), 1);
    assert_eq!(events[0]["PropertyObjectViewId"], json!(id));
    assert_eq!(events[0]["UserId"], json!(USER));
    assert_eq!(events[0]["LastActivityAt"], stats["lastViewedAt"]);

    let engaged = deployment.number(&format!("SELECT engaged_microseconds FROM {RAW_VIEWS}")).await;
    assert_eq!(engaged, 60_000_000);
}

#[tokio::test]
async fn a_view_ends_on_reaching_the_longest_duration() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_VIEW_MAX_DURATION_SECONDS", "20");
    let api = deployment.serve("api,relay").await;
    let id = open_view(&api, OBJECT).await;

    advance_time(&deployment, "25 s").await;
    send_heartbeat(&api, &id).await.expect_status(204);
    send_heartbeat(&api, &id).await.expect_status(409);

    let events = published_events(&deployment).await;
    assert_eq!(events[0]["DurationSeconds"], 20);
}

#[tokio::test]
async fn one_id_makes_one_view_which_only_its_viewer_can_change() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let id = Uuid::new_v4();
    let other_id = Uuid::new_v4();
    let open = |user, object| {
        api.request("POST", VIEWS_PATH).as_user(user).json(json!({"id": id, "propertyObjectId": object}))
    };

    let mut responses = join_all((0..10).map(|_| open(USER, OBJECT).into_future())).await;
    responses.sort_by_key(|response| response.status);
    let created = responses.pop().unwrap().expect_status(201);
    assert_eq!(created, json!({"id": id, "heartbeatIntervalSeconds": 15}));
    for response in responses {
        assert_eq!(response.expect_status(200)["id"], json!(id));
    }

    open(other_id, OBJECT).await.assert_problem(409, "ID_TAKEN", "id");
    open(USER, other_id).await.assert_problem(409, "ID_TAKEN", "id");

    for (method, action) in [("PUT", "heartbeat"), ("POST", "close")] {
        for (view, user) in [(id, other_id), (other_id, USER)] {
            let response = api.request(method, &format!("{VIEWS_PATH}/{view}/{action}")).as_user(user).await;
            response.assert_problem(404, "VIEW_NOT_FOUND", "view");
        }
        let response = api.request(method, &format!("{VIEWS_PATH}/x/{action}")).as_user(USER).await;
        response.assert_problem(400, "INVALID_REQUEST", "id");
    }

    open(USER, Uuid::nil()).await.assert_problem(400, "INVALID_REQUEST", "propertyObjectId");
    assert_eq!(count_open_views(&deployment).await, 1);
}

#[tokio::test]
async fn an_opening_that_meets_the_closing_of_its_view_is_a_repeat() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_WRITES_BURST", "100000");
    let apis = [deployment.serve("api").await, deployment.serve("api").await];
    let repeat_and_close = async |_| {
        let id = open_view(&apis[0], OBJECT).await;
        let repeat = async || {
            let body = json!({"id": id, "propertyObjectId": OBJECT});
            apis[1].request("POST", VIEWS_PATH).as_user(USER).json(body).await.expect_status(200);
        };
        tokio::join!(repeat(), close_view(&apis[0], &id), repeat()).1.expect_status(204);
        repeat().await;
    };
    stream::iter(0..200).map(repeat_and_close).buffer_unordered(8).count().await;
    assert_eq!(count_open_views(&deployment).await, 0);
    assert_eq!(deployment.outbox_depth().await, 200);
}

/// That release keeps both kinds of view in one table.
#[tokio::test]
async fn an_instance_of_release_0_3_can_neither_open_nor_close_a_view() {
    let deployment = Deployment::new().await;
    open_view(&deployment.serve("api").await, OBJECT).await;
    for statement in [
        format!("INSERT INTO {RAW_VIEWS} VALUES ('{USER}', '{OBJECT}', NULL, NULL, now(), now(), 0)"),
        format!("UPDATE {RAW_VIEWS} SET closed_at = now()"),
    ] {
        let error = deployment.connect().await.batch_execute(&statement).await.unwrap_err();
        assert_eq!(error.code(), Some(&tokio_postgres::error::SqlState::CHECK_VIOLATION));
    }
}

#[tokio::test]
async fn each_view_ends_once_when_jobs_and_requests_close_it_concurrently() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_VIEW_IDLE_SECONDS", "1");
    deployment.set("PIN_WRITES_BURST", "100000");
    let api = deployment.serve("api,jobs").await;
    let _more_jobs = deployment.serve("jobs").await;
    let ids: Vec<_> = stream::iter(0..1000).map(|_| open_view(&api, OBJECT)).buffered(4).collect().await;

    // The jobs start at the oldest view and the requests start at the newest, so they meet on the way.
    let newest_first = stream::iter(ids.iter().enumerate().rev());
    newest_first
        .for_each_concurrent(4, |(index, id)| send_concurrent_requests(&api, id, index % 2 == 0))
        .await;
    wait_until("all views are closed", async || count_open_views(&deployment).await == 0).await;
    assert_eq!(deployment.outbox_depth().await, 1000);

    let _relay = deployment.serve("relay").await;
    let events = published_events(&deployment).await;
    let ended_ids: BTreeSet<_> =
        events.iter().map(|event| event["PropertyObjectViewId"].as_str().unwrap()).collect();
    assert_eq!(ended_ids, ids.iter().map(String::as_str).collect());
}

/// Sends two heartbeats at once. If `should_close` is true, it closes the view at the same time.
async fn send_concurrent_requests(api: &Instance, id: &str, should_close: bool) {
    let close = async {
        if should_close {
            close_view(api, id).await.expect_status(204);
        }
    };
    let (first, (), second) = tokio::join!(send_heartbeat(api, id), close, send_heartbeat(api, id));
    for response in [first, second] {
        assert!([204, 409].contains(&response.status), "{response:?}");
    }
}

#[tokio::test]
async fn a_users_reads_agree_with_the_counters_until_retention_deletes_the_raw_views() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api,relay,views").await;
    let objects = [1, 2, 3].map(Uuid::from_u128);
    for (index, duration) in [(0, "2.7 s"), (2, "11.6 s"), (0, "5.8 s"), (1, "1 min")] {
        let id = open_view(&api, objects[index]).await;
        advance_time(&deployment, duration).await;
        close_view(&api, &id).await.expect_status(204);
    }
    open_view(&api, objects[0]).await;
    deployment.wait_until_counted(4).await;

    // The most recently viewed object comes first, as in the list of a user's activity.
    let query = format!("?ids={},{},{}", objects[1], objects[0], objects[2]);
    let counters_path = format!("{STATS_PATH}{query}");
    let counters = api.get(&counters_path).await.expect_status(200);
    assert_user_reads_match(&api, &query, &counters).await;

    expire_closed_views_except(&deployment, objects[1]).await;
    let _jobs = deployment.serve("jobs").await;
    let count_raw_views = async || deployment.number(&format!("SELECT count(*) FROM {RAW_VIEWS}")).await;
    wait_until("the old views are deleted", async || count_raw_views().await < 5).await;
    assert_eq!(count_raw_views().await, 2);
    assert_eq!(api.get(&counters_path).await.expect_status(200), counters);
}

async fn assert_user_reads_match(api: &Instance, query: &str, counters: &Value) {
    let user_path = format!("/api/internal/user-activity/users/{USER}");
    let stats_path = format!("{user_path}/property-objects/view-stats{query}");
    assert_eq!(api.get(&stats_path).await.expect_status(200), *counters);

    let items = counters["items"].as_array().unwrap();
    let activity_path = format!("{user_path}/property-object-activity");
    let first_page = api.get(&format!("{activity_path}?limit=2")).await.expect_status(200);
    assert_eq!(first_page["items"], json!(items[..2]));

    let cursor = first_page["nextCursor"].as_str().unwrap();
    let second_page = api.get(&format!("{activity_path}?cursor={cursor}")).await.expect_status(200);
    assert_eq!(second_page, json!({"items": [items[2]], "nextCursor": null}));
}

/// Makes the closed views just too old to be kept, and those of `kept_object` just young enough.
async fn expire_closed_views_except(deployment: &Deployment, kept_object: Uuid) {
    let age =
        format!("CASE property_object_id WHEN '{kept_object}' THEN interval '360 days' ELSE '367 days' END");
    let update =
        format!("UPDATE {RAW_VIEWS} SET last_activity_at = now() - {age} WHERE closed_at IS NOT NULL");
    deployment.sql(&update).await;
}

#[tokio::test]
async fn a_reported_time_is_kept_within_what_is_possible_and_a_bad_one_is_named() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let id = open_view(&api, Uuid::max()).await;
    advance_time(&deployment, "100 s").await;
    let report = |method, call: &str, seconds: &str| {
        api.request(method, &format!("{VIEWS_PATH}/{id}/{call}?engagedSeconds={seconds}")).as_user(USER)
    };
    let stored = async || deployment.number(&format!("SELECT engaged_microseconds FROM {RAW_VIEWS}")).await;

    for seconds in ["-1", "NaN", "inf", "-inf", "1,5", "soon", ""] {
        report("PUT", "heartbeat", seconds).await.assert_problem(400, "INVALID_REQUEST", "engagedSeconds");
        report("POST", "close", seconds).await.assert_problem(400, "INVALID_REQUEST", "engagedSeconds");
    }
    for seconds in ["0", "7.25", "3", "7.25"] {
        report("PUT", "heartbeat", seconds).await.expect_status(204);
    }
    assert_eq!(stored().await, 7_250_000);
    report("POST", "close", "1e300").await.expect_status(204);
    let lifetime =
        format!("SELECT (extract(epoch FROM closed_at - started_at) * 1e6)::bigint FROM {RAW_VIEWS}");
    // The time is rounded to a second, and the row is closed a moment later.
    assert!((100_000_000..=deployment.number(&lifetime).await + 500_000).contains(&stored().await));
}

#[tokio::test]
async fn a_locked_view_and_an_uncommitted_opening_hold_up_no_other_view() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_WRITES_BURST", "100000");
    let api = deployment.serve("api").await;
    let locked = open_view(&api, Uuid::max()).await;
    let uncommitted = Uuid::new_v4();
    let lock_holder = deployment.connect().await;
    let statements = format!(
        "BEGIN; UPDATE {RAW_VIEWS} SET engaged_microseconds = 1;
         INSERT INTO {OPEN_VIEWS} VALUES ('{uncommitted}', '{}', '{USER}', NULL, now(), now(), 0)",
        Uuid::max()
    );
    lock_holder.batch_execute(&statements).await.unwrap();

    let open_with_id = |id: String| {
        api.request("POST", VIEWS_PATH).as_user(USER).json(json!({"id": id, "propertyObjectId": Uuid::max()}))
    };
    let held_up = async {
        let heartbeats = join_all((0..30).map(|_| send_heartbeat(&api, &locked)));
        let (heartbeats, opening) = tokio::join!(heartbeats, open_with_id(uncommitted.to_string()));
        assert!(heartbeats.iter().chain([&opening]).all(|response| response.status == 503));
    };
    let others = async {
        loop {
            let id = open_view(&api, Uuid::max()).await;
            close_view(&api, &id).await.expect_status(204);
            open_with_id(locked.clone()).await.expect_status(200);
        }
    };
    tokio::select! {
        () = held_up => {}
        () = others => {}
    }
    assert!(deployment.outbox_depth().await > 3, "the other views were held up");

    lock_holder.batch_execute("COMMIT").await.unwrap();
    send_heartbeat(&api, &locked).await.expect_status(204);
}

#[tokio::test]
async fn a_row_that_makes_its_group_panic_stops_no_later_call() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let user = Uuid::max();
    let open = async || {
        let opening = api.request("POST", VIEWS_PATH).as_user(user).json(json!({"propertyObjectId": user}));
        opening.await.expect_status(201)["id"].as_str().unwrap().to_owned()
    };
    let heartbeat =
        async |id: &str| api.request("PUT", &format!("{VIEWS_PATH}/{id}/heartbeat")).as_user(user).await;
    let broken = open().await;
    deployment.sql(&format!("UPDATE {RAW_VIEWS} SET started_at = '-infinity'")).await;

    for _ in 0..3 {
        heartbeat(&broken).await.expect_status(503);
    }
    heartbeat(&open().await).await.expect_status(204);
}
