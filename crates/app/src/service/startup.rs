//! The start-up steps: applying the migrations, agreeing on the settings, and setting up the topics.
//!
//! They run in the background, so the process starts even while PostgreSQL or Kafka is unreachable.

use std::sync::Arc;

use adapter_kafka::Cluster;
use adapter_postgres::{Database, IndexBuilder};
use anyhow::Result;
use messaging::topic_admin::PrepareTopics;
use messaging::worker::backoff;
use time::Duration;
use usecases::catalogue;
use usecases::settings::SettingsSync;

use super::{Service, StartupLatches};
use crate::supervisor::Supervisor;

pub(crate) struct Startup {
    /// The connections for migrations and index builds. It is `None` if this process must not migrate.
    pub(crate) migration: Option<Database>,
    pub(crate) topics: TopicSetup,
    /// `None` means for ever.
    pub(crate) topic_retention: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TopicSetup {
    /// Creates the missing topics, and checks the configuration of the others.
    Create,
    OnlyCheck,
    /// The demo uses this, because its broker has no admin API.
    Skip,
}

impl Service {
    pub(super) fn start_migration(&self, latches: &StartupLatches, supervisor: &mut Supervisor) {
        let Some(database) = self.startup.migration.clone() else {
            latches.schema.cancel();
            return;
        };
        supervisor.repeat_abortable("indexes", &[&latches.schema], IndexBuilder(database.clone()));
        let schema_latch = latches.schema.clone();
        supervisor.spawn("start-up", |stop| async move {
            if let Some(outcome) = stop.run_until_cancelled(migrate(database)).await {
                outcome?;
            }
            schema_latch.cancel();
            Ok(())
        });
    }

    pub(super) fn start_settings(&self, latches: &StartupLatches, supervisor: &mut Supervisor) {
        let store = Arc::new(self.database.clone());
        let sync =
            SettingsSync::new(store, self.settings.given(), self.limits.clone(), latches.settings.clone());
        supervisor.repeat_abortable("settings", &[&latches.schema], sync);
    }

    pub(super) fn start_topic_setup(
        &self,
        cluster: &Arc<Cluster>,
        latches: &StartupLatches,
        supervisor: &mut Supervisor,
    ) {
        if self.startup.topics == TopicSetup::Skip {
            latches.topics.cancel();
            return;
        }
        let worker = PrepareTopics {
            admin: cluster.clone(),
            topics: catalogue::wanted_topics(self.database.prefix(), self.startup.topic_retention),
            create: self.startup.topics == TopicSetup::Create,
            attempted: latches.topics.clone(),
        };
        supervisor.repeat("topics", &[], || Ok(worker));
    }
}

/// Retries while the error is transient, as when PostgreSQL is unreachable. Any other error, such as a
/// wrong password, ends the process.
async fn migrate(database: Database) -> Result<()> {
    for pause in backoff() {
        match database.migrate().await {
            Ok(applied) => {
                tracing::info!(applied, "the schema is up to date");
                break;
            }
            Err(error) if error.is_transient() => {
                tracing::warn!(error = kernel::explain(&error), ?pause, "will retry")
            }
            Err(error) => return Err(error.into()),
        }
        tokio::time::sleep(pause).await;
    }
    Ok(())
}
