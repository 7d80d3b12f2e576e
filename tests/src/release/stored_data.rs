//! What a release left in PostgreSQL, Kafka and ClickHouse: saving it to files, and restoring it from them.

use std::collections::BTreeMap;

use rdkafka::message::{Header, OwnedHeaders};
use rdkafka::producer::FutureRecord;
use rdkafka::util::Timeout;
use serde::{Deserialize, Serialize};

use super::Release;
use crate::{ClickHouse, Deployment};

const DATABASE_FILE: &str = "database.sql";
const TOPICS_FILE: &str = "topics.json";
const CLICKHOUSE_FILE: &str = "clickhouse.sql";
const END_OF_STATEMENT: &str = ";\n";

/// Each topic's records, by the topic's name without its prefix.
type Topics = BTreeMap<String, Vec<SavedRecord>>;

/// The scenario sends only text, so the file can be read by a person.
#[derive(Serialize, Deserialize)]
struct SavedRecord {
    partition: i32,
    offset: i64,
    timestamp: i64,
    key: String,
    value: String,
    headers: BTreeMap<String, String>,
}

impl Release {
    pub fn write_stored_data(&self, deployment: &Deployment) {
        self.write_from(deployment, DATABASE_FILE, &deployment.dump());
        let topics = serde_json::to_string_pretty(&read_topics(deployment)).unwrap();
        self.write_from(deployment, TOPICS_FILE, &(topics + "\n"));
    }

    /// The tables are saved as the release creates them. `SHOW CREATE` would add what only this server understands.
    pub async fn write_clickhouse(&self, deployment: &Deployment, clickhouse: &ClickHouse) {
        let mut statements = vec![deployment.run("dev-stats schema").await.stdout.trim_end().to_owned()];
        for table in clickhouse.tables().await {
            let rows = clickhouse.sql(&format!("SELECT * FROM {table}")).await;
            assert!(!rows.is_empty(), "extend the scenario, which leaves {table} empty");
            let lines = Vec::from_iter(rows.iter().map(ToString::to_string)).join("\n");
            statements.push(format!("\nINSERT INTO {table} FORMAT JSONCompactEachRow\n{lines}"));
        }
        self.write(CLICKHOUSE_FILE, &(statements.join(END_OF_STATEMENT) + "\n"));
    }

    pub fn has_clickhouse(&self) -> bool {
        self.folder.join(CLICKHOUSE_FILE).exists()
    }

    pub async fn restore_clickhouse(&self, clickhouse: &ClickHouse) {
        for statement in self.read(CLICKHOUSE_FILE).split(END_OF_STATEMENT) {
            clickhouse.sql(statement.trim_start()).await;
        }
    }

    /// Fills an empty deployment. Every record gets the partition and the offset that it had.
    pub async fn restore(&self, deployment: &Deployment) {
        deployment.sql(&self.read_for(deployment, DATABASE_FILE)).await;
        let topics: Topics = serde_json::from_str(&self.read_for(deployment, TOPICS_FILE)).unwrap();
        let producer = deployment.kafka.producer(&[]);
        for (name, records) in topics {
            let topic = deployment.create_topic(&name).await;
            for saved in records {
                let mut headers = OwnedHeaders::new();
                for (key, value) in &saved.headers {
                    headers = headers.insert(Header { key, value: Some(value) });
                }
                let record = FutureRecord::to(&topic)
                    .partition(saved.partition)
                    .timestamp(saved.timestamp)
                    .key(&saved.key)
                    .payload(&saved.value)
                    .headers(headers);
                let delivery = producer.send(record, Timeout::Never).await.unwrap();
                assert_eq!(delivery.offset, saved.offset);
            }
        }
    }
}

fn read_topics(deployment: &Deployment) -> Topics {
    let mut topics = Topics::new();
    for topic in deployment.kafka.topics() {
        let Some(name) = topic.strip_prefix(&deployment.prefix) else { continue };
        let records = deployment.kafka.read(&topic).into_iter().map(|record| SavedRecord {
            partition: record.partition,
            offset: record.offset,
            timestamp: record.timestamp,
            key: String::from_utf8(record.key).unwrap(),
            value: String::from_utf8(record.value.unwrap()).unwrap(),
            headers: record.headers,
        });
        topics.insert(name.into(), records.collect());
    }
    topics
}
