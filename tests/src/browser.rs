//! Headless Chromium, through WebDriver.

use std::process::Stdio;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::{Call, until};

pub struct Browser {
    driver: Child,
    session: String,
    _profile: TempDir,
}

impl Browser {
    pub async fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("chromedriver");
        command.arg("--port=0").env("TMPDIR", profile.path()).stdout(Stdio::piped()).process_group(0);
        let mut driver = command.spawn().expect("chromedriver is installed");
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines();
        let port = loop {
            if let Some((_, port)) =
                lines.next_line().await.unwrap().unwrap().split_once("successfully on port ")
            {
                break port.trim_end_matches('.').to_owned();
            }
        };
        // No name resolves, so the browser can reach nothing but the addresses that a test gives it.
        let offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
        let args = ["--headless", "--no-sandbox", "--no-proxy-server", "--disable-dev-shm-usage", offline];
        let wishes = json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": args}}}});
        let mut browser =
            Self { driver, session: format!("http://127.0.0.1:{port}/session"), _profile: profile };
        let id = browser.command("", wishes).await["sessionId"].as_str().unwrap().to_owned();
        browser.session += &format!("/{id}");
        browser
    }

    async fn command(&self, path: &str, body: Value) -> Value {
        Call::new("POST", &format!("{}{path}", self.session)).json(body).await.is(200)["value"].take()
    }

    pub async fn go(&self, url: &str) {
        self.command("/url", json!({"url": url})).await;
    }

    /// Runs the body of a function in the page, and gives what it returns.
    pub async fn run(&self, script: &str) -> Value {
        self.command("/execute/sync", json!({"script": script, "args": []})).await
    }

    /// Waits until the page's text holds `words`.
    pub async fn shows(&self, words: &str) {
        let text = async || self.run("return document.body.innerText").await;
        until(words, async || text().await.as_str().unwrap().contains(words)).await;
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if let Some(id) = self.driver.id() {
            _ = killpg(Pid::from_raw(id.cast_signed()), Signal::SIGKILL);
        }
    }
}
