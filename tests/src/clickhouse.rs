//! The ClickHouse of the tests. `lab/rig/clickhouse_server.py` says which versions there are.

use std::fs;
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use local_services::{Sandbox, reserve_port};
use nix::sys::signal::Signal;
use reqwest::{Certificate, Client, Url};
use serde_json::Value;

use crate::{Deployment, create_certificate, repository_root};

const PASSWORD: &str = "p@ss/wörd";

/// The sandbox deletes the file when the tests end.
static CERTIFICATE: LazyLock<(Sandbox, PathBuf)> = LazyLock::new(|| {
    let sandbox = Sandbox::new("certificate", Signal::SIGKILL).unwrap();
    let path = create_certificate(sandbox.folder(), "clickhouse");
    (sandbox, path)
});

fn certificate() -> &'static str {
    let (_, path) = &*CERTIFICATE;
    path.to_str().unwrap()
}

/// An engine has no TLS and no users.
fn is_only_an_engine() -> bool {
    std::env::var("PIN_TEST_CLICKHOUSE").is_ok_and(|version| version == "newest")
}

/// The block of SQL in the manual that holds this text.
pub fn manual_sql(text: &str) -> String {
    let manual = fs::read_to_string(repository_root().join("docs/dev-stats.md")).unwrap();
    let mut blocks = manual.split("```").filter_map(|block| block.strip_prefix("sql\n"));
    blocks.find(|block| block.contains(text)).unwrap().into()
}

pub struct ClickHouseServer {
    port: u16,
    sandbox: Sandbox,
}

impl ClickHouseServer {
    pub fn start() -> Self {
        let sandbox = Sandbox::new("clickhouse", Signal::SIGKILL).unwrap();
        fs::create_dir(sandbox.folder().join("config.d")).unwrap();
        fs::write(sandbox.folder().join("config.d/tests.xml"), include_str!("clickhouse.xml")).unwrap();
        fs::copy(certificate(), sandbox.folder().join("certificate.pem")).unwrap();
        let mut server = Self { port: reserve_port().unwrap(), sandbox };
        server.start_again();
        server
    }

    pub fn url(&self) -> String {
        let scheme = if is_only_an_engine() { "http" } else { "https" };
        format!("{scheme}://127.0.0.1:{}/olap/", self.port)
    }

    pub fn kill(&mut self) {
        self.sandbox.kill();
    }

    /// It keeps its data.
    pub fn start_again(&mut self) {
        let mut command = Command::new(repository_root().join("scripts/python"));
        command.args(["-m", "rig.clickhouse_server", &self.port.to_string()]).arg(self.sandbox.folder());
        command.env("CLICKHOUSE_REPLICA_PORT", reserve_port().unwrap().to_string());
        command.env("SSL_CERT_FILE", certificate());
        self.sandbox.start(&mut command, || TcpStream::connect(("127.0.0.1", self.port)).is_ok()).unwrap();
    }
}

/// The URL of the server that most tests share. Its user is an administrator.
pub fn shared_clickhouse() -> String {
    static SERVER: LazyLock<ClickHouseServer> = LazyLock::new(ClickHouseServer::start);
    std::env::var("PIN_TEST_CLICKHOUSE_URL").unwrap_or_else(|_| SERVER.url())
}

/// A database, as one user sees it.
#[derive(Clone)]
pub struct ClickHouse {
    pub server: Url,
    pub database: String,
}

impl Deployment {
    /// Turns dev-stats on, with a database of its own on this server. Its user has the name of the database, and only
    /// the manual's grants. The result has the administrator's.
    pub async fn use_clickhouse(&mut self, server_url: &str) -> ClickHouse {
        let clickhouse = ClickHouse::create(server_url, self.prefix.trim_end_matches('-')).await;
        self.point_at(&clickhouse).await;
        clickhouse
    }

    pub async fn point_at(&mut self, clickhouse: &ClickHouse) {
        let user = clickhouse.user(&clickhouse.database, "pin").await;
        self.set("PIN_CLICKHOUSE_URL", user.server.join(&user.database).unwrap().as_str());
        if std::env::var("PIN_TEST_CLICKHOUSE_URL").is_err() {
            self.set("SSL_CERT_FILE", certificate());
        }
    }
}

impl ClickHouse {
    pub async fn create(server_url: &str, database: &str) -> Self {
        let default = Self { server: server_url.parse().unwrap(), database: "default".into() };
        default.sql(&format!("CREATE DATABASE {database}")).await;
        Self { database: database.into(), ..default }
    }

    /// Creates a user with the grants that the manual gives to `grantee`.
    pub async fn user(&self, name: &str, grantee: &str) -> Self {
        let mut user = self.clone();
        if !is_only_an_engine() {
            self.sql(&format!("CREATE USER IF NOT EXISTS {name} IDENTIFIED BY '{PASSWORD}'")).await;
            let recipient = format!("TO {grantee};");
            for grant in manual_sql(&recipient).lines().filter(|line| line.ends_with(&recipient)) {
                let grant = grant.replace("pin.", &format!("{}.", self.database));
                self.sql(&grant.replace(&recipient, &format!("TO {name}"))).await;
            }
            user.server.set_username(name).and(user.server.set_password(Some(PASSWORD))).unwrap();
        }
        user
    }

    /// Runs a statement that must succeed, and returns its rows as arrays.
    pub async fn sql(&self, statement: &str) -> Vec<Value> {
        let text = self.try_sql(statement).await.unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub async fn number(&self, query: &str) -> u64 {
        self.sql(query).await[0][0].as_u64().unwrap()
    }

    pub async fn try_sql(&self, statement: &str) -> Result<String, String> {
        static CLIENT: LazyLock<Client> = LazyLock::new(|| {
            let trusted = Certificate::from_pem(&fs::read(certificate()).unwrap()).unwrap();
            // A connection belongs to the runtime of one test.
            Client::builder().no_proxy().tls_certs_merge([trusted]).pool_max_idle_per_host(0).build().unwrap()
        });
        let options = [
            ("database", self.database.as_str()),
            ("default_format", "JSONCompactEachRow"),
            ("output_format_json_quote_64bit_integers", "0"),
        ];
        let request = CLIENT.post(self.server.clone()).query(&options).body(statement.to_owned());
        let response = request.send().await.unwrap();
        let is_success = response.status().is_success();
        let text = response.text().await.unwrap();
        if is_success { Ok(text) } else { Err(text) }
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
