//! The console, in headless Chromium.

use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use nix::sys::signal::Signal;
use poem::endpoint::make;
use poem::http::StatusCode;
use serde_json::json;
use system_tests::views::{COUNTERS, TOPIC, event, view_by};
use system_tests::{Browser, Deployment, EVERY_PERMISSION, Instance, token, wait_until, web};
use uuid::Uuid;

const MARKUP: &str = "<script>document.title='owned'</script><img src=x>";
const TAB: char = '\u{e004}';
const ENTER: char = '\u{e007}';
const LEFT: char = '\u{e012}';

#[tokio::test]
async fn the_console_shows_the_state_as_text_and_says_what_is_missing() {
    let mut deployment = Deployment::new().await;
    let object = Uuid::new_v4();
    let topic = deployment.create_topic(TOPIC).await;
    deployment.kafka.send_bytes(&topic, MARKUP.as_bytes(), b"\xff", Some(MARKUP.as_bytes())).await;
    deployment.kafka.send_in_order(&topic, &[event(object, 42)]).await;

    let api = deployment.serve("api").await;
    let browser = Browser::start().await;
    assert_the_content_security_policy_is_strict(&api).await;

    open_console(&browser, &api, &token("operator", "")).await;
    browser.wait_for_text("lacks the permission ops.view").await;

    // No consumer is running yet, so both records are waiting.
    let operator_token = token("operator", "ops.view user-activity.stats.view");
    submit(&browser, "token", &format!("Bearer {operator_token}")).await;
    browser.wait_for_text("2 waiting").await;
    browser.wait_for_text("No view has been counted yet").await;
    browser.wait_for_text("None is open").await;
    browser.wait_for_text("When a second consumer appears").await;
    assert_eq!(browser.execute("return location.hash").await, "");

    // The consumer counts the view, and records the markup as a dead letter.
    let _consumer = deployment.serve("views").await;
    browser.wait_for_text(&object.to_string()).await;
    browser.wait_for_text("MALFORMED_EVENT").await;
    click(&browser, "#causes button").await;
    browser.wait_for_text("not JSON").await;
    click(&browser, "#letters button").await;

    // Markup from a record or from a form is shown as text.
    browser.wait_for_text(MARKUP).await;
    let count_injected_elements = "return document.querySelectorAll('dialog script, dialog img').length";
    assert_eq!(browser.execute(count_injected_elements).await, 0);
    submit(&browser, "object", &format!("{object} <b>7")).await;
    browser.wait_for_text(r#""<b>7" is not a UUID"#).await;

    drop(api);
    browser.wait_for_text("the service does not answer").await;

    // While Kafka is unreachable, the console still shows what the database holds.
    let silent_broker = TcpListener::bind("127.0.0.1:0").unwrap();
    deployment.set("PIN_KAFKA_BROKERS", &silent_broker.local_addr().unwrap().to_string());
    let api_without_kafka = deployment.serve("api").await;
    open_console(&browser, &api_without_kafka, &operator_token).await;
    browser.wait_for_text("Lag is unknown while Kafka is unreachable").await;
    browser.wait_for_text("MALFORMED_EVENT").await;
    browser.wait_for_text(&object.to_string()).await;
}

#[tokio::test]
async fn the_verdict_is_green_only_while_a_fresh_status_has_no_problem() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api,relay,jobs,views,popularity --disabled-roles actions,crm,funnel").await;
    let browser = Browser::start().await;
    open_console(&browser, &api, &token("operator", "ops.view user-activity.stats.view")).await;
    browser.wait_for_text("All is well").await;

    // The page says how old its last status is, so the test can check the limit without a stopwatch.
    let note_age = "new MutationObserver(() => {
            window.ageWhenTurned ??= verdict.textContent === 'Out of date' ? document.getElementById('status-age').textContent : null;
        }).observe(verdict, {childList: true, characterData: true, subtree: true})";
    browser.execute(note_age).await;
    api.signal(Signal::SIGSTOP);
    browser.wait_for_text("Out of date").await;
    let age = browser.execute("return parseInt(ageWhenTurned.replace('Status read ', ''))").await;
    assert!(age.as_i64().is_some_and(|seconds| seconds <= 10), "{age}");
    api.signal(Signal::SIGCONT);
    browser.wait_for_text("All is well").await;

    // No record waits, so only the lock itself is wrong.
    let lock_holder = deployment.connect().await;
    lock_holder.batch_execute(&format!("BEGIN; LOCK {COUNTERS}")).await.unwrap();
    browser.wait_for_text(&format!("Locked tables: {COUNTERS} by process")).await;
    browser.wait_for_text("Needs attention").await;
    lock_holder.batch_execute("ROLLBACK").await.unwrap();
    browser.wait_for_text("All is well").await;

    // The status does not read this column.
    deployment.sql(&format!("ALTER TABLE {COUNTERS} RENAME total_duration TO hidden")).await;
    browser.wait_for_text("A part of this page cannot be read").await;
    browser.wait_for_text("Needs attention").await;
}

