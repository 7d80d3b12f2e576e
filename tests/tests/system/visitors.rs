//! Requests from browsers: visitors without a token, other origins, and the page script.

use futures_util::future::join_all;
use serde_json::json;
use system_tests::views::{STATS_PATH, VIEWS_PATH};
use system_tests::{Deployment, Instance, Nginx, Request};
use uuid::Uuid;

const OBJECT: Uuid = Uuid::from_u128(0xb);
const ATTEMPTS: usize = 30;

fn open_anonymous_view(api: &Instance) -> Request {
    api.request("POST", VIEWS_PATH).without_token().json(json!({"propertyObjectId": OBJECT}))
}

/// Sends [`ATTEMPTS`] requests, and counts those that the rate limit accepts.
/// `forwarded_for` returns the `X-Forwarded-For` header for the number of a request.
async fn count_accepted(api: &Instance, forwarded_for: impl Fn(usize) -> String) -> usize {
    let mut accepted = 0;
    for number in 0..ATTEMPTS {
        let response = open_anonymous_view(api).header("x-forwarded-for", &forwarded_for(number)).await;
        if response.status == 201 {
            accepted += 1;
        } else {
            response.assert_problem(429, "RATE_LIMITED", "slow down");
        }
    }
    accepted
}

#[tokio::test]
async fn visitors_are_accepted_only_if_enabled_and_limited_by_an_address_they_cannot_forge() {
    let mut deployment = Deployment::new().await;
    let default_api = deployment.serve("api").await;
    assert_eq!(open_anonymous_view(&default_api).await.status, 401);
    drop(default_api);

    deployment.set("PIN_ANONYMOUS_VIEWS", "true");
    deployment.set("PIN_WRITES_PER_SECOND", "1");
    deployment.set("PIN_WRITES_BURST", "2");
    let direct_api = deployment.serve("api").await;
    assert_eq!(open_anonymous_view(&direct_api).with_token("expired").await.status, 401);

    // The peer is on loopback, so it counts as a proxy.
    let different_addresses = |number| format!("192.0.2.{number}");
    assert_eq!(count_accepted(&direct_api, different_addresses).await, ATTEMPTS);

    deployment.set("PIN_TRUSTED_PROXIES", "203.0.113.0/24, 2001:db8::/32");
    let proxied_api = deployment.serve("api").await;
    assert_eq!(
        count_accepted(&proxied_api, |number| format!("192.0.2.{number}, 203.0.113.7")).await,
        ATTEMPTS
    );

    // Only the last address counts, because the proxy has added it.
    let same_last_address = |number| format!("192.0.2.{number}, 198.51.100.1");
    let accepted = count_accepted(&proxied_api, same_last_address).await;
    assert!((2..ATTEMPTS).contains(&accepted), "{accepted} requests were accepted");
}

#[tokio::test]
async fn a_crowd_at_one_address_loses_no_heartbeat_but_cannot_inflate_one_object_or_probe_for_views() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_ANONYMOUS_VIEWS", "true");
    deployment.set("PIN_WRITES_PER_SECOND", "1");
    deployment.set("PIN_WRITES_BURST", "150");
    let api = deployment.serve("api").await;
    let from_office = |request: Request| request.without_token().header("x-forwarded-for", "192.0.2.1");
    let heartbeat = |view: &str| from_office(api.request("PUT", &format!("{VIEWS_PATH}/{view}/heartbeat")));

    let mut views = Vec::new();
    for _ in 0..120 {
        let response = from_office(open_anonymous_view(&api)).await;
        views.extend(response.expect_status(response.status)["id"].as_str().map(str::to_owned));
    }
    assert!((100..105).contains(&views.len()), "{} views were opened", views.len());
    let log = api.log();
    let hints = Vec::from_iter(log.lines().filter(|line| line.contains("PIN_TRUSTED_PROXIES")));
    assert!(matches!(hints[..], [hint] if hint.contains("that of entry 1 from the end")), "{hints:?}");
    assert!(!log.contains("192.0.2.1"));
    let other_object = json!({"propertyObjectId": Uuid::max()});
    from_office(open_anonymous_view(&api)).json(other_object).await.expect_status(201);

    let mut unknown_views = 0;
    while heartbeat(&Uuid::new_v4().to_string()).await.status == 404 {
        unknown_views += 1;
        assert!(unknown_views < 150);
    }
    for view in &views {
        heartbeat(view).await.expect_status(204);
    }
}

