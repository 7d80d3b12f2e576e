//! The settings that the commands share with `serve`. Each is both a flag and an environment variable.
//!
//! When clap cannot parse a value, it prints that value in the error. So it takes each secret as a plain string.

use std::path::PathBuf;

use domain_popularity::Calendar;
use kernel::TimeZone;
use usecases::settings::{self, Settings};

use anyhow::Result;
use clap::{Arg, Args, ValueEnum, value_parser};
use messaging::topics::TopicPrefix;
use secrecy::SecretString;

use crate::exit::usage_error;

#[derive(Args)]
#[command(next_help_heading = "PostgreSQL")]
pub struct DatabaseSettings {
    /// A libpq URL. `sslmode` and `sslrootcert` have the same meaning as in psql
    #[arg(long, env = "PIN_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    pub database_url: SecretString,
    /// The maximum number of connections that this process opens
    #[arg(
        long,
        env = "PIN_DATABASE_CONNECTIONS",
        default_value_t = 16,
        value_name = "N",
        value_parser = value_parser!(u16).range(2..)
    )]
    pub database_connections: u16,
    /// The mode of the pooler that PIN_DATABASE_URL leads to, if there is one
    #[arg(long, env = "PIN_DATABASE_POOLER", default_value = "none", value_name = "MODE")]
    pub database_pooler: PoolerMode,
    /// A URL that bypasses the pooler. Behind a pooler in transaction mode, the `views` commands need it
    #[arg(long, env = "PIN_DATABASE_DIRECT_URL", hide_env_values = true, value_name = "URL")]
    pub database_direct_url: Option<SecretString>,
    // It is here because the database stores the names of topics.
    /// A prefix for every topic and consumer group name. Use it when environments share a Kafka cluster
    #[arg(long, env = "PIN_TOPIC_PREFIX", default_value = "", value_name = "TEXT", help_heading = "Kafka")]
    pub topic_prefix: TopicPrefix,
    /// Turns dev-stats on. It has the form https://user:password@host:8443/database
    #[arg(
        long,
        env = "PIN_CLICKHOUSE_URL",
        hide_env_values = true,
        value_name = "URL",
        help_heading = "ClickHouse"
    )]
    pub clickhouse_url: Option<SecretString>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum PoolerMode {
    None,
    Session,
    Transaction,
}

#[derive(Args)]
#[command(next_help_heading = "Kafka")]
pub struct KafkaSettings {
    /// The bootstrap servers as host:port, separated by commas
    #[arg(long, env = "PIN_KAFKA_BROKERS", value_name = "LIST", required = true)]
    kafka_brokers: Option<String>,
    /// A file of librdkafka properties, for TLS, SASL or the partitioner
    #[arg(long, env = "PIN_KAFKA_CONFIG", value_name = "FILE")]
    kafka_config: Option<PathBuf>,

    #[command(flatten)]
    pub oauth: OAuthSettings,
}

#[derive(Args)]
#[command(next_help_heading = "The service's own tokens")]
pub struct OAuthSettings {
    /// The token endpoint of the identity provider, for Kafka's OAUTHBEARER and for the favourites service
    #[arg(long, env = "PIN_OAUTH_TOKEN_URL", hide_env_values = true, value_name = "URL")]
    pub oauth_token_url: Option<SecretString>,

    /// The id of this service at the identity provider
    #[arg(long, env = "PIN_OAUTH_CLIENT_ID", value_name = "TEXT")]
    pub oauth_client_id: Option<String>,

    /// The secret of that client
    #[arg(long, env = "PIN_OAUTH_CLIENT_SECRET", hide_env_values = true, value_name = "SECRET")]
    pub oauth_client_secret: Option<SecretString>,

    /// The scopes to ask for, separated by spaces
    #[arg(long, env = "PIN_OAUTH_SCOPE", value_name = "TEXT")]
    pub oauth_scope: Option<String>,

    /// The scopes of the tokens for Kafka, if they differ from PIN_OAUTH_SCOPE
    #[arg(long, env = "PIN_OAUTH_KAFKA_SCOPE", value_name = "TEXT")]
    pub oauth_kafka_scope: Option<String>,

    /// The `audience` to ask for, which Auth0 requires
    #[arg(long, env = "PIN_OAUTH_AUDIENCE", value_name = "TEXT")]
    pub oauth_audience: Option<String>,

    /// The audience of the tokens for Kafka, if it differs from PIN_OAUTH_AUDIENCE
    #[arg(long, env = "PIN_OAUTH_KAFKA_AUDIENCE", value_name = "TEXT")]
    pub oauth_kafka_audience: Option<String>,
}

fn parse_brokers(list: &str) -> Result<String, &'static str> {
    let brokers: Vec<_> = list.split(',').map(str::trim).collect();
    if !brokers.iter().all(|broker| is_valid_broker(broker)) {
        return Err("it takes host:port addresses, separated by commas");
    }
    Ok(brokers.join(","))
}

fn is_valid_broker(broker: &str) -> bool {
    match broker.rsplit_once(':') {
        Some((host, port)) => !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok(),
        None => !broker.is_empty(),
    }
}

impl KafkaSettings {
    /// For `mut_args` of a command that needs Kafka only for a part of its work.
    pub(crate) fn optional(argument: Arg) -> Arg {
        if argument.get_id() == "kafka_brokers" { argument.required(false) } else { argument }
    }

    pub fn brokers(&self) -> Result<Option<String>> {
        let brokers = self.kafka_brokers.as_deref().map(parse_brokers);
        brokers.transpose().map_err(|problem| usage_error("PIN_KAFKA_BROKERS", problem))
    }

    /// The text of the file.
    pub fn properties(&self) -> Result<String> {
        let Some(path) = &self.kafka_config else { return Ok(String::new()) };
        std::fs::read_to_string(path)
            .map_err(|error| usage_error("PIN_KAFKA_CONFIG", format!("{}: {error}", path.display())))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Views")]
pub struct ViewSettings {
    /// The maximum duration of a view that is counted. The default is the stored one, or else 86400
    #[arg(long, env = "PIN_VIEW_MAX_DURATION_SECONDS", value_name = "SECONDS", value_parser = positive())]
    view_max_duration_seconds: Option<u32>,
}

impl ViewSettings {
    pub fn given(&self) -> Settings {
        Settings::default().with(settings::MAX_DURATION, self.view_max_duration_seconds)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Popularity")]
pub struct PopularitySettings {
    /// The time zone in which a day begins, such as Europe/Moscow. The default is the stored one, or else UTC
    #[arg(long, env = "PIN_POPULARITY_TIME_ZONE", value_name = "ZONE", value_parser = parse_zone)]
    popularity_time_zone: Option<TimeZone>,
}

fn parse_zone(name: &str) -> Result<TimeZone, String> {
    name.parse().map_err(|error| format!("PIN_POPULARITY_TIME_ZONE: {error}"))
}

impl PopularitySettings {
    pub fn calendar(&self) -> Option<Calendar> {
        self.popularity_time_zone.clone().map(|zone| Calendar { zone })
    }
}

/// Parses a number that must not be zero.
pub fn positive() -> clap::builder::RangedI64ValueParser<u32> {
    value_parser!(u32).range(1..)
}