#[tokio::test]
async fn the_verdict_names_both_services_for_as_long_as_both_hang() {
    let mut deployment = Deployment::new().await;
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    deployment.set("PIN_KAFKA_BROKERS", &address);
    deployment.set_database_hosts(&[&address]);
    let api = deployment.start("api").await;
    let browser = Browser::start().await;
    open_console(&browser, &api, &token("operator", "ops.view")).await;
    browser.wait_for_text("PostgreSQL is unavailable and Kafka is unreachable").await;

    // The page asks for the next status as soon as a slow one has arrived. A busy machine may delay some.
    let answers =
        "performance.getEntriesByType('resource').filter((entry) => entry.name.endsWith('/status'))";
    let has_two_in_time = format!(
        "return {answers}.some((next, index, all) => index > 0 && next.responseEnd - all[index - 1].responseEnd < 5500)"
    );
    wait_until("a status follows another before that is out of date", async || {
        browser.execute(&has_two_in_time).await == true
    })
    .await;
}

#[tokio::test]
async fn letters_and_look_ups_stay_current_and_a_missing_permission_is_named_once() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    let invalid = Vec::from_iter((1..=12).map(|number| event(Uuid::max(), 90_000 + number)));
    deployment.kafka.send_in_order(&topic, &invalid).await;
    let api = deployment.serve("api,views,popularity").await;
    let browser = Browser::start().await;
    let page_text = async || browser.execute("return document.body.innerText").await.to_string();

    open_console(&browser, &api, &token("operator", "ops.view")).await;
    browser.wait_for_text("Paste another token").await;
    browser.wait_for_text("VIEW_DURATION_TOO_LONG").await;
    assert_eq!(page_text().await.matches("user-activity.stats.view").count(), 1);
    submit(&browser, "token", &token("operator", "ops.view user-activity.stats.view")).await;
    browser.wait_for_text("No view has been counted yet").await;

    click(&browser, "#causes button").await;
    browser.wait_for_text("Next").await;
    click(&browser, "#letters-next").await;
    browser.wait_for_text("DurationSeconds is 90012").await;
    deployment.report("dlq discard 12").await;
    wait_until("the letter has left the list", async || !page_text().await.contains("90012")).await;
    click(&browser, "#letter-11").await;
    browser.wait_for_text("Raise PIN_VIEW_MAX_DURATION_SECONDS").await;
    deployment.report("dlq discard 11").await;
    browser.wait_for_text("discarded").await;
    assert!(!page_text().await.contains("dlq retry"));
    click(&browser, "dialog button").await;

    let object = Uuid::new_v4();
    submit(&browser, "object", &object.to_string()).await;
    browser.wait_for_text(&format!("No view of {object} has been counted")).await;
    deployment.kafka.send_in_order(&topic, &[view_by(Uuid::max(), object, time::Duration::ZERO)]).await;
    browser.wait_for_text("1 viewer, 1 view").await;
}

