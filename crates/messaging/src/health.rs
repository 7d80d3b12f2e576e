//! Which workers of this process are failing, for the readiness check, the alert and the leases of the roles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use kernel::{Fault, explain};
use telemetry::Gauge;

use crate::latch::Latch;

/// A worker that has been failing for this long is stuck.
const STUCK_AFTER: Duration = Duration::from_secs(3);

#[derive(Clone, Default)]
pub struct Health {
    workers: Arc<Mutex<Vec<WorkerState>>>,
}

/// What depends on a worker.
#[derive(Clone, Copy, Default)]
pub struct Purpose {
    pub role: Option<&'static str>,
    /// Whether the instance is ready, and the role alive, even while the worker fails.
    pub is_optional: bool,
}

struct WorkerState {
    name: &'static str,
    purpose: Purpose,
    has_started: bool,
    /// When the first of its present failures happened, and the latest error.
    failing: Option<(Instant, String)>,
}

impl WorkerState {
    fn lasting_error(&self) -> Option<&str> {
        self.failing.as_ref().filter(|(since, _)| since.elapsed() >= STUCK_AFTER).map(|(_, error)| &**error)
    }

    fn blocks_its_role(&self) -> bool {
        !self.purpose.is_optional && self.lasting_error().is_some()
    }
}

/// One worker's entry. Several workers may have the same name.
pub struct WorkerHealth {
    pub(crate) name: &'static str,
    health: Health,
    index: usize,
}

impl Health {
    pub fn register(&self, name: &'static str, purpose: Purpose) -> WorkerHealth {
        let mut workers = self.workers();
        workers.push(WorkerState { name, purpose, has_started: false, failing: None });
        WorkerHealth { name, health: self.clone(), index: workers.len() - 1 }
    }

    /// The roles whose workers have all started, and are not stuck.
    pub(crate) fn working_roles(&self) -> BTreeSet<&'static str> {
        let workers = self.workers();
        let all = BTreeSet::from_iter(workers.iter().filter_map(|worker| worker.purpose.role));
        let held_up = workers.iter().filter(|worker| !worker.has_started || worker.blocks_its_role());
        &all - &BTreeSet::from_iter(held_up.filter_map(|worker| worker.purpose.role))
    }

    pub fn gauge(&self) -> Gauge {
        let mut longest = BTreeMap::new();
        for WorkerState { name, failing, .. } in self.workers().iter() {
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
    pub(crate) fn started(&self) {
        self.health.workers()[self.index].has_started = true;
    }

    pub(crate) fn failed(&self, error: String) {
        let failing = &mut self.health.workers()[self.index].failing;
        let since = failing.as_ref().map_or_else(Instant::now, |(since, _)| *since);
        *failing = Some((since, error));
    }

    pub(crate) fn recovered(&self) {
        self.health.workers()[self.index].failing = None;
    }
}

/// Asks whether a service can be used.
#[async_trait]
pub trait Probe: Send + Sync {
    async fn check(&self) -> Result<(), Fault>;
}

/// Checks whether this instance can do the work of the roles that it runs.
pub struct Readiness {
    pub probes: Vec<Arc<dyn Probe>>,
    pub has_settings: Latch,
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
        if !self.has_settings.is_open() {
            return Err("the settings have not been read from the database yet".into());
        }
        let workers = self.health.workers();
        let describe = |worker: &WorkerState| {
            Some(format!("{} keeps failing: {}", worker.name, worker.lasting_error()?))
        };
        let mut descriptions = Vec::from_iter(workers.iter().filter_map(describe));
        let is_a_role_stuck = workers.iter().any(WorkerState::blocks_its_role);
        descriptions.dedup();
        if is_a_role_stuck && !self.serves_api { Err(descriptions.join("; ")) } else { Ok(descriptions) }
    }
}
