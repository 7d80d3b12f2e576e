use std::collections::{BTreeMap, BTreeSet};

use contracts::DateTimeSchema;
use domain_views::AuditResult;
use messaging::backlog::{ConsumerLag, LetterCount, OutboxStatus};
use messaging::consuming::TopicSurvey;
use messaging::topic_admin::TopicFlaw;
use schemars::JsonSchema;
use serde::Serialize;
use time::serde::rfc3339;
use time::{Duration, OffsetDateTime};

use crate::dev_stats::DevStatsHealth;

/// The state of the service. A field is null if it comes from a system that did not respond.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The release of the instance or command that has read this status.
    pub version: &'static str,
    #[serde(with = "rfc3339")]
    #[schemars(with = "DateTimeSchema")]
    pub at: OffsetDateTime,
    pub postgres_error: Option<String>,
    pub kafka_error: Option<String>,
    pub clickhouse_error: Option<String>,
    /// The settings that the database keeps for all instances, by the names of their variables.
    pub stored_settings: Option<BTreeMap<String, String>>,
    /// The stored `PIN_DISABLED_ROLES`. Their consumers are left out of the other fields.
    pub disabled_roles: BTreeSet<String>,
    /// The other background roles that no instance runs, or that keep failing.
    pub missing_roles: Option<Vec<&'static str>>,
    /// What the audits have found. It is also null while the role `views` is disabled.
    pub counters: Option<CounterReport>,
    /// What is missing, until a rebuild has mended it or an operator has accepted it.
    pub losses: Option<Vec<Loss>>,
    pub consumers: Option<Vec<ConsumerLag>>,
    pub outbox: Option<OutboxStatus>,
    /// The number of open dead letters for each consumer and code.
    pub dead_letters: Option<Vec<LetterCount>>,
    /// One sentence for each problem that needs an operator.
    pub problems: Vec<String>,
    #[serde(skip)]
    pub(super) details: Details,
}

/// What only the problems and the gauges show.
#[derive(Clone, Debug, Default)]
pub(super) struct Details {
    pub(super) database: Option<DatabaseState>,
    pub(super) locked_tables: Vec<String>,
    pub(super) audit: Option<AuditResult>,
    pub(super) lost_adjustments: Option<i64>,
    /// For how long an abandoned view has waited to be ended, if that is too long.
    pub(super) closing_delay: Option<Duration>,
    pub(super) dev_stats: Option<DevStatsHealth>,
    pub(super) topics: Option<TopicSurvey>,
    pub(super) unsafe_topics: Option<Vec<TopicFlaw>>,
}

#[derive(Clone, Debug)]
pub struct DatabaseState {
    pub is_read_only: bool,
    /// How many commits have been waiting for a synchronous standby for some seconds.
    pub waiting_commits: i64,
    /// How many erasures began so long ago that they should have finished.
    pub stalled_erasures: i64,
    /// The time since each lease expired. It is negative for one that holds.
    pub lapses: BTreeMap<String, Duration>,
}

impl DatabaseState {
    /// For how long no instance has run this role. One that never ran has only just become due.
    pub(super) fn absence_of(&self, role: &str) -> Option<Duration> {
        Some(self.lapses.get(role).copied().unwrap_or(Duration::SECOND)).filter(|lapse| lapse.is_positive())
    }
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "CounterProof")]
pub struct CounterReport {
    /// When every counter was last found to equal its ledger.
    #[serde(with = "rfc3339::option")]
    #[schemars(with = "Option<DateTimeSchema>")]
    pub proved_at: Option<OffsetDateTime>,
    /// Whether a counter has been found to differ since then, or views were deleted from the counters.
    pub drifted: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Loss {
    pub consumer: String,
    /// How many records Kafka deleted before they were read.
    pub expired: i64,
    /// At least this many views were taken from the counters, other than by a correction.
    pub deleted: i64,
}

impl Status {
    pub(super) fn unknown(at: OffsetDateTime) -> Self {
        Self {
            version: kernel::VERSION,
            at,
            postgres_error: None,
            kafka_error: None,
            clickhouse_error: None,
            stored_settings: None,
            disabled_roles: BTreeSet::new(),
            missing_roles: None,
            counters: None,
            losses: None,
            consumers: None,
            outbox: None,
            dead_letters: None,
            problems: Vec::new(),
            details: Details::default(),
        }
    }

    /// The time from `since` to this status. It is zero if nothing waits.
    pub fn age(&self, since: Option<OffsetDateTime>) -> Duration {
        since.map_or(Duration::ZERO, |since| (self.at - since).max(Duration::ZERO))
    }
}
