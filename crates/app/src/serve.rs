use std::process::ExitCode;

use adapter_cli::settings::{DatabaseSettings, KafkaSettings, positive};
use adapter_clickhouse::QueryLimits;
use clap::builder::BoolishValueParser;
use clap::{Args, value_parser};
use time::Duration;
use usecases::consumers::DEV_STATS;
use usecases::dev_stats::NOT_CONFIGURED;
use usecases::roles::DisabledRoles;

use crate::connections;
use crate::service::{Role, Service};
use crate::settings::{KeySettings, Recipient, ServiceSettings, token_source};
use crate::signals::stop_signal;
use adapter_cli::exit::{CommandResult, usage_error};
use messaging::supervisor::Supervisor;

#[derive(Args)]
pub(crate) struct Serve {
    /// The roles to run, separated by commas. By default all roles run
    #[arg(long, env = "PIN_ROLES", value_delimiter = ',', value_name = "LIST")]
    roles: Vec<Role>,
    /// Do not apply migrations at start-up
    #[arg(long, env = "PIN_NO_MIGRATE", value_parser = BoolishValueParser::new())]
    no_migrate: bool,
    /// Do not create missing topics at start-up
    #[arg(long, env = "PIN_NO_CREATE_TOPICS", value_parser = BoolishValueParser::new())]
    no_create_topics: bool,
    /// How long the topics that we create keep their records. By default they keep them for ever
    #[arg(long, env = "PIN_TOPIC_RETENTION_DAYS", value_name = "DAYS", value_parser = value_parser!(u16).range(1..))]
    topic_retention_days: Option<u16>,
    /// How many members each consumer adds to its consumer group. Each member commits its own partitions
    #[arg(
        long,
        env = "PIN_CONSUMER_LANES",
        default_value_t = 2,
        value_name = "N",
        value_parser = value_parser!(u8).range(1..=32)
    )]
    consumer_lanes: u8,
    /// The most time that one query of a project's funnel may take
    #[arg(long, env = "PIN_DEV_STATS_QUERY_SECONDS", default_value_t = QueryLimits::DEFAULT.seconds, value_name = "SECONDS")]
    #[arg(value_parser = positive(), help_heading = "ClickHouse")]
    dev_stats_query_seconds: u32,
    /// The most memory that it may take in ClickHouse
    #[arg(long, env = "PIN_DEV_STATS_QUERY_MEGABYTES", default_value_t = QueryLimits::DEFAULT.megabytes, value_name = "N")]
    #[arg(value_parser = positive(), help_heading = "ClickHouse")]
    dev_stats_query_megabytes: u32,
    #[command(flatten)]
    database: DatabaseSettings,
    #[command(flatten)]
    kafka: KafkaSettings,
    #[command(flatten)]
    settings: ServiceSettings,
    #[command(flatten)]
    keys: KeySettings,
}

impl Serve {
    pub(crate) async fn run(self) -> CommandResult {
        let mut roles = Role::all();
        if !self.roles.is_empty() {
            roles.retain(|role| self.roles.contains(role));
        }
        let serves_api = roles.contains(&Role::Api);
        let verifier = if serves_api { Some(self.keys.verifier(&self.settings.tokens)?) } else { None };
        let migration =
            if self.no_migrate { None } else { Some(connections::maintenance_database(&self.database)?) };
        let database = connections::database(&self.database, Role::database_usage(&roles))?;
        let limits =
            QueryLimits { seconds: self.dev_stats_query_seconds, megabytes: self.dev_stats_query_megabytes };
        let clickhouse = connections::clickhouse(&self.database, limits)?;
        if clickhouse.is_none() && roles == [Role::Consumer(DEV_STATS)] {
            return Err(usage_error("PIN_ROLES", NOT_CONFIGURED));
        }
        let _trace_exporter = self.settings.start_traces()?;
        let kafka = connections::kafka(&self.kafka)?.expect("serve requires the brokers");
        let service = Service {
            roles,
            migration,
            creates_topics: !self.no_create_topics,
            topic_retention: self.topic_retention_days.map(|days| Duration::days(days.into())),
            lanes: self.consumer_lanes,
            serves_demo_page: false,
            own_tokens: token_source(&self.kafka.oauth, Recipient::Favorites)?,
            installation: connections::installation(&database, Some(kafka.clone()), clickhouse),
            database,
            kafka,
            limits: self.settings.given().limits().into(),
            disabled_roles: DisabledRoles::default(),
            settings: self.settings,
        };
        let signal = stop_signal()?;
        let mut supervisor = Supervisor::default();
        service.start(verifier, &mut supervisor).await?;
        supervisor.run(signal).await?;
        Ok(ExitCode::SUCCESS)
    }
}
