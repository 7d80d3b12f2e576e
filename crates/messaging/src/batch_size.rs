//! The one way in which background work adapts to a slow database.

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
