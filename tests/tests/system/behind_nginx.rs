//! The API and its pages behind an nginx with default limits, under a path prefix.

use serde_json::json;
use system_tests::views::{TOPIC, event};
use system_tests::{Browser, Deployment, Nginx, Request, token};
use uuid::Uuid;

const UNDER_A_PREFIX: &str =
    "server { listen 80; location /engagement/ { proxy_pass http://127.0.0.1:8080/; } }";

#[tokio::test]
async fn five_hundred_ids_fit_into_a_body_and_the_pages_find_their_files() {
    let deployment = Deployment::new().await;
    let ids = Vec::from_iter((1..=500).map(Uuid::from_u128));
    deployment.create_topic(TOPIC).await;
    deployment.send_views(&[event(ids[499], 5)]).await;
    let api = deployment.serve("api,views").await;
    deployment.wait_until_counted(1).await;
    let nginx = Nginx::with_config(&api, UNDER_A_PREFIX);
    let base = format!("{}/engagement", nginx.url);
    let token =
        token("operator", "ops.view user-activity.stats.view user-activity.users.view dev-stats.view");

    let list = Vec::from_iter(ids.iter().map(Uuid::to_string)).join(",");
    for path in [
        "user-activity/property-objects/view-stats",
        &format!("user-activity/users/{}/property-objects/view-stats", Uuid::max()),
        "popularity/property-objects",
        "dev-stats/property-objects/selections",
    ] {
        let url = format!("{base}/api/internal/{path}");
        let post = |body| Request::new("POST", &url).with_token(&token).json(body);
        let direct = api.get(&format!("/api/internal/{path}?ids={list}")).await.expect_status(200);
        assert_eq!(Request::new("GET", &format!("{url}?ids={list}")).await.status, 414);
        assert_eq!(post(json!({"ids": ids})).await.expect_status(200), direct);
        post(json!({"ids": []})).await.assert_problem(400, "INVALID_REQUEST", "1 to 500");
    }

    let browser = Browser::start().await;
    browser.open(&format!("{base}/console/#token={token}")).await;
    browser.wait_for_text(&ids[499].to_string()).await;

    browser.open(&format!("{base}/docs#/Operations/getStatus")).await;
    browser.wait_for_text("Try it out").await;
    assert_eq!(browser.execute("return document.title").await, "pin-engagement API");
    browser.execute("document.querySelector('.try-out__btn').click()").await;
    browser.wait_for_text("Execute").await;
    browser.execute("document.querySelector('.execute').click()").await;
    browser.wait_for_text("the Authorization header is missing").await;
    assert_eq!(browser.execute("return document.body.innerText.includes('Undocumented')").await, false);
}