#[tokio::test]
async fn the_keyboard_reaches_everything_and_a_refresh_takes_nothing_away() {
    let deployment = Deployment::new().await;
    let object = Uuid::new_v4();
    let yesterday = view_by(Uuid::max(), object, time::Duration::DAY);
    deployment.create_topic(TOPIC).await;
    deployment.send_views(&[yesterday]).await;
    let api = deployment.serve("api,views,popularity,jobs").await;
    let browser = Browser::start().await;
    make_narrow(&browser).await;
    open_console(&browser, &api, &token("operator", "ops.view user-activity.stats.view")).await;
    let is_true = async |script: &str| browser.execute(&format!("return Boolean({script})")).await == true;
    let tab_to = async |selector: &str| {
        wait_until(selector, async || {
            browser.press(TAB).await;
            is_true(&format!("document.activeElement.matches('{selector}')")).await
        })
        .await;
    };

    // Newer views of other objects would push this row out of the table.
    tab_to("#latest a").await;
    browser.execute("getSelection().selectAllChildren(document.activeElement)").await;
    let mut newer = Vec::from_iter(
        (1..=6).map(|number| view_by(Uuid::max(), Uuid::from_u128(number), time::Duration::ZERO)),
    );
    newer.push(event(object, 1));
    deployment.send_views(&newer).await;
    wait_until("the table was drawn again", async || is_true("document.getElementById('latest-size')").await)
        .await;
    assert_eq!(browser.execute("return getSelection().toString().trim()").await, object.to_string());
    assert_eq!(browser.execute("return document.activeElement.innerText").await, object.to_string());

    browser.press(ENTER).await;
    browser.wait_for_text("Viewers are solid").await;
    tab_to("#day").await;
    browser.press(LEFT).await;
    let day_before = (time::OffsetDateTime::now_utc() - time::Duration::DAY).day();
    assert!(is_true(&format!("days.innerText.match(/^{day_before} \\w+: 1 viewer, 1 view/)")).await);
    assert!(
        is_true("document.documentElement.scrollWidth <= 320 && found.innerText.includes('on average')")
            .await
    );
    assert!(is_true("document.querySelector('#found code').getClientRects().length === 1").await);

    browser.execute("getSelection().empty()").await;
    tab_to("#latest-size").await;
    browser.press(ENTER).await;
    wait_until("all rows show", async || is_true("latest.querySelectorAll('a').length === 7").await).await;
    assert_eq!(browser.execute("return document.activeElement.id").await, "latest-size");

    // Another object starts at today again.
    submit(&browser, "object", &Uuid::from_u128(1).to_string()).await;
    wait_until("today is chosen", async || is_true("window.day?.value === '29'").await).await;
    browser.go_back().await;

    // The look-up is in the URL, and its counter does not need popularity.
    deployment.sql("ALTER TABLE popularity.windows RENAME TO gone").await;
    browser.devtools("Page.reload", json!({})).await;
    wait_until("only popularity has failed", async || {
        let popularity = "document.getElementById('found-popularity')?.innerText.includes('Not available')";
        is_true(&format!("document.querySelector('#found dl') && {popularity}")).await
    })
    .await;
    browser.go_back().await;
    wait_until("the look-up is empty", async || is_true("found.innerText === ''").await).await;
}

#[tokio::test]
async fn a_record_keeps_its_line_breaks_and_its_dialog_closes_when_the_token_is_refused() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    deployment.kafka.send_bytes(&topic, b"a\x1bkey", b"", Some(b"two\nlines in C:\\new")).await;
    let api = deployment.serve("api,views").await;
    let browser = Browser::start().await;
    open_console(&browser, &api, &token("operator", "ops.view user-activity.stats.view")).await;
    browser.wait_for_text("MALFORMED_EVENT").await;
    click(&browser, "#causes button").await;
    browser.wait_for_text("not JSON").await;
    click(&browser, "#letters button").await;
    browser.wait_for_text("two\nlines in C:\\new").await;

    browser.execute("sessionStorage.token = 'expired'").await;
    browser.wait_for_text("That one was refused").await;
    assert_eq!(browser.execute("return letter.open").await, false);
}

