//! The one way in which background work adapts to a slow database.

use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;

use crate::worker::{Next, Worker};

/// After this many full batches in a row have succeeded, a size that was reduced doubles again.
const SUCCESSES_BEFORE_GROWTH: u32 = 16;

/// How many items a worker takes in one step. A batch that fails is halved, because it may be too large for
/// the database's `statement_timeout`.
pub(crate) struct BatchSize {
    max: usize,
    limit: usize,
    successes: u32,
}

impl BatchSize {
    pub(crate) fn new(max: usize) -> Self {
        Self { max, limit: max, successes: 0 }
    }

    pub(crate) fn limit(&self) -> usize {
        self.limit
    }

    /// Learns from the result of a batch with `size` items.
    pub(crate) fn adjust<T, E>(&mut self, size: usize, result: &Result<T, E>) {
        if result.is_err() {
            self.limit = size.div_ceil(2).max(1);
            self.successes = 0;
        } else if size >= self.limit {
            self.successes += 1;
            if self.successes == SUCCESSES_BEFORE_GROWTH {
                self.limit = self.max.min(self.limit * 2);
                self.successes = 0;
            }
        }
    }
}

/// Background work on rows. Any number of instances may run it.
#[async_trait]
pub trait BatchJob: Send + Sized {
    const MAX_BATCH: usize;
    /// The pause after a batch that has left no work.
    const INTERVAL: Duration;
    /// The pause after a batch that has left more work.
    const BREAK: Duration = Duration::ZERO;

    /// Handles up to `limit` rows, and returns whether more are waiting.
    async fn run_batch(&mut self, limit: usize) -> Result<bool, Fault>;

    fn into_worker(self) -> impl Worker {
        Batched { job: self, size: BatchSize::new(Self::MAX_BATCH) }
    }
}

struct Batched<Job> {
    job: Job,
    size: BatchSize,
}

#[async_trait]
impl<Job: BatchJob> Worker for Batched<Job> {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let limit = self.size.limit();
        let has_more = self.job.run_batch(limit).await;
        if !matches!(has_more, Ok(false)) {
            self.size.adjust(limit, &has_more);
        }
        Ok(Next::After(if has_more? { Job::BREAK } else { Job::INTERVAL }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs 200 full batches, of which those above `largest_that_fits` fail. Returns how many failed.
    fn run(size: &mut BatchSize, largest_that_fits: usize) -> usize {
        let failed = (0..200).filter(|_| {
            let result = if size.limit() <= largest_that_fits { Ok(()) } else { Err(()) };
            size.adjust(size.limit(), &result);
            result.is_err()
        });
        failed.count()
    }

    #[test]
    fn it_shrinks_until_batches_fit_and_grows_back_later() {
        let mut size = BatchSize::new(20_000);
        assert!(run(&mut size, 700) < 20);
        assert!([625, 1250].contains(&size.limit()));
        assert_eq!(run(&mut size, usize::MAX), 0);
        assert_eq!(size.limit(), 20_000);
    }
}
