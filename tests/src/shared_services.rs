//! The PostgreSQL server and the Kafka broker that most tests share. Each starts when it is first needed.

use std::process::Command;
use std::sync::LazyLock;

use local_services::Postgres;

use crate::{Broker, BrokerOptions, repository_root};

/// Returns the URL of the shared PostgreSQL server.
pub fn shared_postgres() -> String {
    static POSTGRES: LazyLock<Postgres> = LazyLock::new(|| {
        let mut postgres = Postgres::start().unwrap();
        // No test crashes this server, so it need not wait for the disk. Nor need it vacuum the databases of
        // tests that have ended.
        postgres
            .restart(&["fsync=off", "full_page_writes=off", "autovacuum=off", "max_connections=300"])
            .unwrap();
        postgres
    });
    std::env::var("PIN_TEST_DATABASE_URL").unwrap_or_else(|_| POSTGRES.url())
}

/// Starts a private server of the newest version that we test.
pub fn start_postgres_18() -> Postgres {
    let mut script = Command::new(repository_root().join("scripts/python"));
    let output = script.arg("install_postgres.py").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Postgres::start_from(String::from_utf8(output.stdout).unwrap().trim().into()).unwrap()
}

/// Returns the address of the shared Kafka broker.
pub fn shared_kafka() -> String {
    // No test crashes this broker either, and each checkpoint lists the partitions of every test so far.
    const RARE_CHECKPOINTS: &[&str] = &[
        "replica.high.watermark.checkpoint.interval.ms=3600000",
        "log.flush.offset.checkpoint.interval.ms=3600000",
        "log.flush.start.offset.checkpoint.interval.ms=3600000",
    ];
    static BROKER: LazyLock<Broker> = LazyLock::new(|| {
        Broker::start_with(BrokerOptions { properties: RARE_CHECKPOINTS, ..BrokerOptions::default() })
    });
    std::env::var("PIN_TEST_KAFKA_BROKERS").unwrap_or_else(|_| BROKER.address.clone())
}
