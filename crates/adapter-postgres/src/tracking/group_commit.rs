//! Commits the calls that are waiting in one transaction.
//!
//! A group is whatever has arrived while the previous one was running, so a single caller gets a transaction of
//! its own at once.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use kernel::Fault;
use tokio::sync::oneshot;

use super::calls::{self, Call, Outcome};
use crate::Database;
use crate::connection::errors::{SERVICE, copy_of, is_lock_timeout, timed_out};

const MAX_GROUP_SIZE: usize = 500;
/// While one group waits for the disk, a second one may run, but only if it has this many calls. Two small
/// transactions cost far more than one of twice the size.
const MIN_SECOND_GROUP_SIZE: usize = 32;
/// A group that has run for this long may have lost its connection, so a second one of any size may start.
const SLOW_GROUP_TIME: Duration = Duration::from_millis(50);

/// A group gives up waiting for a lock soon, and its callers then go on alone.
const GROUP_LOCK_TIMEOUT: &str = "100ms";
const LONE_LOCK_TIMEOUT: &str = "3s";

pub(crate) struct GroupCommit(Mutex<State>);

type Group = Vec<(Arc<Call>, oneshot::Sender<Result<Outcome, Fault>>)>;

struct State {
    waiting: Group,
    running_groups: usize,
    last_started_at: Instant,
}

impl State {
    /// If a group may start now, it counts that group as running and returns its calls.
    fn take_group(&mut self) -> Option<Group> {
        let min_size = match self.running_groups {
            0 => 1,
            1 if self.last_started_at.elapsed() > SLOW_GROUP_TIME => 1,
            1 => MIN_SECOND_GROUP_SIZE,
            _ => return None,
        };
        self.waiting.retain(|(_, reply)| !reply.is_closed());
        if self.waiting.len() < min_size {
            return None;
        }
        self.running_groups += 1;
        self.last_started_at = Instant::now();
        let size = self.waiting.len().min(MAX_GROUP_SIZE);
        Some(self.waiting.drain(..size).collect())
    }
}

impl Default for GroupCommit {
    fn default() -> Self {
        Self(Mutex::new(State { waiting: Vec::new(), running_groups: 0, last_started_at: Instant::now() }))
    }
}

/// Returns after the call's transaction has committed.
pub(super) async fn submit(database: &Database, call: &Arc<Call>) -> Result<Outcome, Fault> {
    let (reply, outcome) = oneshot::channel();
    state(database).waiting.push((call.clone(), reply));
    start_group(database);
    match outcome.await.unwrap_or_else(|_| Err(timed_out("the process is stopping"))) {
        Err(fault) if is_lock_timeout(&fault) => {
            Ok(Box::pin(calls::commit(database, &[call], LONE_LOCK_TIMEOUT)).await?[0])
        }
        result => result,
    }
}

/// A group has its own task, so that a caller who leaves does not cancel it for the others.
fn start_group(database: &Database) {
    let Some(group) = state(database).take_group() else { return };
    let database = database.clone();
    tokio::spawn(async move {
        commit_group(group, &database).await;
        state(&database).running_groups -= 1;
        start_group(&database);
    });
}

async fn commit_group(group: Group, database: &Database) {
    let calls = Vec::from_iter(group.iter().map(|(call, _)| &**call));
    // A panic must end only its own group. Otherwise that would count as running for ever.
    let committed =
        AssertUnwindSafe(calls::commit(database, &calls, GROUP_LOCK_TIMEOUT)).catch_unwind().await;
    let panicked = |_| Err(Fault::failed(SERVICE, "a row could not be handled", "the log has the panic"));
    let outcomes = committed.unwrap_or_else(panicked);
    for (index, (_, reply)) in group.into_iter().enumerate() {
        // A caller may have given up by now.
        _ = reply.send(outcomes.as_ref().map(|outcomes| outcomes[index]).map_err(copy_of));
    }
}

fn state(database: &Database) -> MutexGuard<'_, State> {
    database.tracking_calls.0.lock().unwrap_or_else(PoisonError::into_inner)
}
