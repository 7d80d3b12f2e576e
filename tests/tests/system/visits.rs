//! Visits in a real Chromium, whose tabs are really hidden. Each view must be counted to within two seconds.
//!
//! The pauses in these tests are the visitor's own time. They do not wait for the service.

use std::time::Duration;

use poem::web::Html;
use poem::{Route, endpoint};
use serde_json::json;
use system_tests::views::RAW_VIEWS;
use system_tests::{Browser, Deployment, Instance, Link, token, wait_until, web};
use uuid::Uuid;

const OBJECT: Uuid = Uuid::from_u128(0xb);
const DEFAULT_IDLE_SECONDS: u32 = 300;

struct Visit {
    deployment: Deployment,
    api: Instance,
    /// The browser reaches the API through it.
    link: Link,
    site: String,
    token: String,
}

async fn spend(seconds: u64) {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
}

impl Visit {
    async fn prepare() -> (Self, Browser) {
        let page = endpoint::make_sync(|_| Html(include_str!("../../visit.html")));
        let other_page = endpoint::make_sync(|_| Html("<p>Another page</p>"));
        let site = web::serve(Route::new().at("/", page).at("/other", other_page)).await;
        let mut deployment = Deployment::new().await;
        deployment.set("PIN_CORS_ORIGINS", &site);
        deployment.set("PIN_ANONYMOUS_VIEWS", "true");
        let api = deployment.serve("api,relay,views").await;
        let link = Link::to(api.api_url.trim_start_matches("http://"));
        (Self { deployment, api, link, site, token: token(Uuid::new_v4(), "") }, Browser::start().await)
    }

    async fn start(idle_seconds: u32) -> (Self, Browser) {
        let (visit, browser) = Self::prepare().await;
        browser.open(&visit.url(idle_seconds)).await;
        visit.wait_for_views(1).await;
        (visit, browser)
    }

    fn url(&self, idle_seconds: u32) -> String {
        let Self { site, token, link, .. } = self;
        format!(
            "{site}/?api=http://{}&object={OBJECT}&token={token}&idleSeconds={idle_seconds}",
            link.address
        )
    }

    async fn leave(&self, browser: &Browser) {
        browser.open(&format!("{}/other", self.site)).await;
    }

    /// The time that the page has measured itself. The current tab must not be the visited one.
    async fn seen_seconds(&self, browser: &Browser) -> f64 {
        self.leave(browser).await;
        let read = async || {
            browser.execute("return Number(localStorage.seenMs ?? 0) / 1000").await.as_f64().unwrap()
        };
        wait_until("the page has been hidden", async || read().await > 0.0).await;
        read().await
    }

    async fn views(&self, condition: &str) -> i64 {
        self.deployment.number(&format!("SELECT count(*) FROM {RAW_VIEWS} WHERE {condition}")).await
    }

    async fn wait_for_views(&self, count: i64) {
        wait_until("the view is opened", async || self.views("true").await == count).await;
    }

    /// Ends the open views as the job would after two minutes.
    async fn end_silent_views(&mut self) {
        wait_until("the time is reported", async || self.views("engaged_microseconds = 0").await == 0).await;
        self.deployment.set("PIN_VIEW_IDLE_SECONDS", "1");
        let _jobs = self.deployment.serve("jobs").await;
        wait_until("the views have ended", async || self.views("closed_at IS NULL").await == 0).await;
    }

    async fn assert_counted(&self, views: i64, seconds: f64) {
        self.deployment.wait_until_counted(views).await;
        let stats = self.api.view_stats(OBJECT).await;
        let counted = stats["totalDurationSeconds"].as_f64().unwrap();
        println!("seen for {seconds} s, counted {counted} s");
        assert!((counted - seconds).abs() <= 2.0 * views as f64, "seen for {seconds} s, but counted {stats}");
        // The ids are of version 7, and each view has the session.
        assert_eq!(self.views("substr(id::text, 15, 1) = '7' AND session_id IS NOT NULL").await, views);
        assert_eq!(self.views("true").await, views);
    }
}

#[tokio::test]
async fn a_visit_that_begins_while_the_api_is_away_loses_no_time() {
    let (visit, browser) = Visit::prepare().await;
    browser.open(&visit.url(DEFAULT_IDLE_SECONDS)).await;
    wait_until("the script is loaded", async || {
        browser.execute("return Boolean(window.stopTracking)").await == true
    })
    .await;
    visit.link.redirect(&format!("127.0.0.1:{}", local_services::reserve_port().unwrap()));
    spend(6).await;
    visit.link.redirect(visit.api.api_url.trim_start_matches("http://"));
    visit.wait_for_views(1).await;
    visit.assert_counted(1, visit.seen_seconds(&browser).await).await;
}

