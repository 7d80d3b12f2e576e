//! The `demo` command, and the commands that it prints.

use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::Signal;
use serde_json::json;
use system_tests::lists::each;
use system_tests::views::RAW_VIEWS;
use system_tests::{Browser, CommandOutput, Instance, binary, wait_until};
use tokio::process::Command;

fn printed_line<'a>(output: &'a str, text: &str) -> &'a str {
    output.lines().find(|line| line.contains(text)).unwrap()
}

/// Runs a command in a shell that has nothing but the printed `export` line, and returns what it prints.
async fn in_new_terminal(output: &str, command: &str) -> String {
    let script = format!("{}\n{command}", printed_line(output, "export "));
    let path = format!("{}:/usr/bin:/bin", binary().parent().unwrap().display());
    let result =
        CommandOutput::of(Command::new("sh").args(["-c", &script]).env_clear().env("PATH", path)).await;
    assert_eq!(result.status, 0, "{result:?}");
    result.stdout
}

async fn views_count(output: &str) -> Option<i64> {
    let stats = in_new_terminal(output, printed_line(output, "view-stats")).await;
    serde_json::from_str::<serde_json::Value>(&stats).unwrap()["items"][0]["viewsCount"].as_i64()
}

async fn visit_the_property(output: &str) {
    let link = printed_line(output, "/demo#").split_whitespace().last().unwrap();
    let browser = Browser::start().await;
    let address_with_slash = format!("{}/", link.split('#').next().unwrap());
    browser.open(&address_with_slash).await;
    browser.wait_for_text("Open the link that the demo printed").await;
    browser.open(link).await;
    browser.wait_for_text("Visits counted: 0").await;

    let double_click = "for (const detail of [1, 2]) visit.dispatchEvent(new MouseEvent('click', {detail}))";
    browser.execute(double_click).await;
    assert_eq!(browser.execute("return visit.innerText").await, "Visit again");

    let console_link = browser.execute("return document.getElementById('console').href").await;
    browser.open(console_link.as_str().unwrap()).await;
    browser.wait_for_text("0000f1a7-0000-4000-8000-000000000001").await;
    browser.wait_for_text("viewing").await;
}

/// The client's side has no token.
async fn open_the_link_and_take_it_back(output: &str) {
    let card = async || {
        let card = in_new_terminal(output, printed_line(output, "/leads/")).await;
        serde_json::from_str::<serde_json::Value>(&card).unwrap()["selections"][0].take()
    };
    wait_until("the lead has a card", async || card().await["visits"] == 0).await;

    let browser = Browser::start().await;
    browser.open(printed_line(output, "/demo/selection#").split_whitespace().last().unwrap()).await;
    browser.wait_for_text("Three flats for you").await;
    browser.wait_for_text("Your agent can now see").await;
    assert_eq!(card().await["visits"], 1);

    for flat in [0, 2] {
        let object = card().await["objects"][flat]["propertyObjectId"].take();
        let anonymous_views = format!(
            r#"psql "$PIN_DATABASE_URL" -Atc "SELECT count(*) FROM {RAW_VIEWS}
               WHERE user_id IS NULL AND property_object_id = '{}'""#,
            object.as_str().unwrap()
        );
        browser.execute(&format!("document.querySelectorAll('#flats a')[{flat}].click()")).await;
        wait_until("the flat is viewed", async || {
            in_new_terminal(output, &anonymous_views).await.trim() != "0"
        })
        .await;
        browser.go_back().await;
        browser.wait_for_text("Three flats for you").await;
    }
    let views_through_link = async || each(&each(&card().await["objects"], "throughLink"), "viewsCount");
    wait_until("the card has both flats", async || views_through_link().await == json!([1, 0, 1])).await;

    let set_offline = async |offline: bool| {
        let conditions =
            json!({"offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1});
        browser.devtools("Network.enable", json!({})).await;
        browser.devtools("Network.emulateNetworkConditions", conditions).await;
    };
    set_offline(true).await;
    browser.wait_for_text("Trying again").await;
    let empty = printed_line(output, "-X DELETE").split("/shares/").next().unwrap().replace("DELETE", "PUT");
    in_new_terminal(output, &format!(r#"{empty}/items" -d '{{"propertyObjectIds": []}}'"#)).await;
    set_offline(false).await;
    browser.wait_for_text("no flats yet").await;

    in_new_terminal(output, printed_line(output, "-X DELETE")).await;
    browser.wait_for_text("This link does not work").await;
    assert_eq!(card().await["linkWithdrawn"], true);
}

#[tokio::test]
async fn the_demo_counts_ignores_real_settings_and_leaves_nothing_behind() {
    let temporary_directory = tempfile::tempdir().unwrap();
    std::fs::set_permissions(&temporary_directory, PermissionsExt::from_mode(0o755)).unwrap();

    let mut command = Command::new(binary());
    command.args(["demo", "--listen=0.0.0.0:0", "--admin-listen=127.0.0.1:0", "--log-format=json"]);
    command.env("TMPDIR", temporary_directory.path());
    command.env("PIN_DATABASE_URL", "not a URL");
    command.env("PIN_KAFKA_CONFIG", "/no/such/file");
    let mut demo = Instance::start(command).await;
    demo.wait_for_log("PIN_KAFKA_BROKERS=").await;
    assert!(demo.api_url.starts_with("http://127.0.0.1:"));

    let output = demo.log();
    for _ in 0..2 {
        let before = views_count(&output).await;
        wait_until("the counter grows", async || views_count(&output).await > before).await;
    }

    for (path, expected_text) in [("/api/selections\"", "By the river"), ("/popularity", "last30Days")] {
        let shows_it =
            async || in_new_terminal(&output, printed_line(&output, path)).await.contains(expected_text);
        wait_until(&format!("{path} shows {expected_text}"), shows_it).await;
    }
    in_new_terminal(&output, "pin-engagement views audit && pin-engagement status --check").await;
    let new_token = r#"TOKEN=$(pin-engagement token --sub me --permission ops.view)
        curl -sf -H "Authorization: Bearer $TOKEN" $API/api/internal/ops/events"#;
    in_new_terminal(&output, new_token).await;
    visit_the_property(&output).await;
    open_the_link_and_take_it_back(&output).await;

    assert_eq!(std::fs::read_dir(&temporary_directory).unwrap().count(), 1);
    assert_eq!(demo.stop(Signal::SIGINT).await, Some(0));
    assert_eq!(std::fs::read_dir(&temporary_directory).unwrap().count(), 0);
}