#[tokio::test]
async fn behind_the_nginx_example_each_visitor_has_an_allowance_and_internal_routes_are_hidden() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_ANONYMOUS_VIEWS", "true");
    deployment.set("PIN_WRITES_PER_SECOND", "1");
    deployment.set("PIN_WRITES_BURST", "2");
    let api = deployment.serve("api").await;
    let nginx = Nginx::start(&api);
    let open_from = async |visitor: u8, forged: u8| {
        let address = std::net::IpAddr::from([127, 0, 1, visitor]);
        let client = reqwest::Client::builder().no_proxy().local_address(address).build().unwrap();
        let request = client
            .post(format!("{}{VIEWS_PATH}", nginx.url))
            .header("x-forwarded-for", format!("192.0.2.{forged}"));
        request.body(json!({"propertyObjectId": OBJECT}).to_string()).send().await.unwrap().status().as_u16()
    };
    assert_eq!(join_all((1..=30).map(|visitor| open_from(visitor, 1))).await, [201; 30]);
    assert!(join_all((1..=30).map(|forged| open_from(99, forged))).await.contains(&429));

    for path in [STATS_PATH, "/console", "/api/selections/..%2Finternal/ops/status"] {
        assert_eq!(Request::new("GET", &format!("{}{path}", nginx.url)).await.status, 404, "{path}");
    }
}

#[tokio::test]
async fn only_listed_origins_get_cors_headers_and_errors_carry_them_too() {
    let mut deployment = Deployment::new().await;
    let default_api = deployment.serve("api").await;
    assert!(!error_allows_origin(&default_api, "https://example.com").await);
    drop(default_api);

    deployment.set("PIN_CORS_ORIGINS", "https://example.org, https://Example.com/");
    let api = deployment.serve("api").await;
    assert!(error_allows_origin(&api, "https://example.com").await);
    assert!(!error_allows_origin(&api, "https://example.net").await);
}

/// Causes a 401 response, and returns whether its CORS header allows `origin`.
async fn error_allows_origin(api: &Instance, origin: &str) -> bool {
    let response = open_anonymous_view(api).header("origin", origin).await;
    response.expect_status(401);
    response.headers.get("access-control-allow-origin").is_some_and(|allowed| allowed == origin)
}

#[tokio::test]
async fn a_crawler_is_refused_unless_it_has_a_token() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_ANONYMOUS_VIEWS", "true");
    let api = deployment.serve("api").await;
    let open_as = |user_agent| open_anonymous_view(&api).header("user-agent", user_agent);
    let crawler = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)";

    open_as(crawler).await.assert_problem(403, "CRAWLER", "crawlers");
    open_as(crawler).as_user(Uuid::max()).await.expect_status(201);
    open_as("okhttp/4.12.0").await.expect_status(201);
    assert_eq!(api.metric("pin_crawlers_refused_total").await, Some(1.0));
}

#[tokio::test]
async fn any_site_may_load_the_page_script_and_need_not_load_it_twice() {
    let api = Deployment::new().await.serve("api").await;
    let get_script = || api.get("/track-view.js").without_token().header("origin", "https://example.com");
    let response = get_script().await;
    assert_eq!(response.text, include_str!("../../../web/track-view.js"));
    assert_eq!(response.headers["access-control-allow-origin"], "*");

    let etag = response.headers["etag"].to_str().unwrap();
    assert_eq!(get_script().header("if-none-match", &format!("W/{etag}")).await.status, 304);
    assert_eq!(get_script().header("if-none-match", "\"other\"").await.status, 200);
    assert_eq!(api.get("/demo").await.status, 404);
}
