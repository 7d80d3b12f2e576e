use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::process::{Child, Command};

use crate::{Call, until};

/// A running `serve` or `demo`. Dropping it is `kill -9`.
pub struct Instance {
    child: Child,
    output: NamedTempFile,
    pub api: String,
    pub admin: String,
}

impl Instance {
    /// Waits until it listens. The command must log JSON.
    pub async fn start(mut command: Command) -> Self {
        let output = NamedTempFile::new().unwrap();
        let file = || output.as_file().try_clone().unwrap();
        let child =
            command.stdin(Stdio::null()).stdout(file()).stderr(file()).kill_on_drop(true).spawn().unwrap();
        let mut instance = Self { child, output, api: String::new(), admin: String::new() };
        instance.logs(r#""message":"started""#).await;
        let log = instance.log();
        let started: Value =
            serde_json::from_str(log.lines().find(|line| line.contains(r#""started""#)).unwrap()).unwrap();
        [instance.api, instance.admin] =
            ["api", "admin"].map(|name| format!("http://{}", started[name].as_str().unwrap_or("")));
        instance
    }

    pub async fn ready(mut self) -> Self {
        until("the instance is ready", async || {
            self.is_running() && self.admin("/health/ready").await.status == 200
        })
        .await;
        self
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.output.path()).unwrap()).into()
    }

    /// Waits until it has written `words`.
    pub async fn logs(&mut self, words: &str) {
        until(words, async || self.log().contains(words) || !self.is_running()).await;
    }

    fn is_running(&mut self) -> bool {
        assert_eq!(self.child.try_wait().unwrap(), None, "it exited");
        true
    }

    /// A request to the API, with a service's token that has every permission.
    pub fn call(&self, method: &str, path: &str) -> Call {
        Call::new(method, &format!("{}{path}", self.api))
    }

    pub fn get(&self, path: &str) -> Call {
        self.call("GET", path)
    }

    pub fn admin(&self, path: &str) -> Call {
        Call::new("GET", &format!("{}{path}", self.admin))
    }

    /// The value of a series, written with its labels as `/metrics` prints it.
    pub async fn metric(&self, series: &str) -> Option<f64> {
        let text = self.admin("/metrics").await.text;
        text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
    }

    /// Sends a signal and returns the exit status.
    pub async fn stop(&mut self, signal: Signal) -> Option<i32> {
        kill(Pid::from_raw(self.child.id().unwrap().cast_signed()), signal).unwrap();
        self.child.wait().await.unwrap().code()
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            eprintln!("The instance's log ends:");
            log.lines()
                .skip(log.lines().count().saturating_sub(15))
                .for_each(|line| eprintln!("{line:.400}"));
        }
    }
}
