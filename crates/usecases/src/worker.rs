//! Background work: each activity is one bounded step, and one loop repeats it.

use std::time::Duration;

use async_trait::async_trait;
use backon::{BackoffBuilder, ExponentialBuilder};
use kernel::{Fault, explain};
use tokio_util::sync::CancellationToken;

use crate::metrics::METRICS;

const LONGEST_BACKOFF: Duration = Duration::from_secs(4);

/// When a worker wants its next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Now,
    After(Duration),
    /// The work is done for good.
    Never,
}

#[async_trait]
pub trait Worker: Send {
    /// One bounded step. Dropping it at any `await`, as a crash does, loses nothing.
    async fn run_once(&mut self) -> Result<Next, Fault>;

    /// Waits between two steps. A worker that can be told of new work returns early.
    async fn rest(&mut self, pause: Duration) {
        tokio::time::sleep(pause).await;
    }
}

/// The pauses between attempts at something that keeps failing. It never ends.
pub fn backoff() -> impl Iterator<Item = Duration> + Send {
    ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(50))
        .with_max_delay(LONGEST_BACKOFF / 2)
        .with_jitter()
        .without_max_times()
        .build()
}

/// Repeats a worker's step until `stop`, and lets the step in hand finish. A fault is retried for as
/// long as it lasts.
pub async fn repeat(name: &'static str, worker: &mut impl Worker, stop: CancellationToken) {
    let failures = METRICS.step_failures.get_or_create_owned(&[("worker", name)]);
    let mut retries = None;
    while !stop.is_cancelled() {
        match worker.run_once().await {
            Ok(next) => {
                if retries.take().is_some() {
                    tracing::info!(worker = name, "working again");
                }
                match next {
                    Next::Now => tokio::task::yield_now().await,
                    Next::After(pause) => _ = stop.run_until_cancelled(worker.rest(pause)).await,
                    Next::Never => return,
                }
            }
            Err(fault) => {
                failures.inc();
                let pause = retries.get_or_insert_with(backoff).next().unwrap_or(LONGEST_BACKOFF);
                tracing::warn!(worker = name, error = explain(&fault), ?pause, "step failed, will retry");
                stop.run_until_cancelled(tokio::time::sleep(pause)).await;
            }
        }
    }
}
