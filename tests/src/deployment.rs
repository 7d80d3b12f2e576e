use std::collections::BTreeMap;
use std::process::Stdio;

use adapter_postgres::{ConnectionConfig, Database, PoolSettings, Usage};
use nix::sys::signal::Signal;
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::process::Command;
use tokio::sync::{Mutex, OnceCell};
use tokio_postgres::{Client, NoTls};
use uuid::Uuid;

use crate::{
    CommandOutput, Instance, JWT_SECRET, KafkaClient, binary, shared_kafka, shared_postgres, wait_until,
};

const WAITING_SESSIONS: &str = "
    FROM pg_stat_activity
    WHERE datname = current_database() AND backend_type = 'client backend' AND wait_event_type = 'Lock'";

/// One test's own database and topic prefix. Any number of instances and commands can run on them.
pub struct Deployment {
    pub kafka: KafkaClient,
    pub database_url: String,
    pub prefix: String,
    settings: BTreeMap<String, String>,
    kafka_properties: NamedTempFile,
    /// Tests ask for numbers again and again, and a new connection costs more than the query.
    polling_client: Mutex<Option<Client>>,
}

async fn connect(url: &str) -> Result<Client, tokio_postgres::Error> {
    let (client, connection) = tokio_postgres::connect(url, NoTls).await?;
    tokio::spawn(connection);
    Ok(client)
}

/// The lag leaves out the partitions without a leader.
fn has_caught_up(consumer: &Value) -> bool {
    consumer["lag"] == 0 && consumer["partitionsWithoutLeader"] == 0
}

#[derive(Debug)]
pub struct Reads {
    pub rows: i64,
    pub index_blocks: i64,
}

impl Deployment {
    /// Its database is a copy of one that is migrated, which is much cheaper than migrating it.
    pub async fn new() -> Self {
        static TEMPLATE: OnceCell<String> = OnceCell::const_new();
        let create_template = async || {
            let template = Self::empty().await;
            assert_eq!(template.run("migrate").await.status, 0);
            template.database_name().to_owned()
        };
        Self::from_template(&shared_postgres(), &shared_kafka(), TEMPLATE.get_or_init(create_template).await)
            .await
    }

    /// Its database has no schema yet.
    pub async fn empty() -> Self {
        Self::on(&shared_postgres(), &shared_kafka()).await
    }

    /// Creates a deployment with an empty database, on the given PostgreSQL server and Kafka brokers.
    pub async fn on(postgres_url: &str, brokers: &str) -> Self {
        Self::from_template(postgres_url, brokers, "template1").await
    }

    async fn from_template(postgres_url: &str, brokers: &str, template: &str) -> Self {
        let name = format!("pin_test_{}", &Uuid::new_v4().simple().to_string()[..12]);
        let server = connect(postgres_url).await.unwrap();
        server.batch_execute(&format!("CREATE DATABASE {name} TEMPLATE {template}")).await.unwrap();

        let mut url = reqwest::Url::parse(postgres_url).unwrap();
        url.set_path(&name);
        let database_url = url.to_string();
        let prefix = format!("{name}-");
        let settings = [
            ("PIN_DATABASE_URL", database_url.as_str()),
            ("PIN_KAFKA_BROKERS", brokers),
            ("PIN_TOPIC_PREFIX", &prefix),
            ("PIN_JWT_SECRET", JWT_SECRET),
            ("PIN_LISTEN", "127.0.0.1:0"),
            ("PIN_ADMIN_LISTEN", "127.0.0.1:0"),
            ("PIN_LOG_FORMAT", "json"),
            // No test needs the machine's root certificates, and parsing them is most of a short command's work.
            ("SSL_CERT_FILE", "/dev/null"),
        ];
        let settings = settings.map(|(name, value)| (name.into(), value.into())).into();
        Self {
            kafka: KafkaClient::new(brokers),
            database_url,
            prefix,
            settings,
            kafka_properties: NamedTempFile::new().unwrap(),
            polling_client: Mutex::default(),
        }
    }

