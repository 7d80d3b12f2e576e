use std::sync::Arc;
use std::time::Duration;

use adapter_http::Readiness;
use adapter_kafka::Cluster;
use adapter_postgres::Database;
use async_trait::async_trait;
use kernel::explain;
use messaging::health::{Failure, Health};
use tokio_util::sync::CancellationToken;
use usecases::catalogue;

use super::{Role, Service, StartupLatches};

/// A worker that has been failing for this long is stuck.
const STUCK_AFTER: Duration = Duration::from_secs(3);
/// The roles can work while these start-up workers fail.
const OPTIONAL_WORKERS: [&str; 2] = ["topics", "indexes"];

struct Dependencies {
    database: Database,
    health: Health,
    has_settings: CancellationToken,
    serves_api: bool,
    /// It is `None` if this instance is ready even without Kafka.
    kafka: Option<KafkaProbe>,
}

struct KafkaProbe {
    cluster: Arc<Cluster>,
    /// The check asks the cluster about this topic.
    topic: Arc<str>,
}

impl Service {
    /// An instance that serves the API does not check Kafka, and only warns about a stuck worker. The API
    /// works without them, so the instance must stay in its load balancer.
    pub(super) fn readiness(
        &self,
        cluster: &Arc<Cluster>,
        latches: &StartupLatches,
        health: Health,
    ) -> Arc<dyn Readiness> {
        let serves_api = self.roles.contains(&Role::Api);
        let uses_kafka = self.roles.iter().any(|role| role.needs_kafka());
        let kafka = if uses_kafka && !serves_api {
            let first_topic = catalogue::topics(self.database.prefix()).into_iter().next();
            first_topic.map(|topic| KafkaProbe { cluster: cluster.clone(), topic })
        } else {
            None
        };
        Arc::new(Dependencies {
            database: self.database.clone(),
            health,
            has_settings: latches.settings.clone(),
            serves_api,
            kafka,
        })
    }
}

#[async_trait]
impl Readiness for Dependencies {
    async fn check(&self) -> Result<Vec<String>, String> {
        self.database.check().await.map_err(|fault| explain(&fault))?;
        if !self.has_settings.is_cancelled() {
            return Err("the settings have not been read from the database yet".into());
        }
        if let Some(KafkaProbe { cluster, topic }) = &self.kafka {
            cluster.check(topic).await.map_err(|fault| explain(&fault))?;
        }

        let mut stuck = self.health.failures();
        stuck.retain(|failure| failure.duration >= STUCK_AFTER);
        let mut descriptions: Vec<_> = stuck.iter().map(describe).collect();
        descriptions.dedup();
        let is_a_role_stuck = stuck.iter().any(|failure| !OPTIONAL_WORKERS.contains(&failure.worker));
        if is_a_role_stuck && !self.serves_api { Err(descriptions.join("; ")) } else { Ok(descriptions) }
    }
}

fn describe(Failure { worker, error, .. }: &Failure) -> String {
    format!("{worker} keeps failing: {error}")
}
