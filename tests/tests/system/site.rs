//! A plain site in a real Chromium, behind nginx and under a Content-Security-Policy. Each case has an object of its own.
//!
//! The pauses in these tests are the visitor's own time. They do not wait for the service.

use std::time::Duration;

use poem::{EndpointExt, IntoResponse, Route, endpoint};
use serde_json::Value;
use system_tests::selections::{OwnedSelection, public_code};
use system_tests::views::RAW_VIEWS;
use system_tests::{Browser, Deployment, Instance, Nginx, token, wait_until, web};
use uuid::Uuid;

const ANNA: Uuid = Uuid::from_u128(0xa1);
const BORIS: Uuid = Uuid::from_u128(0xa2);

struct Site {
    deployment: Deployment,
    api: Instance,
    nginx: Nginx,
    origin: String,
    browser: Browser,
}

impl Site {
    async fn start() -> Self {
        let file = |kind, text: String| {
            endpoint::make_sync(move |_| text.clone().with_content_type(kind).into_response())
        };
        let policy = "default-src 'self' http://127.0.0.1:*";
        let routes = Route::new()
            .at("/", file("text/html", include_str!("../../site.html").into()))
            .at("/other", file("text/html", "Another page".into()))
            .at("/site.js", file("text/javascript", include_str!("../../site.js").into()))
            .with(poem::middleware::SetHeader::new().overriding("content-security-policy", policy));
        let origin = web::serve(routes).await;
        let mut deployment = Deployment::new().await;
        deployment.set("PIN_CORS_ORIGINS", &origin);
        deployment.set("PIN_ANONYMOUS_VIEWS", "true");
        let api = deployment.serve("api,relay,views,popularity").await;
        Self { nginx: Nginx::start(&api), deployment, api, origin, browser: Browser::start().await }
    }

    /// Shows the page until the service has one more view.
    async fn visit(&self, object: u128, query: &str) {
        let before = self.raw_views("true").await;
        let url =
            format!("{}/?api={}&object={}&{query}", self.origin, self.nginx.url, Uuid::from_u128(object));
        self.browser.open(&url).await;
        wait_until("the view is opened", async || self.raw_views("true").await > before).await;
    }

    async fn raw_views(&self, condition: &str) -> i64 {
        self.deployment.number(&format!("SELECT count(*) FROM {RAW_VIEWS} WHERE {condition}")).await
    }

    async fn leave(&self) {
        self.browser.open(&format!("{}/other", self.origin)).await;
    }

    async fn settle(&self) {
        wait_until("every view has ended", async || self.raw_views("closed_at IS NULL").await == 0).await;
        self.deployment.wait_until_published().await;
        self.deployment.wait_until_consumed_by("popularity").await;
    }

    /// The views and the viewers of each object.
    async fn audiences<const N: usize>(&self, objects: [u128; N]) -> Vec<(i64, i64)> {
        futures_util::future::join_all(
            objects.map(|object| self.api.audience(Uuid::from_u128(object), "last7Days")),
        )
        .await
    }

    async fn user_items(&self, user: Uuid, list: &str) -> Vec<Value> {
        let page = self
            .api
            .get(&format!("/api/internal/user-activity/users/{user}/{list}"))
            .await
            .expect_status(200);
        page["items"].as_array().unwrap().clone()
    }
}

fn as_user(user: Uuid) -> String {
    format!("token={}", token(user, ""))
}

