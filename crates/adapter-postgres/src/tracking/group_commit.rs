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

use crate::Database;
use crate::connection::errors::{SERVICE, copy_of, timed_out};

const MAX_GROUP_SIZE: usize = 500;
/// While one group waits for the disk, a second one may run, but only if it has this many calls. Two small
/// transactions cost far more than one of twice the size.
const MIN_SECOND_GROUP_SIZE: usize = 32;
/// A group that has run for this long may have lost its connection, so a second one of any size may start.
const SLOW_GROUP_TIME: Duration = Duration::from_millis(50);

pub(super) trait GroupedCall: Sized + Send + Sync + 'static {
    type Outcome: Send;

    /// Runs the calls in one transaction, and returns their outcomes in the same order.
    fn commit(
        database: &Database,
        calls: &[Self],
    ) -> impl Future<Output = Result<Vec<Self::Outcome>, Fault>> + Send;
}

pub(super) struct GroupCommit<Call: GroupedCall> {
    state: Arc<Mutex<State<Call>>>,
}

type Reply<Call> = oneshot::Sender<Result<<Call as GroupedCall>::Outcome, Fault>>;

type Group<Call> = (Vec<Call>, Vec<Reply<Call>>);

struct State<Call: GroupedCall> {
    waiting: Vec<(Call, Reply<Call>)>,
    running_groups: usize,
    last_started_at: Instant,
}

impl<Call: GroupedCall> State<Call> {
    /// If a group may start now, it counts that group as running and returns its calls.
    fn take_group(&mut self) -> Option<Group<Call>> {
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
        Some(self.waiting.drain(..size).unzip())
    }
}

impl<Call: GroupedCall> Default for GroupCommit<Call> {
    fn default() -> Self {
        Self {
            state: Arc::new(Mutex::new(State {
                waiting: Vec::new(),
                running_groups: 0,
                last_started_at: Instant::now(),
            })),
        }
    }
}

impl<Call: GroupedCall> GroupCommit<Call> {
    /// Returns after the call's transaction has committed.
    pub(super) async fn submit(&self, database: &Database, call: Call) -> Result<Call::Outcome, Fault> {
        let (reply, outcome) = oneshot::channel();
        lock(&self.state).waiting.push((call, reply));
        start_group(&self.state, database);
        outcome.await.unwrap_or_else(|_| Err(timed_out("the process is stopping")))
    }
}

/// A group has its own task, so that a caller who leaves does not cancel it for the others.
fn start_group<Call: GroupedCall>(state: &Arc<Mutex<State<Call>>>, database: &Database) {
    let Some(group) = lock(state).take_group() else { return };
    let state = state.clone();
    let database = database.clone();
    tokio::spawn(async move {
        commit_group(group, &database).await;
        lock(&state).running_groups -= 1;
        start_group(&state, &database);
    });
}

async fn commit_group<Call: GroupedCall>((calls, replies): Group<Call>, database: &Database) {
    // A panic must end only its own group. Otherwise that would count as running for ever.
    let committed = AssertUnwindSafe(Call::commit(database, &calls)).catch_unwind().await;
    let panicked = |_| Err(Fault::failed(SERVICE, "a row could not be handled", "the log has the panic"));
    // A caller may have given up by now.
    match committed.unwrap_or_else(panicked) {
        Ok(outcomes) => {
            replies.into_iter().zip(outcomes).for_each(|(reply, outcome)| _ = reply.send(Ok(outcome)))
        }
        Err(fault) => replies.into_iter().for_each(|reply| _ = reply.send(Err(copy_of(&fault)))),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
