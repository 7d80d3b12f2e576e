//! A *lease* is a name that its holder has until some time. Leases say whose turn it is, and which roles are alive.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;
use uuid::Uuid;

use crate::clock::{Clock, SystemClock, Timer};
use crate::health::Health;
use crate::worker::{Next, Worker};

/// A role that has been away for this long is neither restarting nor in a rebalance.
pub const MAX_ABSENCE: Duration = Duration::from_secs(14);
const RENEWAL_INTERVAL: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// All instances of a role share its lease.
const ANY_INSTANCE: Uuid = Uuid::nil();

#[async_trait]
pub trait Leases: Send + Sync {
    /// Takes or renews a lease. Returns `false` if another holder has it.
    async fn acquire_lease(&self, name: &str, holder: Uuid, duration: Duration) -> Result<bool, Fault>;
}

/// Holds a lease with the name of each role that works in this process.
pub struct RoleLeases {
    leases: Arc<dyn Leases>,
    health: Health,
    held: BTreeSet<&'static str>,
    renewal: Timer,
}

impl RoleLeases {
    pub fn new(leases: Arc<dyn Leases>, health: Health) -> Self {
        Self { leases, health, held: BTreeSet::new(), renewal: Timer::EXPIRED }
    }
}

#[async_trait]
impl Worker for RoleLeases {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let roles = self.health.working_roles();
        if roles != self.held || self.renewal.has_expired(SystemClock.now()) {
            for role in &roles {
                self.leases.acquire_lease(role, ANY_INSTANCE, MAX_ABSENCE).await?;
            }
            self.renewal = Timer::new(SystemClock.now(), RENEWAL_INTERVAL);
        }
        if roles != self.held {
            tracing::info!(
                roles = Vec::from_iter(roles.iter().copied()).join(","),
                "these background roles work"
            );
            self.held = roles;
        }
        Ok(Next::After(POLL_INTERVAL))
    }
}
