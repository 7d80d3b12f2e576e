//! Background work. Each activity is written as one short step, and [`repeat`] runs it in a loop.

use std::time::Duration;

use async_trait::async_trait;
use backon::{BackoffBuilder, ExponentialBuilder};
use kernel::{Fault, explain};
use telemetry::METRICS;
use tokio_util::sync::CancellationToken;

use crate::health::WorkerHealth;

const MIN_BACKOFF: Duration = Duration::from_millis(50);
const MAX_BACKOFF: Duration = Duration::from_secs(4);

/// When a worker wants its next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Now,
    /// Like `Now`, but the step has not shown whether an earlier failure is over.
    Undecided,
    After(Duration),
    /// The work is finished.
    Never,
}

#[async_trait]
pub trait Worker: Send {
    /// Does a limited amount of work. The step may be dropped at any `await`, as in a crash, and that
    /// must lose nothing.
    async fn run_once(&mut self) -> Result<Next, Fault>;

    /// Waits between two steps. A worker that can be notified of new work returns early.
    async fn wait(&mut self, pause: Duration) {
        tokio::time::sleep(pause).await;
    }

    /// Ends the work that the last step has left running. It is called once, at shutdown.
    async fn finish(&mut self) -> Result<(), Fault> {
        Ok(())
    }
}

/// The growing pauses between attempts at something that keeps failing. The sequence never ends.
pub fn backoff() -> impl Iterator<Item = Duration> + Send {
    ExponentialBuilder::new()
        .with_min_delay(MIN_BACKOFF)
        // The jitter can double a pause.
        .with_max_delay(MAX_BACKOFF / 2)
        .with_jitter()
        .without_max_times()
        .build()
}

/// Repeats a worker's step until `stop` is cancelled, and then lets the current step finish.
/// A step that fails is retried without limit.
pub async fn repeat(health: WorkerHealth, worker: &mut impl Worker, stop: CancellationToken) {
    let name = health.name;
    health.started();
    let failures = METRICS.step_failures.get_or_create_owned(&[("worker", name)]);
    let mut retry_pauses = None;
    while !stop.is_cancelled() {
        match worker.run_once().await {
            Ok(next) => {
                if next != Next::Undecided && retry_pauses.take().is_some() {
                    health.recovered();
                    tracing::info!(worker = name, "working again");
                }
                match next {
                    Next::Now | Next::Undecided => tokio::task::yield_now().await,
                    Next::After(pause) => _ = stop.run_until_cancelled(worker.wait(pause)).await,
                    Next::Never => return,
                }
            }
            Err(fault) => {
                failures.inc();
                let pause = retry_pauses.get_or_insert_with(backoff).next().unwrap_or(MAX_BACKOFF);
                let error = explain(&fault);
                tracing::warn!(worker = name, error, "step failed, will retry");
                health.failed(error);
                stop.run_until_cancelled(tokio::time::sleep(pause)).await;
            }
        }
    }
    if let Err(fault) = worker.finish().await {
        tracing::warn!(worker = name, error = explain(&fault), "could not finish the last step");
    }
}
