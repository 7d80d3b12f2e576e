//! Commits the calls that are waiting in one transaction.
//!
//! No call waits for a group to fill. A group is whatever has arrived while the previous ones were running,
//! so a single caller gets a transaction of its own at once.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::FutureExt;
use kernel::Fault;
use tokio::sync::oneshot;

use crate::Database;
use crate::errors::{SERVICE, copy_of, timed_out};

const MAX_GROUP_SIZE: usize = 500;
/// While one group waits for the disk, the next one is prepared.
const MAX_RUNNING_GROUPS: usize = 2;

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

struct State<Call: GroupedCall> {
    waiting: Vec<(Call, Reply<Call>)>,
    running_groups: usize,
}

impl<Call: GroupedCall> Default for GroupCommit<Call> {
    fn default() -> Self {
        Self { state: Arc::new(Mutex::new(State { waiting: Vec::new(), running_groups: 0 })) }
    }
}

impl<Call: GroupedCall> GroupCommit<Call> {
    /// Returns after the call's transaction has committed.
    pub(super) async fn submit(&self, database: &Database, call: Call) -> Result<Call::Outcome, Fault> {
        let (reply, outcome) = oneshot::channel();
        {
            let mut state = lock(&self.state);
            state.waiting.push((call, reply));
            if state.running_groups < MAX_RUNNING_GROUPS {
                state.running_groups += 1;
                // A group has its own task, so that a caller who leaves does not cancel it for the others.
                tokio::spawn(commit_groups(self.state.clone(), database.clone()));
            }
        }
        outcome.await.unwrap_or_else(|_| Err(timed_out("the process is stopping")))
    }
}

async fn commit_groups<Call: GroupedCall>(state: Arc<Mutex<State<Call>>>, database: Database) {
    while let Some((calls, replies)) = take_group(&state) {
        // A panic must end only its own group. Otherwise this task would count as running for ever.
        let committed = AssertUnwindSafe(Call::commit(&database, &calls)).catch_unwind().await;
        let panicked = |_| Err(Fault::failed(SERVICE, "a row could not be handled", "the log has the panic"));
        // A caller may have given up by now.
        match committed.unwrap_or_else(panicked) {
            Ok(outcomes) => {
                replies.into_iter().zip(outcomes).for_each(|(reply, outcome)| _ = reply.send(Ok(outcome)))
            }
            Err(fault) => replies.into_iter().for_each(|reply| _ = reply.send(Err(copy_of(&fault)))),
        }
    }
}

/// If nothing is waiting, it returns `None` and no longer counts the caller as running.
fn take_group<Call: GroupedCall>(state: &Mutex<State<Call>>) -> Option<(Vec<Call>, Vec<Reply<Call>>)> {
    let mut state = lock(state);
    state.waiting.retain(|(_, reply)| !reply.is_closed());
    if state.waiting.is_empty() {
        state.running_groups -= 1;
        return None;
    }
    let size = state.waiting.len().min(MAX_GROUP_SIZE);
    Some(state.waiting.drain(..size).unzip())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
