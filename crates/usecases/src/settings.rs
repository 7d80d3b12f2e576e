//! The limits and the disabled roles, which every instance and command must agree on. They are kept in the database.
//!
//! An instance stores the limits that it was given, and takes the others from the database. If two instances were
//! given different values, the one that started last wins. A command stores none, and its own flags win.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;
use std::sync::{Arc, PoisonError, RwLock};

use async_trait::async_trait;
use domain_views::Limits;
use kernel::Fault;
use messaging::latch::Latch;
use messaging::worker::{Next, Worker};
use time::{Duration, OffsetDateTime};

use crate::roles::{DisabledRoles, split_roles};

pub const DISABLED_ROLES: &str = "disabled_roles";
pub const MAX_DURATION: &str = "view_max_duration_seconds";
pub const MAX_GAP: &str = "view_max_gap_seconds";
pub const MAX_IDLE: &str = "view_idle_seconds";
pub const RETENTION_MONTHS: &str = "view_retention_months";
/// The highest limit under which a view may ever have been counted.
const HIGHEST_MAX_DURATION: &str = "highest_view_max_duration_seconds";

const REFRESH_INTERVAL: std::time::Duration = std::time::Duration::from_secs(2);

/// Values by the name of their setting.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings(pub BTreeMap<String, String>);

pub struct StoredSettings {
    pub values: Settings,
    pub chosen_at: BTreeMap<String, OffsetDateTime>,
    /// The time on the database's clock.
    pub now: OffsetDateTime,
}

#[async_trait]
pub trait SettingStore: Send + Sync {
    async fn settings(&self) -> Result<StoredSettings, Fault>;

    /// Stores each value, unless that setting was chosen at a later time.
    async fn choose(&self, settings: &Settings, chosen_at: OffsetDateTime) -> Result<(), Fault>;
}

impl Settings {
    #[must_use]
    pub fn with(mut self, name: &str, value: Option<impl ToString>) -> Self {
        self.0.extend(value.map(|value| (name.into(), value.to_string())));
        self
    }

    /// These values win over `stored`.
    #[must_use]
    pub fn over(&self, mut stored: Self) -> Self {
        stored.0.extend(self.0.clone());
        stored
    }

    pub fn limits(&self) -> Limits {
        let default = Limits::default();
        Limits {
            max_duration: self.seconds(MAX_DURATION).unwrap_or(default.max_duration),
            max_gap: self.seconds(MAX_GAP).unwrap_or(default.max_gap),
            max_idle: self.seconds(MAX_IDLE).unwrap_or(default.max_idle),
            retention_months: self.get(RETENTION_MONTHS).unwrap_or(default.retention_months),
        }
    }

    pub fn disabled_roles(&self) -> BTreeSet<String> {
        self.0.get(DISABLED_ROLES).map(|list| split_roles(list)).unwrap_or_default()
    }

    /// Those that an operator can give, by the names of their variables.
    pub fn by_variable(&self) -> BTreeMap<String, String> {
        let given = self.0.iter().filter(|&(name, _)| name != HIGHEST_MAX_DURATION);
        given.map(|(name, value)| (format!("PIN_{}", name.to_uppercase()), value.clone())).collect()
    }

    fn get<T: FromStr>(&self, name: &str) -> Option<T> {
        self.0.get(name)?.parse().ok()
    }

    fn seconds(&self, name: &str) -> Option<Duration> {
        self.get(name).map(Duration::seconds)
    }
}

/// The limits of a command.
pub struct CommandLimits {
    pub current: Limits,
    /// For the records that the consumer has passed. It may have counted them under a higher limit than today's.
    pub past: Limits,
}

/// With `counts_views`, a later rebuild will count what the command has counted.
pub async fn command_limits(
    store: &dyn SettingStore,
    given: &Settings,
    counts_views: bool,
) -> Result<CommandLimits, Fault> {
    let stored = store.settings().await?;
    let own = given.over(stored.values.clone());
    let current = own.limits();
    if counts_views {
        note_counting(store, &stored, &current).await?;
    }
    let highest = own.seconds(HIGHEST_MAX_DURATION).filter(|_| !given.0.contains_key(MAX_DURATION));
    let max_duration = current.max_duration.max(highest.unwrap_or_default());
    Ok(CommandLimits { current, past: Limits { max_duration, ..current } })
}

/// Call this before views are counted under `limits`, so that a later rebuild counts them too.
async fn note_counting(
    store: &dyn SettingStore,
    stored: &StoredSettings,
    limits: &Limits,
) -> Result<(), Fault> {
    if stored.values.seconds(HIGHEST_MAX_DURATION) >= Some(limits.max_duration) {
        return Ok(());
    }
    let highest = Settings::default().with(HIGHEST_MAX_DURATION, Some(limits.max_duration.whole_seconds()));
    store.choose(&highest, stored.now).await
}

/// The limits as they are now. Clones share them.
#[derive(Clone, Default)]
pub struct CurrentLimits(Arc<RwLock<Limits>>);

impl CurrentLimits {
    pub fn get(&self) -> Limits {
        *self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl From<Limits> for CurrentLimits {
    fn from(limits: Limits) -> Self {
        Self(Arc::new(RwLock::new(limits)))
    }
}

/// Stores an instance's settings, and keeps its limits up to date. After a restore it stores them again.
pub struct SettingsSync {
    store: Arc<dyn SettingStore>,
    given: Settings,
    started_at: Option<OffsetDateTime>,
    current: CurrentLimits,
    disabled_roles: DisabledRoles,
    /// It opens once both have their stored values.
    loaded: Latch,
}

impl SettingsSync {
    pub fn new(
        store: Arc<dyn SettingStore>,
        given: Settings,
        current: CurrentLimits,
        disabled_roles: DisabledRoles,
        loaded: Latch,
    ) -> Self {
        Self { store, given, started_at: None, current, disabled_roles, loaded }
    }
}

#[async_trait]
impl Worker for SettingsSync {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let stored = self.store.settings().await?;
        let started_at = *self.started_at.get_or_insert(stored.now);
        let mut newer = self.given.clone();
        newer.0.retain(|name, _| stored.chosen_at.get(name).is_none_or(|&chosen_at| chosen_at < started_at));
        if !newer.0.is_empty() {
            self.store.choose(&newer, started_at).await?;
        }

        let settings = newer.over(stored.values.clone());
        self.disabled_roles.replace(settings.disabled_roles());

        let limits = settings.limits();
        note_counting(&*self.store, &stored, &limits).await?;
        if limits != self.current.get() {
            tracing::info!(?limits, "took the limits from the database");
            *self.current.0.write().unwrap_or_else(PoisonError::into_inner) = limits;
        }
        self.loaded.open();
        Ok(Next::After(REFRESH_INTERVAL))
    }
}
