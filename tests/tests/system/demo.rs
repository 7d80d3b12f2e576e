//! The `demo` command, and the commands that it prints.

use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::Signal;
use system_tests::{CommandOutput, Instance, Request, binary, wait_until};
use tokio::process::Command;

/// Finds the printed `curl` command that contains `text`, and turns it into a request.
fn printed_request(output: &str, text: &str) -> Request {
    let line = output.lines().find(|line| line.starts_with("curl") && line.contains(text)).unwrap();

    // The first quoted argument is the authorization header, and the last one is the URL.
    let quoted_arguments: Vec<_> = line.split('\'').skip(1).step_by(2).collect();
    let token = quoted_arguments[0].rsplit(' ').next().unwrap();
    let url = quoted_arguments.last().unwrap();
    let body = quoted_arguments.iter().find(|argument| argument.starts_with('{'));

    match body {
        Some(body) => Request::new("POST", url).body(body.to_string()).with_token(token),
        None => Request::new("GET", url).with_token(token),
    }
}

async fn views_count(output: &str) -> Option<i64> {
    let stats = printed_request(output, "view-stats").await.expect_status(200);
    stats["items"][0]["viewsCount"].as_i64()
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

    let selection = printed_request(&output, "/api/selections").await.expect_status(201);
    assert_eq!(selection["name"], "By the river");
    for (path, expected_text) in [
        ("/actions", "Selection"),
        ("/feed", "SelectionAttached"),
        ("/dev-stats", "selectionsCount"),
        ("/popularity", "last30Days"),
    ] {
        wait_until(&format!("{path} shows {expected_text}"), async || {
            let response = printed_request(&output, path).await;
            response.text.contains(expected_text)
        })
        .await;
    }

    let exported = output.lines().find_map(|line| line.strip_prefix("export ")).unwrap();
    let settings = exported.split(' ').map(|setting| setting.split_once('=').unwrap());
    let report = async |arguments: &[&str]| {
        let mut command = Command::new(binary());
        command.args(arguments).arg("--json").env_clear().envs(settings.clone());
        CommandOutput::of(&mut command).await.json_with_status(0)
    };
    assert_eq!(report(&["views", "audit"]).await["verdict"], "clean");
    assert_eq!(report(&["status"]).await["problems"], serde_json::json!([]));

    assert_eq!(std::fs::read_dir(&temporary_directory).unwrap().count(), 1);
    assert_eq!(demo.stop(Signal::SIGINT).await, Some(0));
    assert_eq!(std::fs::read_dir(&temporary_directory).unwrap().count(), 0);
}
