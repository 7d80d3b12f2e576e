//! Which workers of this process are failing, for the readiness check and the alert.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use kernel::{Fault, explain};
use telemetry::Gauge;
use tokio_util::sync::CancellationToken;

#[derive(Clone, Default)]
pub struct Health {
    workers: Arc<Mutex<Vec<WorkerState>>>,
}

struct WorkerState {
    name: &'static str,
    /// When the first of its present failures happened, and the latest error.
    failing: Option<(Instant, String)>,
}

/// One worker's entry. Several workers may have the same name.
pub struct WorkerHealth {
    pub(crate) name: &'static str,
    health: Health,
    index: usize,
}

impl Health {
    pub fn register(&self, name: &'static str) -> WorkerHealth {
        let mut workers = self.workers();
        workers.push(WorkerState { name, failing: None });
        WorkerHealth { name, health: self.clone(), index: workers.len() - 1 }
    }

    pub fn gauge(&self) -> Gauge {
        let mut longest = std::collections::BTreeMap::new();
        for WorkerState { name, failing } in self.workers().iter() {
            let seconds = failing.as_ref().map_or(0, |(since, _)| since.elapsed().as_secs().cast_signed());
            let entry = longest.entry(*name).or_insert(0);
            *entry = seconds.max(*entry);
        }
        Gauge::labelled("worker_failing_seconds", "For how long every step has failed", "worker", longest)
    }

    fn workers(&self) -> MutexGuard<'_, Vec<WorkerState>> {
        self.workers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl WorkerHealth {
    pub(crate) fn failed(&self, error: String) {
        let failing = &mut self.health.workers()[self.index].failing;
        let since = failing.as_ref().map_or_else(Instant::now, |(since, _)| *since);
        *failing = Some((since, error));
    }

    pub(crate) fn recovered(&self) {
        self.health.workers()[self.index].failing = None;
    }
}

/// A worker that has been failing for this long is stuck.
const STUCK_AFTER: Duration = Duration::from_secs(3);
/// The roles can work while these workers fail. An outage of ClickHouse must not hold up a deployment either.
const OPTIONAL_WORKERS: [&str; 6] =
    ["topics", "indexes", "self-audit", "clickhouse", "dev-stats", "dev-stats-items"];

/// Asks whether a service can be used.
#[async_trait]
pub trait Probe: Send + Sync {
    async fn check(&self) -> Result<(), Fault>;
}

/// Checks whether this instance can do the work of the roles that it runs.
pub struct Readiness {
    pub probes: Vec<Arc<dyn Probe>>,
    pub has_settings: CancellationToken,
    pub health: Health,
    /// The API works while a worker is stuck, so the instance must stay in its load balancer.
    pub serves_api: bool,
}

impl Readiness {
    /// An instance that is ready may have warnings. One that is not has a reason.
    pub async fn check(&self) -> Result<Vec<String>, String> {
        for probe in &self.probes {
            probe.check().await.map_err(|fault| explain(&fault))?;
        }
        if !self.has_settings.is_cancelled() {
            return Err("the settings have not been read from the database yet".into());
        }
        let mut descriptions = Vec::new();
        let mut is_a_role_stuck = false;
        for WorkerState { name, failing } in self.health.workers().iter() {
            if let Some((since, error)) = failing
                && since.elapsed() >= STUCK_AFTER
            {
                descriptions.push(format!("{name} keeps failing: {error}"));
                is_a_role_stuck |= !OPTIONAL_WORKERS.contains(name);
            }
        }
        descriptions.dedup();
        if is_a_role_stuck && !self.serves_api { Err(descriptions.join("; ")) } else { Ok(descriptions) }
    }
}