    fn database_name(&self) -> &str {
        self.prefix.trim_end_matches('-')
    }

    /// Changes a setting for the instances and commands that start from now on.
    pub fn set(&mut self, name: &str, value: &str) {
        self.settings.insert(name.into(), value.into());
    }

    /// Makes the instances and commands that start from now on reach the database through these addresses.
    pub fn set_database_hosts(&mut self, hosts: &[&str]) {
        let url = reqwest::Url::parse(&self.database_url).unwrap();
        let own_address = format!("{}:{}", url.host_str().unwrap(), url.port().unwrap());
        self.set("PIN_DATABASE_URL", &self.database_url.replace(&own_address, &hosts.join(",")));
    }

    /// Changes a setting of PostgreSQL for the sessions that this database starts from now on.
    pub async fn set_in_database(&self, setting: &str) {
        self.sql(&format!("ALTER DATABASE {} {setting}", self.database_name())).await;
    }

    pub fn setting(&self, name: &str) -> String {
        self.settings[name].clone()
    }

    /// Makes `text` the content of the file that `PIN_KAFKA_CONFIG` names.
    pub fn set_kafka_properties(&mut self, text: &str) {
        let path = self.kafka_properties.path().to_owned();
        std::fs::write(&path, text).unwrap();
        self.set("PIN_KAFKA_CONFIG", path.to_str().unwrap());
    }

    pub fn unset(&mut self, name: &str) {
        self.settings.remove(name);
    }

    /// Returns the name of a topic with this deployment's prefix.
    pub fn topic(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// Creates a topic that keeps its records for ever, and returns its full name.
    pub async fn create_topic(&self, name: &str) -> String {
        let topic = self.topic(name);
        self.kafka.create_topic(&topic, &[("retention.ms", "-1")]).await;
        topic
    }

    /// Prepares a command of the binary with this deployment's settings. `arguments` is split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(binary());
        command
            .args(arguments.split(' '))
            .env_clear()
            .envs(&self.settings)
            .stdin(Stdio::null())
            .kill_on_drop(true);
        command
    }

    pub async fn run(&self, arguments: &str) -> CommandOutput {
        CommandOutput::of(&mut self.command(arguments)).await
    }