#[tokio::test]
async fn heartbeats_from_another_origin_need_one_preflight() {
    let (mut visit, browser) = Visit::prepare().await;
    visit.deployment.set("PIN_VIEW_MAX_GAP_SECONDS", "1");
    visit.api = visit.deployment.serve("api").await;
    visit.link.redirect(visit.api.api_url.trim_start_matches("http://"));
    browser.open(&visit.url(DEFAULT_IDLE_SECONDS)).await;
    let heartbeats = r#"pin_http_requests_total{operation="heartbeatView",status="204"}"#;
    wait_until("a heartbeat has arrived", async || visit.api.metric(heartbeats).await.is_some()).await;
    // From now on every preflight is refused, so a heartbeat arrives only if the browser sends none.
    visit.deployment.unset("PIN_CORS_ORIGINS");
    let without_cors = visit.deployment.serve("api").await;
    visit.link.redirect(without_cors.api_url.trim_start_matches("http://"));
    wait_until("another has arrived", async || without_cors.metric(heartbeats).await.is_some()).await;
}

#[tokio::test]
async fn the_browser_is_killed_in_the_background() {
    let (mut visit, browser) = Visit::start(DEFAULT_IDLE_SECONDS).await;
    spend(9).await;
    browser.switch_to_new_tab().await;
    let seen = visit.seen_seconds(&browser).await;
    spend(1).await;
    drop(browser);
    visit.end_silent_views().await;
    visit.assert_counted(1, seen).await;
}

#[tokio::test]
async fn the_visitor_spends_time_in_another_tab_and_comes_back() {
    let (visit, browser) = Visit::start(DEFAULT_IDLE_SECONDS).await;
    spend(4).await;
    let tab = browser.switch_to_new_tab().await;
    spend(12).await;
    browser.switch_to(&tab).await;
    spend(4).await;
    let seen = visit.seen_seconds(&browser).await;
    assert!(seen < 19.0, "the tab was not hidden");
    visit.assert_counted(1, seen).await;
}

#[tokio::test]
async fn the_application_stops_the_tracking_while_the_tab_is_hidden() {
    let (visit, browser) = Visit::start(DEFAULT_IDLE_SECONDS).await;
    spend(3).await;
    browser.execute("document.onvisibilitychange = () => setTimeout(stopTracking, 15_000)").await;
    browser.switch_to_new_tab().await;
    visit.assert_counted(1, visit.seen_seconds(&browser).await).await;
}

#[tokio::test]
async fn a_page_from_the_back_forward_cache_goes_on_in_a_new_view() {
    let (visit, browser) = Visit::start(DEFAULT_IDLE_SECONDS).await;
    spend(3).await;
    visit.leave(&browser).await;
    spend(3).await;
    browser.go_back().await;
    assert_eq!(browser.execute("return window.wasRestored").await, true);
    spend(6).await;
    visit.assert_counted(2, visit.seen_seconds(&browser).await).await;
}

#[tokio::test]
async fn a_page_that_is_shown_after_its_view_has_ended_starts_from_zero() {
    let (mut visit, browser) = Visit::start(DEFAULT_IDLE_SECONDS).await;
    spend(4).await;
    let tab = browser.switch_to_new_tab().await;
    visit.end_silent_views().await;
    browser.switch_to(&tab).await;
    spend(4).await;
    visit.assert_counted(2, visit.seen_seconds(&browser).await).await;
}

#[tokio::test]
async fn an_idle_visitor_is_counted_until_the_idle_time_and_again_after_input() {
    let (visit, browser) = Visit::start(3).await;
    spend(8).await;
    browser.press_a_key().await;
    spend(8).await;
    visit.leave(&browser).await;
    visit.assert_counted(1, 6.0).await;
}

/// Puts a frame at the top left of the page, and waits until it has loaded.
async fn add_frame(browser: &Browser, url: &str, style: &str) {
    let script = format!(
        "const frame = document.createElement('iframe');
         frame.style = 'position: absolute; top: 0; left: 0; {style}';
         frame.src = '{url}';
         document.body.append(frame);
         return new Promise((resolve) => (frame.onload = () => resolve()))"
    );
    browser.execute(&script).await;
}

async fn page_of_another_origin() -> String {
    web::serve(endpoint::make_sync(|_| Html("<p>Another site</p>"))).await
}

#[tokio::test]
async fn a_frame_opens_no_view_until_it_is_on_the_screen() {
    let (visit, browser) = Visit::prepare().await;
    browser.open(&page_of_another_origin().await).await;
    for style in ["display: none", "width: 0; height: 0", "top: 9000px"] {
        add_frame(&browser, &visit.url(DEFAULT_IDLE_SECONDS), style).await;
    }
    spend(4).await;
    assert_eq!(visit.views("true").await, 0);

    browser.execute("window.shownAt = Date.now(); scrollTo(0, 9000)").await;
    visit.wait_for_views(1).await;
    let seen =
        browser.execute("scrollTo(0, 0); return (Date.now() - shownAt) / 1000").await.as_f64().unwrap();
    spend(8).await;
    visit.leave(&browser).await;
    visit.deployment.wait_until_counted(1).await;
    let counted = visit.api.view_stats(OBJECT).await["totalDurationSeconds"].as_f64().unwrap();
    assert!(counted < seen + 5.0, "it was on the screen for {seen} s, and counted for {counted} s");
}