#[tokio::test]
async fn reloads_tabs_and_a_sign_in_by_redirect_are_one_viewer_and_the_next_user_is_another() {
    let site = Site::start().await;
    site.visit(1, "").await;
    site.visit(1, "reloaded").await;
    let first_tab = site.browser.switch_to_new_tab().await;
    site.visit(1, "").await;
    site.visit(1, &as_user(ANNA)).await;

    // Signing out ends the view in the other tab too.
    site.browser.execute("return signOut()").await;
    wait_until("the visitor goes on in a new view", async || site.raw_views("true").await == 5).await;
    assert_eq!(site.raw_views("closed_at IS NULL").await, 1);
    site.visit(2, &as_user(BORIS)).await;
    // Boris does not sign out.
    site.visit(2, &as_user(ANNA)).await;
    site.visit(2, "").await;
    site.leave().await;
    site.browser.switch_to(&first_tab).await;
    site.leave().await;

    site.settle().await;
    assert_eq!(site.audiences([2]).await, [(3, 2)]);
    let (views, viewers) = site.audiences([1]).await[0];
    assert!((5..=6).contains(&views) && viewers == 2, "{views} views of {viewers} viewers");
    let sessions = site.user_items(ANNA, "sessions").await;
    let summaries = Vec::from_iter(
        sessions.iter().map(|session| (session["viewsCount"].clone(), session["isOpen"].clone())),
    );
    assert_eq!(summaries, [(1.into(), true.into()), (1.into(), false.into())]);
}

#[tokio::test]
async fn signing_in_keeps_the_view_and_an_expired_token_loses_none() {
    let site = Site::start().await;
    site.visit(1, "").await;
    site.browser.execute(&format!("accessToken = '{}'", token(ANNA, ""))).await;
    tokio::time::sleep(Duration::from_secs(4)).await;
    let seen = site.browser.execute("stopTracking(); return (performance.now() - startedAt) / 1000").await;

    site.visit(2, "token=expired&session=null").await;
    site.visit(3, &as_user(ANNA)).await;
    site.browser.execute("accessToken += 'expired'").await;
    tokio::time::sleep(Duration::from_secs(2)).await;
    site.browser.switch_to_new_tab().await;
    let is_reported = "engaged_microseconds >= 3000000 AND closed_at IS NULL";
    wait_until("the time is reported without a token", async || site.raw_views(is_reported).await == 1).await;

    site.api.wait_for_week(Uuid::from_u128(2), 1, 1).await;
    assert_eq!(site.raw_views("true").await, 3);
    let history = site.user_items(ANNA, "property-object-activity").await;
    let counted = history[0]["totalDurationSeconds"].as_f64().unwrap();
    assert!(
        history.len() == 1 && (counted - seen.as_f64().unwrap()).abs() <= 1.0,
        "seen for {seen} s, but {history:?}"
    );
}

#[tokio::test]
async fn a_page_has_one_view_of_an_object_whatever_other_code_does() {
    let site = Site::start().await;
    site.leave().await;
    site.visit(1, "session=null").await;
    assert_eq!(site.browser.execute("return localStorage.length").await, 0);

    site.visit(2, "").await;
    // A second start, a mount as in React's StrictMode, and a glance of less than a second.
    site.browser
        .execute("const second = start(); start()(); stopTracking(); window.stopTracking = second")
        .await;
    tokio::time::sleep(Duration::from_millis(1500)).await;
    site.browser.execute("stopTracking(); start()()").await;

    for _ in 0..2 {
        site.visit(3, "session=visitor-42").await;
    }
    site.visit(4, "patched").await;
    site.leave().await;
    site.settle().await;
    assert_eq!(site.audiences([1, 2, 3, 4]).await, [(1, 1), (1, 1), (2, 1), (1, 1)]);
    assert_eq!(site.raw_views("session_id IS NULL").await, 1);
}

#[tokio::test]
async fn a_session_ends_after_a_pause_and_after_a_day() {
    let site = Site::start().await;
    site.visit(1, "").await;
    for (minutes_since_start, minutes_of_pause) in [(1439, 29), (40, 31), (1441, 0)] {
        site.leave().await;
        let age = format!(
            "const key = 'pin-engagement-session', ago = (minutes) => Date.now() - minutes * 60_000;
             localStorage[key] = `${{localStorage[key].split(' ')[0]}} ${{ago({minutes_since_start})}} ${{ago({minutes_of_pause})}} `"
        );
        site.browser.execute(&age).await;
        site.visit(1, "").await;
    }
    site.leave().await;
    site.settle().await;
    assert_eq!(site.audiences([1]).await, [(4, 3)]);
}