    /// Runs a command with `--json`, asserts that it exits with 0, and returns its report.
    pub async fn report(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).await.json_with_status(0)
    }

    /// Starts an instance and waits until it is ready.
    pub async fn serve(&self, roles: &str) -> Instance {
        self.start(roles).await.wait_until_ready().await
    }

    /// Starts an instance and waits only until it listens.
    pub async fn start(&self, roles: &str) -> Instance {
        Instance::start(self.command(&format!("serve --roles {roles}"))).await
    }

    /// The report of `status`, also if a busy server has not answered in time. Its `consumers` are then null.
    pub async fn status(&self) -> Value {
        serde_json::from_str(&self.run("status --json").await.stdout).unwrap()
    }

    /// Waits until `status` lists a problem that contains `text`.
    pub async fn wait_for_problem(&self, text: &str) {
        wait_until(text, async || self.status().await["problems"].to_string().contains(text)).await;
    }

    /// Waits until the broker serves the topics that an instance creates. A busy broker can take many seconds.
    pub async fn wait_for_topics(&self) {
        wait_until("the broker serves every topic", async || {
            let status = self.status().await;
            let problems = status["problems"].to_string();
            let is_reachable = status["postgresError"].is_null() && status["kafkaError"].is_null();
            is_reachable && !problems.contains("Missing topics") && !problems.contains("without a leader")
        })
        .await;
    }

    /// Applies the migrations, and returns the PostgreSQL adapter for this deployment's database.
    pub async fn database(&self) -> Database {
        let address = ConnectionConfig::parse(&self.database_url).unwrap();
        let pool = PoolSettings { connections: 8, has_transaction_pooler: false, usage: Usage::Command };
        let database = Database::new(address, pool, self.prefix.parse().unwrap()).unwrap();
        database.migrate().await.unwrap();
        database
    }

    pub async fn connect(&self) -> Client {
        connect(&self.database_url).await.unwrap()
    }

    pub async fn sql(&self, statements: &str) {
        self.connect().await.batch_execute(statements).await.unwrap();
    }

    /// Runs a query whose result is a single `bigint`.
    pub async fn number(&self, query: &str) -> i64 {
        let mut client = self.polling_client.lock().await;
        if let Some(client) = &*client
            && let Ok(row) = client.query_one(query, &[]).await
        {
            return row.get(0);
        }
        client.insert(self.connect().await).query_one(query, &[]).await.unwrap().get(0)
    }

    /// What the database has read since the last call. It ends the other sessions, which report their statistics then.
    pub async fn take_reads(&self) -> Reads {
        let client = self.connect().await;
        let end_others = "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
            WHERE datname = current_database() AND pid <> pg_backend_pid()";
        client.batch_execute(end_others).await.unwrap();
        let totals = "SELECT ((SELECT sum(seq_tup_read) FROM pg_stat_user_tables) + sum(idx_tup_read))::bigint,
            (SELECT sum(idx_blks_read + idx_blks_hit)::bigint FROM pg_statio_user_indexes) FROM pg_stat_user_indexes";
        let row = client.query_one(totals, &[]).await.unwrap();
        client.batch_execute("SELECT pg_stat_reset()").await.unwrap();
        Reads { rows: row.get(0), index_blocks: row.get(1) }
    }

    /// The output of `pg_dump`, as plain SQL that any client can run: it has no COPY and no command of psql.
    pub fn dump(&self) -> String {
        let options = ["--inserts", "--no-owner", "--no-privileges", "--dbname", &self.database_url];
        let output = std::process::Command::new("pg_dump").args(options).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let is_sql =
            |line: &&str| !line.trim().is_empty() && !line.starts_with("--") && !line.starts_with('\\');
        str::from_utf8(&output.stdout).unwrap().split_inclusive('\n').filter(is_sql).collect()
    }

    /// Drops the database, also under running instances, and creates it again from a dump.
    pub async fn restore(&self, dump: &str) {
        let name = self.database_name();
        let server = connect(&self.database_url.replace(name, "postgres")).await.unwrap();
        server.batch_execute(&format!("DROP DATABASE {name} WITH (FORCE)")).await.unwrap();
        server.batch_execute(&format!("CREATE DATABASE {name}")).await.unwrap();
        self.sql(dump).await;
    }

    /// Runs one more instance until it has read what these consumers had left to read.
    pub async fn catch_up(&self, consumers: &str) {
        let mut instance = self.serve(consumers).await;
        for consumer in consumers.split(',') {
            self.wait_until_consumed_by(consumer).await;
        }
        instance.stop(Signal::SIGTERM).await;
    }

    /// Counts the sessions of this database that are waiting for a lock.
    pub async fn sessions_waiting_for_a_lock(&self) -> i64 {
        self.number(&format!("SELECT count(*) {WAITING_SESSIONS}")).await
    }

    pub async fn end_sessions_waiting_for_a_lock(&self) {
        self.sql(&format!("SELECT pg_terminate_backend(pid, 10000) {WAITING_SESSIONS}")).await;
    }

    /// Waits until no consumer has anything left to read.
    pub async fn wait_until_consumed(&self) {
        wait_until("every consumer has caught up", async || {
            let status = self.status().await;
            status["consumers"].as_array().is_some_and(|consumers| consumers.iter().all(has_caught_up))
        })
        .await;
    }

    pub async fn wait_until_consumed_by(&self, name: &str) {
        wait_until(&format!("{name} has caught up"), async || {
            let status = self.status().await;
            let mut consumers = status["consumers"].as_array().into_iter().flatten();
            consumers.any(|consumer| consumer["consumer"] == name && has_caught_up(consumer))
        })
        .await;
    }

    pub async fn open_dead_letters(&self) -> Vec<Value> {
        self.report("dlq list").await.as_array().unwrap().clone()
    }
}