#[tokio::test]
async fn on_a_phone_a_link_shows_its_object_exactly_and_the_banner_leads_to_the_letters() {
    let deployment = Deployment::new().await;
    let object = Uuid::new_v4();
    deployment.create_topic(TOPIC).await;
    let mut views = Vec::from_iter((1..=11).map(|number| event(Uuid::max(), -number)));
    views.extend([event(object, 100), event(object, 198)]);
    deployment.send_views(&views).await;
    let api = deployment.serve("api,views").await;
    let browser = Browser::start().await;
    make_narrow(&browser).await;
    let is_on_screen = async |id: &str| {
        let script = format!("return document.getElementById('{id}').getBoundingClientRect().top");
        (-1.0..600.0).contains(&browser.execute(&script).await.as_f64().unwrap())
    };
    let press_on = async |selector: &str| {
        browser.execute(&format!("document.querySelector('{selector}').focus()")).await;
        browser.press(ENTER).await;
    };

    let token = token("operator", "ops.view user-activity.stats.view");
    browser.open(&format!("{}/console#token={token}&object={object}", api.api_url)).await;
    browser.wait_for_text("Open dead letters: 11").await;
    browser.wait_for_text("298 s in total, 149 s on average").await;
    assert!(is_on_screen("found").await && !is_on_screen("causes").await);

    press_on("#to-letters").await;
    assert!(is_on_screen("causes").await);
    press_on("#causes button").await;
    browser.wait_for_text("Next").await;
    press_on("#letters-next").await;
    browser.wait_for_text("page 2").await;
    browser.press(TAB).await;
    assert_eq!(browser.execute("return document.activeElement.innerText").await, "Previous");
    assert_eq!(browser.execute("return document.activeElement.closest('#letters') !== null").await, true);

    press_on("#letters .row").await;
    browser.wait_for_text("dlq discard").await;
    assert_eq!(browser.execute("return letter.innerText.includes('retry')").await, false);
}

#[tokio::test]
async fn a_gateways_answer_is_named_and_ages_go_on_without_the_service() {
    let deployment = Deployment::new().await;
    deployment.create_topic(TOPIC).await;
    let api = deployment.serve("api").await;
    let answer = Arc::new(Mutex::new(None));
    let gateway = {
        let answer = answer.clone();
        let api_url = api.api_url.clone();
        web::serve(make(move |request| pass_on(api_url.clone(), request, *answer.lock().unwrap()))).await
    };
    deployment.send_views(&[view_by(Uuid::max(), Uuid::max(), time::Duration::ZERO)]).await;
    deployment.catch_up("views").await;
    let browser = Browser::start().await;
    browser.open(&format!("{gateway}/console#token={}", token("operator", EVERY_PERMISSION))).await;
    browser.wait_for_text(&Uuid::max().to_string()).await;

    api.signal(Signal::SIGSTOP);
    let age = async || {
        browser.execute("return parseInt(document.querySelector('#most time').innerText)").await.as_i64()
    };
    let first_age = age().await.unwrap();
    wait_until("the age has grown", async || age().await > Some(first_age + 1)).await;
    api.signal(Signal::SIGCONT);

    for (status, body) in [(503, r#"{"message": "no backend"}"#), (200, "<h1>Maintenance</h1>"), (202, "{}")]
    {
        *answer.lock().unwrap() = Some((status, body));
        let reason = format!("something other than the service answered, with status {status}.");
        browser.wait_for_text(&format!("Not available: {reason}")).await;
        browser.wait_for_text(&format!("out of date: {reason}")).await;
    }
}

/// A gateway, which gives its own status and body if it has them.
async fn pass_on(
    api_url: String,
    request: poem::Request,
    own_answer: Option<(u16, &'static str)>,
) -> poem::Response {
    let response = |status| poem::Response::builder().status(StatusCode::from_u16(status).unwrap());
    if let Some((status, body)) = own_answer {
        return response(status).body(body);
    }
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let answer = client
        .get(format!("{api_url}{}", request.uri()))
        .headers(request.headers().clone())
        .send()
        .await
        .unwrap();
    let content_type = answer.headers()["content-type"].clone();
    response(answer.status().as_u16())
        .header("content-type", content_type)
        .body(answer.bytes().await.unwrap())
}

async fn make_narrow(browser: &Browser) {
    let narrow = json!({"width": 320, "height": 700, "deviceScaleFactor": 1, "mobile": false});
    browser.devtools("Emulation.setDeviceMetricsOverride", narrow).await;
}

async fn assert_the_content_security_policy_is_strict(api: &Instance) {
    let response = api.get("/console").await;
    let policy = response.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'"), "{policy}");
    assert!(!policy.contains("unsafe"), "{policy}");
}

async fn open_console(browser: &Browser, api: &Instance, token: &str) {
    browser.open(&format!("{}/console#token={token}", api.api_url)).await;
}

/// Puts `text` into an input field, and submits the field's form.
async fn submit(browser: &Browser, input_id: &str, text: &str) {
    let script = format!(
        "const input = document.getElementById('{input_id}');
         input.value = '{text}';
         input.form.requestSubmit();"
    );
    browser.execute(&script).await;
}

async fn click(browser: &Browser, selector: &str) {
    browser.execute(&format!("document.querySelector('{selector}').click()")).await;
}
