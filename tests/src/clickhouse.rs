//! The ClickHouse of the tests. `lab/rig/clickhouse_server.py` says what is real in it.

use std::net::TcpStream;
use std::process::Command;
use std::sync::LazyLock;

use local_services::{Sandbox, reserve_port};
use nix::sys::signal::Signal;
use reqwest::Url;
use serde_json::Value;

use crate::{Deployment, repository_root};

pub struct ClickHouseServer {
    port: u16,
    sandbox: Sandbox,
}

impl ClickHouseServer {
    pub fn start() -> Self {
        let sandbox = Sandbox::new("clickhouse", Signal::SIGKILL).unwrap();
        let mut server = Self { port: reserve_port().unwrap(), sandbox };
        server.start_again();
        server
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn kill(&mut self) {
        self.sandbox.kill();
    }

    /// It keeps its data.
    pub fn start_again(&mut self) {
        let mut command = Command::new(repository_root().join("scripts/python"));
        command
            .args(["-m", "rig.clickhouse_server", &self.port.to_string()])
            .arg(self.sandbox.folder().join("data"));
        self.sandbox.start(&mut command, || TcpStream::connect(("127.0.0.1", self.port)).is_ok()).unwrap();
    }
}

/// The URL of the server that most tests share.
pub fn shared_clickhouse() -> String {
    static SERVER: LazyLock<ClickHouseServer> = LazyLock::new(ClickHouseServer::start);
    std::env::var("PIN_TEST_CLICKHOUSE_URL").unwrap_or_else(|_| SERVER.url())
}

/// One deployment's database.
pub struct ClickHouse {
    pub url: Url,
}

impl Deployment {
    /// Turns dev-stats on, with a database of its own on this server.
    pub fn use_clickhouse(&mut self, server_url: &str) -> ClickHouse {
        let mut url = Url::parse(server_url).unwrap();
        url.set_path(self.prefix.trim_end_matches('-'));
        self.set("PIN_CLICKHOUSE_URL", url.as_str());
        ClickHouse { url }
    }
}

impl ClickHouse {
    pub fn database(&self) -> &str {
        self.url.path().trim_start_matches('/')
    }

    /// Runs a statement that must succeed, and returns its rows as arrays.
    pub async fn sql(&self, statement: &str) -> Vec<Value> {
        let text = self.run_in(self.database(), statement).await;
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub async fn create_database(&self) {
        self.run_in("default", &format!("CREATE DATABASE {}", self.database())).await;
    }

    async fn run_in(&self, database: &str, statement: &str) -> String {
        let options = [("database", database), ("default_format", "JSONCompactEachRow")];
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let request = client.post(self.url.join("/").unwrap()).query(&options).body(statement.to_owned());
        let response = request.send().await.unwrap();
        let status = response.status();
        let text = response.text().await.unwrap();
        assert!(status.is_success(), "{text}");
        text
    }

    /// The names of the tables, without the views.
    pub async fn tables(&self) -> Vec<String> {
        let query = "SELECT name FROM system.tables WHERE database = currentDatabase() AND engine != 'View' ORDER BY name";
        self.sql(query).await.iter().map(|row| row[0].as_str().unwrap().into()).collect()
    }

    /// Whether any table has this text, in rows that are merged or not, or in the statement of a mutation.
    pub async fn holds(&self, text: &str) -> bool {
        let mut everything =
            self.sql("SELECT command FROM system.mutations WHERE database = currentDatabase()").await;
        for table in self.sql("SHOW TABLES").await {
            everything.extend(self.sql(&format!("SELECT * FROM {}", table[0].as_str().unwrap())).await);
        }
        Value::from(everything).to_string().contains(text)
    }
}
