//! Divides the pool between reading requests, writing requests and background work, so that one kind
//! cannot starve another while it waits for a lock.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// One connection for reads, and one for writes.
const MIN_FOR_REQUESTS: usize = 2;

/// What a process does with the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Service {
        serves_api: bool,
        /// The fewest connections with which its background roles can work.
        min_background: usize,
    },
    /// A command. It is not bound by the database's `statement_timeout`.
    Command,
    /// A command that only reads. If there is no primary, it uses a standby.
    ReadingCommand,
}

/// What a connection is for. That decides its share of the pool and its time limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Workload {
    ReadRequest,
    WriteRequest,
    /// The export of a person, which reads many pages in one transaction.
    Export,
    /// One step of a worker.
    Step,
    /// Work without a time limit. Its connection is closed afterwards, which releases its advisory locks
    /// and temporary tables.
    Maintenance,
}

impl Workload {
    pub(super) fn connect_timeout(self) -> Duration {
        match self {
            Self::ReadRequest | Self::WriteRequest => Duration::from_secs(4),
            Self::Export | Self::Step | Self::Maintenance => Duration::from_secs(30),
        }
    }

    /// How long a connection may be kept, from asking for it to the commit.
    pub(crate) fn time_limit(self) -> Option<Duration> {
        match self {
            // A request must be answered within five seconds.
            Self::ReadRequest | Self::WriteRequest => Some(Duration::from_secs(4)),
            // After a minute, Kafka removes a consumer that does not poll from its group.
            Self::Export | Self::Step => Some(Duration::from_secs(30)),
            Self::Maintenance => None,
        }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "these roles need at least {needed} connections, so that requests and background work cannot block each other"
)]
pub struct TooFewConnections {
    needed: usize,
}

/// The most connections that each kind of work may hold.
#[derive(Debug, PartialEq, Eq)]
struct Shares {
    requests: usize,
    /// These count as requests too.
    writes: usize,
    background: usize,
}

impl Shares {
    fn of(connections: usize, usage: Usage) -> Result<Self, TooFewConnections> {
        let background = match usage {
            Usage::Command | Usage::ReadingCommand => connections,
            // The health check and the gauges get the last connection.
            Usage::Service { serves_api: false, min_background } => min_background.max(connections - 1),
            Usage::Service { serves_api: true, min_background } => {
                let needed = MIN_FOR_REQUESTS + min_background;
                if connections < needed {
                    return Err(TooFewConnections { needed });
                }
                let background = if min_background == 0 { 0 } else { min_background.max(connections / 2) };
                let requests = connections - background;
                return Ok(Self { requests, writes: requests - requests.div_ceil(4), background });
            }
        };
        Ok(Self { requests: connections, writes: connections, background })
    }
}

pub(crate) struct Budget {
    requests: Arc<Semaphore>,
    writes: Arc<Semaphore>,
    exports: Arc<Semaphore>,
    background: Arc<Semaphore>,
}

impl Budget {
    pub(crate) fn new(connections: usize, usage: Usage) -> Result<Self, TooFewConnections> {
        let shares = Shares::of(connections, usage)?;
        Ok(Self {
            requests: Semaphore::new(shares.requests).into(),
            writes: Semaphore::new(shares.writes).into(),
            exports: Semaphore::new(1).into(),
            background: Semaphore::new(shares.background).into(),
        })
    }

    pub(super) async fn acquire(&self, workload: Workload) -> Vec<OwnedSemaphorePermit> {
        let semaphores: &[&Arc<Semaphore>] = match workload {
            Workload::ReadRequest => &[&self.requests],
            Workload::WriteRequest => &[&self.writes, &self.requests],
            Workload::Export => &[&self.exports, &self.requests],
            Workload::Step => &[&self.background],
            Workload::Maintenance => &[],
        };
        let mut permits = Vec::new();
        for &semaphore in semaphores {
            permits.push(semaphore.clone().acquire_owned().await.expect("the semaphores are never closed"));
        }
        permits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pool_that_is_accepted_has_room_for_reads_writes_and_background_work() {
        for min_background in 0..=2 {
            for connections in 2..100 {
                let shares = Shares::of(connections, Usage::Service { serves_api: true, min_background });
                let Ok(Shares { requests, writes, background }) = shares else {
                    assert!(connections < 2 + min_background);
                    continue;
                };
                assert_eq!(requests + background, connections);
                assert!(writes > 0 && writes < requests && background >= min_background);
            }
        }
    }
}
