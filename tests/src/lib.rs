//! Support for tests that run the real binary on real Apache Kafka and PostgreSQL.
//!
//! The tests share one Kafka broker and one PostgreSQL server, but each has its own database and topic
//! prefix. Both services start on first use, unless `PIN_TEST_DATABASE_URL` and `PIN_TEST_KAFKA_BROKERS`
//! point to running ones. A test that crashes a service always starts its own.
#![allow(clippy::unwrap_used)]

mod broker;
mod browser;
mod certificate;
mod clickhouse;
mod command;
mod deployment;
pub mod funnel;
mod http;
pub mod identity;
mod instance;
pub mod kafka;
pub mod leads;
mod link;
pub mod lists;
mod nginx;
pub mod outbox;
mod pgbouncer;
pub mod release;
pub mod selections;
mod shared_services;
pub mod views;
pub mod web;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use broker::{Broker, BrokerOptions, Cluster};
pub use browser::Browser;
pub use certificate::create_certificate;
pub use clickhouse::{ClickHouse, ClickHouseServer, manual_sql, shared_clickhouse};
pub use command::{CommandOutput, binary};
pub use deployment::{Deployment, Reads};
pub use http::{EVERY_PERMISSION, JWT_SECRET, Request, Response, token};
pub use instance::Instance;
pub use kafka::{KafkaClient, ReceivedRecord};
pub use link::Link;
pub use nginx::Nginx;
pub use pgbouncer::PgBouncer;
pub use shared_services::{shared_kafka, shared_postgres, start_postgres_18};

pub fn repository_root() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).parent().unwrap().into()
}

/// Waits until `condition` is true. The deadline is long, because no test measures speed.
///
/// It asks less and less often, and a slow condition still less. Many conditions start a process, which takes CPU
/// time from the service.
pub async fn wait_until(description: &str, mut condition: impl AsyncFnMut() -> bool) {
    let started_at = Instant::now();
    loop {
        let asked_at = Instant::now();
        if condition().await {
            return;
        }
        assert!(started_at.elapsed() < Duration::from_secs(120), "gave up waiting until {description}");
        let pause = (started_at.elapsed() / 4).clamp(Duration::from_millis(25), Duration::from_millis(750));
        tokio::time::sleep(pause + asked_at.elapsed().min(Duration::from_secs(1))).await;
    }
}
