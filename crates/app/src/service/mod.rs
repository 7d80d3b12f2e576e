//! The wiring of `serve` and `demo`. It gives each port its adapter, and starts the tasks of each role.

mod api;
mod popularity;
mod readiness;
mod roles;
mod startup;
mod workers;

use std::net::SocketAddr;
use std::sync::Arc;

use adapter_http::{Listener, TokenVerifier};
use adapter_kafka::Kafka;
use adapter_postgres::Database;
use anyhow::{Context, Result};
use contracts::{Contract, DecisionCopy};
use futures_util::FutureExt;
use messaging::clock::SystemClock;
use messaging::status::{Check, GaugeRefresher, StatusGauges, StatusReader, TopicSafety};
use messaging::topic_admin::TopicAdmin;
use tokio_util::sync::CancellationToken;
use usecases::catalogue;
use usecases::decisions::LostAdjustments;
use usecases::personal_data::{PersonalData, PersonalTopics};
use usecases::settings::CurrentLimits;

pub(crate) use self::roles::Role;
pub(crate) use self::startup::{Startup, TopicSetup};
use crate::consumers;
use crate::settings::ServiceSettings;
use crate::supervisor::Supervisor;

pub(crate) struct Service {
    pub(crate) roles: Vec<Role>,
    pub(crate) startup: Startup,
    /// How many members each consumer adds to its consumer group.
    pub(crate) lanes: u8,
    pub(crate) serves_demo_page: bool,
    pub(crate) database: Database,
    pub(crate) kafka: Kafka,
    pub(crate) settings: ServiceSettings,
    pub(crate) limits: CurrentLimits,
}

pub(crate) struct ListenAddresses {
    /// It is `None` if the roles do not include `api`.
    pub(crate) api: Option<SocketAddr>,
    pub(crate) admin: SocketAddr,
}

/// Background workers wait for these start-up steps. Each token is used as a latch: a step cancels its
/// token when it is done, and that wakes the workers.
#[derive(Default)]
struct StartupLatches {
    schema: CancellationToken,
    /// It follows `schema`.
    settings: CancellationToken,
    topics: CancellationToken,
}

impl Service {
    /// Starts every task. The caller passes a `verifier` if the roles include `api`.
    pub(crate) async fn start(
        self,
        verifier: Option<TokenVerifier>,
        supervisor: &mut Supervisor,
    ) -> Result<ListenAddresses> {
        let cluster = Arc::new(self.kafka.cluster()?);
        let admin = (self.startup.topics != TopicSetup::Skip).then(|| cluster.clone() as Arc<dyn TopicAdmin>);
        let status_reader = Arc::new(status_reader(&self.database, &self.kafka, admin)?);
        let gauges = Arc::new(StatusGauges::new(status_reader.clone()));
        let api = verifier.map(|verifier| self.api(verifier, &status_reader)).transpose()?;

        let admin_listener = self.listen(self.settings.http.admin_listen, "PIN_ADMIN_LISTEN").await?;
        let mut addresses = ListenAddresses { api: None, admin: admin_listener.address() };
        if let Some(api) = api {
            let api_listener = self.listen(self.settings.http.listen, "PIN_LISTEN").await?;
            addresses.api = Some(api_listener.address());
            supervisor.spawn("api", |stop| api_listener.serve(api.endpoint(), stop).map(Ok));
        }
        let latches = StartupLatches::default();
        let readiness = self.readiness(&cluster, &latches, supervisor.health());
        let admin_routes = adapter_http::admin(readiness, gauges.clone(), supervisor.health());
        supervisor.spawn("admin", |stop| admin_listener.serve(admin_routes, stop).map(Ok));

        self.start_migration(&latches, supervisor);
        self.start_settings(&latches, supervisor);
        self.start_topic_setup(&cluster, &latches, supervisor);
        supervisor.repeat_abortable("watcher", &[], GaugeRefresher(gauges));
        for role in &self.roles {
            match *role {
                Role::Api => {}
                Role::Relay => self.start_relay(&latches, supervisor)?,
                Role::Jobs => self.start_jobs(&latches, supervisor)?,
                Role::Consumer(consumers::POPULARITY) => self.start_popularity(&latches, supervisor),
                Role::Consumer(name) => {
                    self.start_consumer(name, self.lanes, &[&latches.settings, &latches.topics], supervisor)
                }
            }
        }

        let roles: Vec<_> = self.roles.iter().map(|role| role.name()).collect();
        tracing::info!(
            roles = roles.join(","),
            api = addresses.api.map(display),
            admin = %addresses.admin,
            "started"
        );
        Ok(addresses)
    }

    async fn listen(&self, address: SocketAddr, setting: &str) -> Result<Listener> {
        let listener = Listener::bind(address, self.settings.http.idle_timeout()).await;
        listener.with_context(|| format!("could not listen on {address} ({setting})"))
    }
}

/// Without `admin`, the settings of the topics are not checked.
pub(crate) fn status_reader(
    database: &Database,
    kafka: &Kafka,
    admin: Option<Arc<dyn TopicAdmin>>,
) -> Result<StatusReader> {
    let prefix = database.prefix();
    let store = Arc::new(database.clone());
    let mut checks: Vec<Box<dyn Check>> = vec![Box::new(LostAdjustments(store.clone()))];
    if let Some(admin) = admin {
        let permanent_topic = prefix.topic(DecisionCopy::TOPIC);
        checks.push(Box::new(TopicSafety { admin, topics: catalogue::topics(prefix), permanent_topic }));
    }
    // The limits only affect decoding, and the status decodes nothing.
    let all_consumers = consumers::all(database, &CurrentLimits::default());
    let topic_reader = kafka.uncommitted_reader(&prefix.group(consumers::VIEWS))?;
    Ok(StatusReader::new(all_consumers, checks, store, topic_reader, Arc::new(SystemClock)))
}

pub(crate) fn personal_data(database: &Database, kafka: Option<&Kafka>) -> Result<PersonalData> {
    let prefix = database.prefix();
    let reader = kafka.map(|kafka| kafka.uncommitted_reader(&prefix.group(consumers::VIEWS))).transpose()?;
    let mut names = catalogue::topics(prefix);
    names.retain(|name| *name != prefix.topic(DecisionCopy::TOPIC));
    Ok(PersonalData {
        store: Arc::new(database.clone()),
        clock: Arc::new(SystemClock),
        topics: reader.map(|reader| PersonalTopics { reader, names }),
    })
}
