use std::net::Ipv4Addr;
use std::process::ExitCode;

use adapter_http::{PERMISSIONS, TokenVerifier};
use adapter_kafka::{InProcessBroker, Kafka, Properties};
use adapter_postgres::{ConnectionConfig, Database, PoolSettings};
use anyhow::Context;
use clap::Args;
use clap::builder::BoolishValueParser;
use messaging::topics::TopicPrefix;
use time::{Duration, OffsetDateTime};
use usecases::catalogue;
use usecases::roles::DisabledRoles;
use uuid::Uuid;

use crate::connections;
use crate::service::{Role, Service};
use crate::settings::ServiceSettings;
use crate::signals::stop_signal;
use adapter_cli::exit::CommandResult;
use messaging::supervisor::{Start, Supervisor};

const DATABASE_CONNECTIONS: usize = 16;

/// The demo has no database or Kafka setting, so it cannot touch real data.
#[derive(Args)]
pub(crate) struct Demo {
    /// Do not generate any traffic
    #[arg(long, env = "PIN_NO_TRAFFIC", value_parser = BoolishValueParser::new())]
    no_traffic: bool,
    #[command(flatten)]
    settings: ServiceSettings,
}

impl Demo {
    pub(crate) async fn run(self) -> CommandResult {
        let mut settings = self.settings;
        settings.http.listen.set_ip(Ipv4Addr::LOCALHOST.into());
        settings.http.admin_listen.set_ip(Ipv4Addr::LOCALHOST.into());
        // The client who opens the link of the selection is signed out.
        settings.tracking.anonymous_views = true;
        // A secret that the user has given is not printed.
        let own_secret = settings.tokens.jwt_secret.is_none().then(|| Uuid::new_v4().simple().to_string());
        settings.tokens.jwt_secret = settings.tokens.jwt_secret.or(own_secret.clone().map(Into::into));
        let secret = settings.tokens.secret()?;
        let claims = settings.tokens.claims();

        let _trace_exporter = settings.start_traces()?;
        let signal = stop_signal()?;
        let mut supervisor = Supervisor::default();

        let postgres = local_services::Postgres::start()?;
        let prefix = TopicPrefix::default();
        let usage = Role::database_usage(&Role::all());
        let pool = PoolSettings { connections: DATABASE_CONNECTIONS, has_transaction_pooler: false, usage };
        let database = Database::new(ConnectionConfig::parse(&postgres.url())?, pool, prefix.clone())?;
        database.migrate().await?;

        let topics =
            Vec::from_iter(catalogue::wanted_topics(&prefix, None).into_iter().map(|topic| topic.name));
        let broker = InProcessBroker::start(&topics)?;
        let kafka = Kafka::new(&broker.address(), Properties::default(), None)?;

        let service = Service {
            roles: Role::all(),
            migration: None,
            creates_topics: false,
            topic_retention: None,
            lanes: 1,
            serves_demo_page: true,
            own_tokens: None,
            installation: connections::installation(&database, Some(kafka.clone()), None),
            database,
            kafka: kafka.clone(),
            limits: settings.given().limits().into(),
            disabled_roles: DisabledRoles::default(),
            settings,
        };
        let verifier = TokenVerifier::with_secret(secret.clone(), claims.clone());
        let addresses = service.start(Some(verifier), &mut supervisor).await?;
        let api_url = format!("http://{}", addresses.api.context("the demo runs every role")?);
        let admin_url = format!("http://{}", addresses.admin);

        let expires = OffsetDateTime::now_utc() + Duration::WEEK;
        let token = secret.sign(&demo::SampleIds::AGENT.to_string(), PERMISSIONS, expires, &claims);
        let client = demo::ApiClient::new(&api_url, &token)?;
        let link_code = demo::send_selection(&client).await?;
        if !self.no_traffic {
            let browsing = demo::BrowserTraffic::new(client.clone());
            supervisor.repeat("demo", &Start::default(), move || Ok(browsing));
            supervisor.repeat("demo", &Start::default(), move || Ok(demo::AgentTraffic(client)));
            supervisor.repeat("demo", &Start::default(), move || {
                Ok(demo::ViewEventTraffic::new(kafka.publisher()?))
            });
        }
        let guide = demo::Guide {
            api: &api_url,
            admin: &admin_url,
            database_url: &postgres.url(),
            broker: &broker.address(),
            token: &token,
            link_code: &link_code,
            secret: own_secret.as_deref(),
        };
        adapter_cli::print(guide.text())?;
        supervisor.run(signal).await?;
        Ok(ExitCode::SUCCESS)
    }
}
