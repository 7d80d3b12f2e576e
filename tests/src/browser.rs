//! Controls a headless Chromium through WebDriver.

use std::process::Stdio;

use local_services::reserve_port;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::{Request, wait_until};

pub struct Browser {
    driver: Child,
    session_url: String,
    _profile: TempDir,
}

impl Browser {
    pub async fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        // With port 0, chromedriver gets a port on IPv6, and exits if the same number is in use on IPv4.
        let port = reserve_port().unwrap();
        let mut command = Command::new("chromedriver");
        command.arg(format!("--port={port}")).env("TMPDIR", profile.path());
        command.stdout(Stdio::piped()).process_group(0);
        let mut driver = command.spawn().expect("chromedriver is installed");
        wait_until_listening(&mut driver).await;
        let session_url = format!("http://127.0.0.1:{port}/session");
        let mut browser = Self { driver, session_url, _profile: profile };

        // No host name resolves, so the browser can reach only the addresses that a test gives it.
        let offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
        let args = [
            "--headless",
            "--no-sandbox",
            "--no-proxy-server",
            "--disable-dev-shm-usage",
            "--disable-gpu",
            offline,
        ];
        let capabilities = json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": args}}}});
        let session = browser.command("", capabilities).await;
        browser.session_url += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    async fn command(&self, path: &str, body: Value) -> Value {
        let url = format!("{}{path}", self.session_url);
        let response = Request::new("POST", &url).json(body).await;
        response.expect_status(200)["value"].take()
    }

    pub async fn open(&self, url: &str) {
        self.command("/url", json!({"url": url})).await;
    }

    pub async fn go_back(&self) {
        self.command("/back", json!({})).await;
    }

    /// Opens an empty tab in front of the current one, and returns the handle of the tab that is now hidden.
    pub async fn switch_to_new_tab(&self) -> String {
        let current = Request::new("GET", &format!("{}/window", self.session_url)).await.expect_status(200);
        let new_tab = self.command("/window/new", json!({"type": "tab"})).await;
        self.switch_to(new_tab["handle"].as_str().unwrap()).await;
        current["value"].as_str().unwrap().into()
    }

    pub async fn switch_to(&self, handle: &str) {
        self.command("/window", json!({"handle": handle})).await;
    }

    pub async fn press_a_key(&self) {
        self.press('a').await;
    }

    /// WebDriver has a character for each special key.
    pub async fn press(&self, key: char) {
        let keys = [json!({"type": "keyDown", "value": key}), json!({"type": "keyUp", "value": key})];
        self.command("/actions", json!({"actions": [{"type": "key", "id": "keyboard", "actions": keys}]}))
            .await;
    }

    /// Clicks at a point of the window, in CSS pixels.
    pub async fn click_at(&self, x: u32, y: u32) {
        let click = [
            json!({"type": "pointerMove", "x": x, "y": y}),
            json!({"type": "pointerDown", "button": 0}),
            json!({"type": "pointerUp", "button": 0}),
        ];
        self.command("/actions", json!({"actions": [{"type": "pointer", "id": "mouse", "actions": click}]}))
            .await;
    }

    /// Calls a method of the Chrome DevTools Protocol.
    pub async fn devtools(&self, method: &str, parameters: Value) -> Value {
        self.command("/goog/cdp/execute", json!({"cmd": method, "params": parameters})).await
    }

    /// Runs `script` in the page as the body of a function, and returns its result.
    pub async fn execute(&self, script: &str) -> Value {
        self.command("/execute/sync", json!({"script": script, "args": []})).await
    }

    /// Waits until the page shows `text`.
    pub async fn wait_for_text(&self, text: &str) {
        wait_until(text, async || {
            let page_text = self.execute("return document.body.innerText").await;
            page_text.as_str().unwrap().contains(text)
        })
        .await;
    }
}

/// Reads the output of chromedriver until it says that it has started.
async fn wait_until_listening(driver: &mut Child) {
    let mut stdout = BufReader::new(driver.stdout.as_mut().unwrap());
    let mut output = String::new();
    while !output.contains("started successfully") {
        let bytes_read = stdout.read_line(&mut output).await.unwrap();
        assert!(bytes_read > 0, "chromedriver did not start:\n{output}");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if let Some(id) = self.driver.id() {
            _ = killpg(Pid::from_raw(id.cast_signed()), Signal::SIGKILL);
        }
    }
}