#[tokio::test]
async fn a_link_is_visited_once_when_its_page_is_shown_and_not_by_its_owner() {
    let site = Site::start().await;
    let selection = OwnedSelection::create(&site.api, "By the river").await;
    let call = format!("visitLink('{}')", public_code(&selection.share(&site.api, ANNA).await));
    let visits = async || selection.link_stats(&site.api).await.expect_status(200)["visits"].take();

    site.visit(1, &as_user(selection.owner)).await;
    assert_eq!(site.browser.execute(&format!("return {call}")).await, true);
    assert_eq!(site.browser.execute("return visitLink('unknown')").await, false);
    // The owner signs out and stays on the page, in a new session.
    site.browser.execute("return signOut()").await;
    site.browser.press_a_key().await;
    site.visit(1, "token=expired").await;
    let renew = format!("setTimeout(() => (accessToken = '{}'))", token(selection.owner, ""));
    assert_eq!(site.browser.execute(&format!("{renew}; return {call}")).await, true);
    assert_eq!(visits().await, 0);

    site.visit(1, "token=expired").await;
    assert_eq!(site.browser.execute(&format!("{call}; return {call}")).await, true);
    assert_eq!(visits().await, 1);

    // The page makes the call while it is hidden. A second later it opens a view, which shows that it has done so.
    site.visit(1, "").await;
    let open_view = "fetch(new URLSearchParams(location.search).get('api') + '/api/user-activity/property-object-views', \
        {method: 'POST', body: JSON.stringify({propertyObjectId: crypto.randomUUID()})})";
    let when_hidden = format!("() => {{ {call}; setTimeout(() => {open_view}, 1000) }}");
    site.browser
        .execute(&format!("document.addEventListener('visibilitychange', {when_hidden}, {{once: true}})"))
        .await;
    let hidden_tab = site.browser.switch_to_new_tab().await;
    wait_until("the hidden page has called", async || site.raw_views("session_id IS NULL").await == 1).await;
    assert_eq!(visits().await, 1);
    site.browser.switch_to(&hidden_tab).await;
    wait_until("the visit counts", async || visits().await == 2).await;
    let log = site.nginx.access_log();
    assert!(log.contains("/property-object-views") && !log.contains("/selection-links/"), "{log}");
}

#[tokio::test]
async fn a_visit_needs_a_sign_of_a_person_and_a_return_in_a_new_session_is_another() {
    let site = Site::start().await;
    let selection = OwnedSelection::create(&site.api, "By the river").await;
    let call = format!("visitLink('{}')", public_code(&selection.share(&site.api, ANNA).await));
    let visits = async || selection.link_stats(&site.api).await.expect_status(200)["visits"].take();
    let end_session = "localStorage.clear()";

    site.visit(1, "").await;
    let as_a_scanner = format!(
        "stopTracking();
         const start = performance.now(), visit = {call};
         document.body.style.height = '9000px';
         scrollTo(0, 500);
         dispatchEvent(new Event('pointermove'));
         return visit.then(() => performance.now() - start)"
    );
    let waited_ms = site.browser.execute(&as_a_scanner).await.as_f64().unwrap();
    assert!(waited_ms >= 2990.0, "it was a visit after {waited_ms} ms");
    site.browser.press_a_key().await;
    assert_eq!(site.browser.execute(&format!("return {call}")).await, true);
    assert_eq!(visits().await, 1);

    // The page's timers have run, so only the key can make this visit.
    site.browser.execute(end_session).await;
    wait_until("input makes a visit", async || {
        site.browser.press_a_key().await;
        visits().await == 2
    })
    .await;

    let tab = site.browser.switch_to_new_tab().await;
    site.leave().await;
    site.browser.execute(end_session).await;
    site.browser.switch_to(&tab).await;
    wait_until("showing the tab again makes a visit", async || visits().await == 3).await;

    // The application has gone on to a page that is not the link's.
    site.browser.execute(&format!("history.pushState(null, '', '/elsewhere'); {end_session}")).await;
    site.browser.press_a_key().await;
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert_eq!(visits().await, 3);
}
