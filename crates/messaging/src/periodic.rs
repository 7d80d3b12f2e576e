//! Turns a call into a worker that repeats it.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use kernel::Fault;

use crate::batch_size::BatchSize;
use crate::worker::{Next, Worker};

/// `run_batch` gets `state` and a limit of rows, and returns whether more rows are waiting. If none is, the worker
/// pauses for `interval`. The limit is `max_batch`, unless batches of that size fail.
pub fn periodic<State: Send>(
    interval: Duration,
    max_batch: usize,
    state: State,
    run_batch: impl FnMut(&mut State, usize) -> BoxFuture<'_, Result<bool, Fault>> + Send,
) -> impl Worker {
    Periodic { interval, size: BatchSize::new(max_batch), state, run_batch }
}

/// The same for a call that has no batches.
pub fn every<State: Send>(
    interval: Duration,
    state: State,
    mut call: impl FnMut(&mut State) -> BoxFuture<'_, Result<(), Fault>> + Send,
) -> impl Worker {
    periodic(interval, 1, state, move |state, _limit| call(state).map_ok(|()| false).boxed())
}

struct Periodic<State, Call> {
    interval: Duration,
    size: BatchSize,
    state: State,
    run_batch: Call,
}

#[async_trait]
impl<State: Send, Call> Worker for Periodic<State, Call>
where
    Call: FnMut(&mut State, usize) -> BoxFuture<'_, Result<bool, Fault>> + Send,
{
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let limit = self.size.limit();
        let has_more = (self.run_batch)(&mut self.state, limit).await;
        if !matches!(has_more, Ok(false)) {
            self.size.adjust(limit, &has_more);
        }
        Ok(Next::After(if has_more? { Duration::ZERO } else { self.interval }))
    }
}
