//! Runs the process's tasks until a signal arrives or one of the tasks fails.

use std::time::Duration;

use crate::health::{Health, Purpose};
use crate::latch::Latch;
use crate::worker::{Worker, repeat};
use anyhow::{Context, Result};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

/// How long tasks may take to stop. We promise to exit within ten seconds, and this leaves a margin.
/// A step that is interrupted loses no data.
const GRACE_PERIOD: Duration = Duration::from_secs(8);

/// When a worker starts, and what depends on it. By default it starts at once, and belongs to no role.
#[derive(Clone, Default)]
pub struct Start {
    purpose: Purpose,
    latches: Vec<Latch>,
}

impl Start {
    pub fn in_role(role: &'static str) -> Self {
        Self { purpose: Purpose { role: Some(role), is_optional: false }, latches: Vec::new() }
    }

    /// The worker also waits until this latch is open.
    #[must_use]
    pub fn after(&self, latch: &Latch) -> Self {
        Self { purpose: self.purpose, latches: [&self.latches[..], std::slice::from_ref(latch)].concat() }
    }

    #[must_use]
    pub fn optional(&self) -> Self {
        Self { purpose: Purpose { is_optional: true, ..self.purpose }, ..self.clone() }
    }

    async fn wait(self) {
        for latch in self.latches {
            latch.wait().await;
        }
    }
}

#[derive(Default)]
pub struct Supervisor {
    tasks: JoinSet<Result<()>>,
    stop: CancellationToken,
    health: Health,
}

impl Supervisor {
    pub fn health(&self) -> Health {
        self.health.clone()
    }

    /// Starts a task. The task may finish, but if it fails or panics, the whole process stops.
    pub fn spawn<F>(&mut self, name: &'static str, task: impl FnOnce(CancellationToken) -> F)
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let task = task(self.stop.clone());
        self.tasks.spawn(async move { task.await.with_context(|| format!("{name} stopped")) });
    }

    /// Waits for the start. Then it builds a worker and repeats its step.
    pub fn repeat<W: Worker + 'static>(
        &mut self,
        name: &'static str,
        start: &Start,
        build_worker: impl FnOnce() -> Result<W> + Send + 'static,
    ) {
        let started = start.clone().wait();
        let health = self.health.register(name, start.purpose);
        self.spawn(name, |stop| async move {
            let is_stopping = stop.run_until_cancelled(started).await.is_none();
            if is_stopping {
                return Ok(());
            }
            let mut worker = build_worker()?;
            repeat(health, &mut worker, stop).await;
            // Dropping a consumer leaves its group. That blocks, for a long time if Kafka is unreachable.
            tokio::task::spawn_blocking(|| drop(worker)).await?;
            Ok(())
        });
    }

    /// Like [`Self::repeat`], for a worker whose step is not worth waiting for. At shutdown it is aborted.
    pub fn repeat_abortable(&mut self, name: &'static str, start: &Start, mut worker: impl Worker + 'static) {
        let started = start.clone().wait();
        let health = self.health.register(name, start.purpose);
        self.spawn(name, |stop| async move {
            let task = tokio::spawn(async move {
                started.await;
                let never_cancelled = CancellationToken::new();
                repeat(health, &mut worker, never_cancelled).await;
            });
            if let Some(outcome) = stop.run_until_cancelled(AbortOnDropHandle::new(task)).await {
                outcome?;
            }
            Ok(())
        });
    }

    /// Runs until a signal arrives or a task fails, and then stops all tasks.
    pub async fn run(mut self, signal: impl Future<Output = ()>) -> Result<()> {
        let outcome = tokio::select! {
            () = signal => Ok(()),
            failure = self.first_failure() => failure,
        };
        tracing::info!("stopping");
        self.stop.cancel();
        let all_tasks_ended = async { while self.tasks.join_next().await.is_some() {} };
        if tokio::time::timeout(GRACE_PERIOD, all_tasks_ended).await.is_err() {
            tracing::warn!("a step did not finish in time; it will be done again after the next start");
        }
        outcome
    }

    async fn first_failure(&mut self) -> Result<()> {
        while let Some(joined) = self.tasks.join_next().await {
            // Joining fails if the task panicked.
            joined.context("a role died")??;
        }
        std::future::pending().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_task_that_panics_stops_the_others_and_fails_the_run() {
        let mut supervisor = Supervisor::default();
        let stop = supervisor.stop.clone();
        supervisor.spawn("finished", |_| async { Ok(()) });
        supervisor.spawn("panicking", |_| async { panic!("a bug") });
        let error = supervisor.run(std::future::pending()).await.unwrap_err();
        assert!(error.to_string().contains("a role died"));
        assert!(stop.is_cancelled());
    }
}
