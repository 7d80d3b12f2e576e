//! Sessions over HTTP and Kafka: who is one viewer, closing a session, and listing a user's sessions.

use domain_popularity::{Calendar, DatedView, SessionUsers, SignIn, Viewer};
use domain_views::{AdjustedView, ViewValues};
use itertools::Itertools;
use serde_json::{Value, json};
use system_tests::views::{RAW_VIEWS, TOPIC, VIEWS_PATH, view_by, with};
use system_tests::{Deployment, Instance, Request};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

const ANNA: Uuid = Uuid::from_u128(0xa1);
const BORIS: Uuid = Uuid::from_u128(0xa2);

async fn start(roles: &str) -> (Deployment, Instance) {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_ANONYMOUS_VIEWS", "true");
    deployment.create_topic(TOPIC).await;
    let api = deployment.serve(roles).await;
    (deployment, api)
}

fn post(api: &Instance, user: Option<Uuid>, path: &str) -> Request {
    let request = api.request("POST", path).without_token();
    user.into_iter().fold(request, Request::as_user)
}

async fn open(api: &Instance, user: Option<Uuid>, session: Option<Uuid>, object: Uuid) -> Uuid {
    let id = Uuid::new_v4();
    let body = json!({"id": id, "propertyObjectId": object, "sessionId": session, "engagedSeconds": 2.5});
    post(api, user, VIEWS_PATH).json(body).await.expect_status(201);
    id
}

fn event(user: Option<Uuid>, session: Uuid, object: Uuid, hours_ago: i64) -> Value {
    let event = view_by(Uuid::nil(), object, Duration::hours(hours_ago));
    with(with(event, "UserId", user), "SessionId", session)
}

#[tokio::test]
async fn a_sessions_views_count_for_its_first_user_in_any_order_until_that_user_is_erased() {
    let (deployment, api) = start("api,views,popularity").await;
    // Anna and Boris share a session. Only Anna views the object too, so the session must be hers.
    let orders = Vec::from_iter((0..3).permutations(3).map(|order| (order, Uuid::new_v4(), Uuid::new_v4())));
    for step in 0..3 {
        let next_event = |(order, session, object): &(Vec<usize>, Uuid, Uuid)| match order[step] {
            0 => event(None, *session, *object, 30),
            1 => event(Some(ANNA), *session, *object, 20),
            _ => event(Some(BORIS), *session, Uuid::max(), 10),
        };
        deployment.send_views(&Vec::from_iter(orders.iter().map(next_event))).await;
        deployment.wait_until_consumed_by("popularity").await;
    }
    for (order, _, object) in &orders {
        assert_eq!(api.audience(*object, "last7Days").await, (2, 1), "{order:?}");
    }

    // A session whose id is somebody's user id must not take that person's views.
    deployment.send_views(&[event(Some(BORIS), ANNA, Uuid::max(), 0)]).await;
    deployment.wait_until_consumed_by("popularity").await;
    let export = deployment.run(&format!("users export {BORIS}")).await.json_with_status(0);
    assert_eq!(export["popularityViews"].as_array().unwrap().len(), 7);

    deployment.report(&format!("users erase {BORIS}")).await;
    assert_eq!(deployment.report(&format!("users erase {ANNA}")).await["removed"]["signIns"], 6);
    assert!(!deployment.dump().contains(&ANNA.to_string()));
    for (_, _, object) in &orders {
        assert_eq!(api.audience(*object, "last7Days").await, (1, 1), "the anonymous view stays");
    }
}

#[tokio::test]
async fn a_repeat_that_names_a_user_ties_no_session_to_them() {
    let (deployment, api) = start("api,views,popularity").await;
    let object = Uuid::new_v4();
    let anonymous = Vec::from_iter((0..5).map(|_| event(None, Uuid::new_v4(), object, 1)));
    let repeats = Vec::from_iter(anonymous.iter().map(|event| with(event.clone(), "UserId", ANNA)));
    for events in [anonymous, repeats] {
        deployment.send_views(&events).await;
        deployment.wait_until_consumed_by("popularity").await;
        assert_eq!(api.audience(object, "last7Days").await, (5, 5));
    }
    assert_eq!(deployment.number("SELECT count(*) FROM popularity.sign_ins").await, 0);
}

