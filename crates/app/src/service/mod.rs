//! The wiring of `serve` and `demo`. It starts the tasks of each role.

mod api;
mod roles;
mod workers;

use std::net::SocketAddr;
use std::sync::Arc;

use adapter_http::{Listener, TokenVerifier};
use adapter_kafka::{BrokerProbe, Cluster, Kafka};
use adapter_postgres::Database;
use anyhow::{Context, Result};
use contracts::{Contract, ViewEnded};
use futures_util::FutureExt;
use messaging::access_token::TokenSource;
use messaging::health::{Probe, Readiness};
use messaging::latch::Latch;
use messaging::lease::RoleLeases;
use messaging::supervisor::{Start, Supervisor};
use messaging::topic_admin::PrepareTopics;
use usecases::catalogue;
use usecases::installation::Installation;
use usecases::personal_data::erasure_finisher;
use usecases::roles::DisabledRoles;
use usecases::settings::{CurrentLimits, SettingsSync};

pub(crate) use self::roles::Role;
use crate::settings::ServiceSettings;

pub(crate) struct Service {
    pub(crate) roles: Vec<Role>,
    /// The connections for migrations. It is `None` if this process must not migrate.
    pub(crate) migration: Option<Database>,
    pub(crate) creates_topics: bool,
    /// `None` means for ever.
    pub(crate) topic_retention: Option<time::Duration>,
    /// How many members each consumer adds to its consumer group.
    pub(crate) lanes: u8,
    pub(crate) serves_demo_page: bool,
    pub(crate) installation: Installation,
    pub(crate) database: Database,
    pub(crate) kafka: Kafka,
    /// For the calls to other services.
    pub(crate) own_tokens: Option<Arc<dyn TokenSource>>,
    pub(crate) settings: ServiceSettings,
    pub(crate) limits: CurrentLimits,
    pub(crate) disabled_roles: DisabledRoles,
}

pub(crate) struct ListenAddresses {
    /// It is `None` if the roles do not include `api`.
    pub(crate) api: Option<SocketAddr>,
    pub(crate) admin: SocketAddr,
}

/// The start-up steps run in the background, so the process starts even while PostgreSQL or Kafka is unreachable.
/// A step opens its latch when it is done, and that wakes the workers which wait for it.
#[derive(Default)]
struct StartupLatches {
    schema: Latch,
    /// It follows `schema`.
    settings: Latch,
    topics: Latch,
}

impl Service {
    /// Starts every task. The caller passes a `verifier` if the roles include `api`.
    pub(crate) async fn start(
        self,
        verifier: Option<TokenVerifier>,
        supervisor: &mut Supervisor,
    ) -> Result<ListenAddresses> {
        let status_reader = Arc::new(self.installation.status_reader()?);
        let erases = self.roles.contains(&Role::Api) || self.roles.contains(&Role::Relay);
        let personal_data = erases.then(|| self.installation.personal_data()).transpose()?;
        let build_api = |(verifier, personal_data)| self.api(verifier, status_reader.clone(), personal_data);
        let api = verifier.zip(personal_data.clone()).map(build_api).transpose()?;

        let admin_listener = self.listen(self.settings.http.admin_listen, "PIN_ADMIN_LISTEN").await?;
        let mut addresses = ListenAddresses { api: None, admin: admin_listener.address() };
        if let Some(api) = api {
            let api_listener = self.listen(self.settings.http.listen, "PIN_LISTEN").await?;
            addresses.api = Some(api_listener.address());
            supervisor.spawn("api", |stop| api_listener.serve(api.endpoint(), stop).map(Ok));
        }

        let latches = StartupLatches::default();
        let cluster = Arc::new(self.kafka.cluster()?);
        let admin_routes =
            adapter_http::admin(self.readiness(&cluster, &latches, supervisor), status_reader.clone());
        supervisor.spawn("admin", |stop| admin_listener.serve(admin_routes, stop).map(Ok));
        self.prepare(cluster, &latches, supervisor);
        supervisor.repeat_abortable("watcher", &Start::default(), status_reader.watcher());
        for &role in &self.roles {
            self.start_role(role, &latches, supervisor)?;
        }
        let with_settings = Start::default().after(&latches.settings).optional();
        supervisor.repeat_abortable(
            "leases",
            &with_settings,
            RoleLeases::new(self.store(), supervisor.health()),
        );
        if let Some(personal_data) = personal_data {
            let finisher = erasure_finisher(personal_data, self.store(), self.store());
            supervisor.repeat_abortable("erasures", &with_settings, finisher);
        }

        tracing::info!(api = addresses.api.map(display), admin = %addresses.admin, "started");
        Ok(addresses)
    }

    fn store(&self) -> Arc<Database> {
        Arc::new(self.database.clone())
    }

    async fn listen(&self, address: SocketAddr, setting: &str) -> Result<Listener> {
        let listener = Listener::bind(address, self.settings.http.idle_timeout()).await;
        listener.with_context(|| format!("could not listen on {address} ({setting})"))
    }

    /// The API works without Kafka, so an instance that serves it does not check Kafka.
    fn readiness(
        &self,
        cluster: &Arc<Cluster>,
        latches: &StartupLatches,
        supervisor: &Supervisor,
    ) -> Readiness {
        let serves_api = self.roles.contains(&Role::Api);
        let mut probes: Vec<Arc<dyn Probe>> = vec![self.store()];
        if !serves_api && self.roles.iter().any(|role| role.needs_kafka()) {
            probes
                .push(Arc::new(BrokerProbe(cluster.clone(), self.store().prefix().topic(ViewEnded::TOPIC))));
        }
        Readiness { probes, has_settings: latches.settings.clone(), health: supervisor.health(), serves_api }
    }

    fn prepare(&self, cluster: Arc<Cluster>, latches: &StartupLatches, supervisor: &mut Supervisor) {
        let has_schema = latches.schema.clone();
        let with_schema = Start::default().after(&has_schema);
        if let Some(database) = self.migration.clone() {
            supervisor.spawn("start-up", |stop| async move {
                stop.run_until_cancelled(database.migrate_when_reachable()).await.transpose()?;
                has_schema.open();
                Ok(())
            });
        } else {
            has_schema.open();
        }

        let sync = SettingsSync::new(
            self.store(),
            self.settings.given(),
            self.limits.clone(),
            self.disabled_roles.clone(),
            latches.settings.clone(),
        );
        supervisor.repeat_abortable("settings", &with_schema, sync);

        let topics = catalogue::wanted_topics(self.store().prefix(), self.topic_retention);
        let worker = PrepareTopics {
            admin: cluster,
            backlog: self.store(),
            consumers: self.installation.expected_consumers(),
            topics,
            create: self.creates_topics,
            attempted: latches.topics.clone(),
        };
        supervisor.repeat("topics", &with_schema.after(&latches.settings).optional(), || Ok(worker));
    }
}