#[tokio::test]
async fn input_in_an_embedded_tour_keeps_the_visitor_engaged_until_it_stops() {
    let (visit, browser) = Visit::prepare().await;
    // A view opens after a second of engagement. This page is idle just then, so only the clicks below are sure to open it.
    browser.open(&visit.url(1)).await;
    add_frame(&browser, &page_of_another_origin().await, "").await;
    let long_views = async |seconds: u32| visit.views(&format!("engaged_microseconds >= {seconds}e6")).await;
    // The page reports when it is hidden or idle, and every 15 s.
    wait_until("the time in the tour is counted", async || {
        browser.click_at(100, 100).await;
        long_views(10).await == 1
    })
    .await;

    let engaged = format!("SELECT sum(engaged_microseconds)::bigint FROM {RAW_VIEWS}");
    let before = visit.deployment.number(&engaged).await;
    spend(18).await;
    visit.leave(&browser).await;
    visit.deployment.wait_until_counted(1).await;
    // The browser remembers the last click for five seconds, and then the idle time passes.
    let added = visit.deployment.number(&engaged).await - before;
    assert!(added < 15_000_000, "the focus is still in the tour, and {added} µs were added without input");
}

#[tokio::test]
async fn no_time_is_lost_while_the_api_is_away_or_the_token_has_expired() {
    let (visit, browser) = Visit::start(DEFAULT_IDLE_SECONDS).await;
    spend(2).await;
    visit.link.redirect(&format!("127.0.0.1:{}", local_services::reserve_port().unwrap()));
    let tab = browser.switch_to_new_tab().await;
    spend(3).await;
    browser.switch_to(&tab).await;
    spend(4).await;

    // The view ends while the API is still away, and the first call that gets through has a bad token.
    let stop =
        format!("token = 'expired'; stopTracking(); stopMeasuring(); window.freshToken = '{}'", visit.token);
    browser.execute(&stop).await;
    browser.switch_to_new_tab().await;
    let seen = visit.seen_seconds(&browser).await;
    visit.link.redirect(visit.api.api_url.trim_start_matches("http://"));
    let refused = r#"pin_http_requests_total{operation="closeView",status="401"}"#;
    wait_until("the token is refused", async || visit.api.metric(refused).await.is_some()).await;
    browser.switch_to(&tab).await;
    browser.execute("token = freshToken").await;
    visit.assert_counted(1, seen).await;
}

#[tokio::test]
async fn a_tab_in_the_background_opens_no_view_until_it_is_shown() {
    let (visit, browser) = Visit::prepare().await;
    let target = json!({"url": visit.url(DEFAULT_IDLE_SECONDS), "background": true});
    let tab = browser.devtools("Target.createTarget", target).await;
    spend(5).await;
    assert_eq!(visit.views("true").await, 0);

    browser.switch_to(tab["targetId"].as_str().unwrap()).await;
    spend(3).await;
    visit.assert_counted(1, visit.seen_seconds(&browser).await).await;
}

#[tokio::test]
async fn a_frozen_page_adds_nothing_as_in_a_computer_that_sleeps() {
    let (visit, browser) = Visit::start(DEFAULT_IDLE_SECONDS).await;
    spend(3).await;
    browser.execute("const end = Date.now() + 6000; while (Date.now() < end) {}").await;
    spend(2).await;
    visit.assert_counted(1, visit.seen_seconds(&browser).await).await;
    assert_eq!(browser.execute("return localStorage.stalledMs >= 6000").await, true);
}

#[tokio::test]
async fn the_script_gives_up_on_a_crawler() {
    let (mut visit, browser) = Visit::prepare().await;
    visit.token.clear();
    browser.devtools("Emulation.setUserAgentOverride", json!({"userAgent": "Googlebot/2.1"})).await;
    browser.open(&visit.url(DEFAULT_IDLE_SECONDS)).await;
    let has_warned =
        async || browser.execute("return window.lastWarning").await.to_string().contains("crawlers");
    wait_until("the script has read the refusal", has_warned).await;

    // On a slow machine, earlier attempts may have timed out.
    let refused = visit.api.metric("pin_crawlers_refused_total").await;
    assert!(refused >= Some(1.0));
    spend(4).await;
    assert_eq!(visit.api.metric("pin_crawlers_refused_total").await, refused);
}