/// `read_windows.sql` repeats these rules. Each object has two open views, and every pair of visitors is tried.
#[tokio::test]
async fn viewing_now_counts_the_viewers_that_the_domain_would() {
    let (_deployment, api) = start("api --writes-burst 1000").await;
    let visitors = Vec::from_iter([None, Some(ANNA), Some(BORIS)].into_iter().cartesian_product([
        None,
        Some(1),
        Some(2),
    ]));
    for (number, pair) in (1..).zip(visitors.iter().combinations_with_replacement(2)) {
        let object = Uuid::from_u128(number);
        let now = OffsetDateTime::now_utc();
        let mut sign_ins = Vec::new();
        let mut views = Vec::new();
        for &(user, session) in pair {
            let session = session.map(|session| Uuid::from_u128(number << 16 | session));
            let id = open(&api, user, session, object).await;
            sign_ins.extend(user.zip(session).map(|(user, session)| SignIn {
                viewed_at: now,
                user,
                session,
            }));
            let counted = ViewValues {
                id: id.into(),
                object: object.into(),
                duration: Duration::ZERO,
                last_activity_at: now,
            };
            let view = AdjustedView { counted, adjusted: Some(counted) };
            let view = DatedView::new(view, Viewer::of(user.into(), session.into()), &Calendar::default());
            views.push((id, DatedView { session: session.filter(|_| user.is_none()), ..view }));
        }
        let users = SessionUsers::of(sign_ins);
        let expected =
            views.iter().map(|&(id, view)| users.apply(view).viewer.id().unwrap_or(id)).unique().count();
        let answer = api
            .get(&format!("/api/internal/popularity/property-objects?ids={object}"))
            .await
            .expect_status(200);
        assert_eq!(answer["items"][0]["viewingNow"], expected, "{views:?}");
    }
}

#[tokio::test]
async fn closing_a_session_ends_the_callers_views_once_and_the_list_shows_it() {
    let (deployment, api) = start("api").await;
    let [first, second] = [1, 2].map(Uuid::from_u128);
    for user in [None, Some(ANNA), Some(ANNA), Some(BORIS)] {
        open(&api, user, Some(first), Uuid::max()).await;
    }
    open(&api, Some(ANNA), Some(second), Uuid::max()).await;
    open(&api, Some(ANNA), None, Uuid::max()).await;

    let open_views = format!("SELECT count(*) FROM {RAW_VIEWS} WHERE closed_at IS NULL");
    for (caller, still_open) in [(None, 5), (Some(ANNA), 3), (Some(ANNA), 3)] {
        post(&api, caller, &format!("/api/user-activity/sessions/{first}/close")).await.expect_status(204);
        assert_eq!(deployment.number(&open_views).await, still_open);
        assert_eq!(deployment.outbox_depth().await, 6 - still_open);
    }

    let path = format!("/api/internal/user-activity/users/{ANNA}/sessions?limit=1");
    let summary = |page: &Value| {
        json!(["id", "viewsCount", "totalDurationSeconds", "isOpen"].map(|field| &page["items"][0][field]))
    };
    let latest = api.get(&path).await.expect_status(200);
    assert_eq!(summary(&latest), json!([second, 1, 2.0, true]));
    let earlier = api
        .get(&format!("{path}&cursor={}", latest["nextCursor"].as_str().unwrap()))
        .await
        .expect_status(200);
    assert_eq!(summary(&earlier), json!([first, 2, 6.0, false]));
    assert_eq!(earlier["nextCursor"], Value::Null);
}
