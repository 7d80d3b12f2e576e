//! Decides when the relay looks for queues that have rows. It has two ways to look.
//!
//! - A *tail scan* reads the newest rows. It finds a new row at once, however large the backlog is.
//! - A *sweep* visits every queue, and then starts again. It finds what a tail scan cannot: an old
//!   backlog, a late commit, and a retry that has become due.

use std::time::Duration;

use time::OffsetDateTime;

use super::NewQueues;
use crate::clock::Timer;

/// How often to look for the rows of other instances, and for retries that are due.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How many queues one step of a sweep visits.
pub(super) const SWEEP_STEP: usize = 1000;
/// Ids are not committed in order, so tail scans go on covering an id for at least this long.
const TAIL_OVERLAP: Duration = Duration::from_millis(250);
/// After a scan, the relay *lingers* this long for each queue that it has found, up to a limit. So an idle relay
/// sends at once. Above 500 queues a second the wait grows to its limit, and the batches become large, which saves
/// the database and the broker far more work than it costs.
pub(super) const LINGER_PER_QUEUE: Duration = Duration::from_millis(2);
const MAX_LINGER: Duration = Duration::from_millis(200);
/// A scan that was slow is followed by a pause of this many times its duration.
const PAUSE_FACTOR: u32 = 10;

pub(super) struct Tail {
    /// The next scan covers the ids above this one.
    after: i64,
    /// It becomes `after` when `overlap` expires.
    next_after: i64,
    overlap: Timer,
    pub(super) pause: Timer,
    pub(super) linger: Timer,
    /// Whether this process has appended a row since the last scan started.
    pub(super) has_news: bool,
}

impl Tail {
    pub(super) fn new() -> Self {
        Self {
            after: 0,
            next_after: 0,
            overlap: Timer::EXPIRED,
            pause: Timer::EXPIRED,
            linger: Timer::EXPIRED,
            has_news: false,
        }
    }

    /// Returns the id after which the scan starts.
    pub(super) fn start_scan(&mut self) -> i64 {
        self.has_news = false;
        self.after
    }

    pub(super) fn scanned(&mut self, found: &NewQueues, started: OffsetDateTime, now: OffsetDateTime) {
        if self.overlap.has_expired(now) {
            self.after = self.next_after;
            self.next_after = found.newest_row.unwrap_or(self.after);
            self.overlap = Timer::new(now, TAIL_OVERLAP);
        }
        let linger = MAX_LINGER.min(LINGER_PER_QUEUE * found.queues.len() as u32);
        self.pause = Timer::new(now, pause_after_scan(started, now).max(linger));
        self.linger = Timer::new(now, linger);
    }
}

pub(super) struct Sweep {
    /// The next step visits the queues whose id is above this one.
    pub(super) after: Option<i64>,
    pause: Timer,
}

/// What one step of a sweep has found.
pub(super) struct SweepStep {
    pub(super) visited: usize,
    pub(super) last_queue: Option<i64>,
    /// How many of the queues the scheduler did not know yet and had room for.
    pub(super) accepted: usize,
}

impl Sweep {
    pub(super) fn new() -> Self {
        Self { after: None, pause: Timer::EXPIRED }
    }

    /// A new round would find the rows for which the tail lingers, so it waits too.
    pub(super) fn is_due(&self, tail: &Tail, now: OffsetDateTime) -> bool {
        self.pause.has_expired(now) && (self.after.is_some() || tail.linger.has_expired(now))
    }

    pub(super) fn stepped(&mut self, step: &SweepStep, started: OffsetDateTime, now: OffsetDateTime) {
        let is_at_end = step.visited < SWEEP_STEP;
        self.after = if is_at_end { None } else { step.last_queue };
        let is_finding_work = !is_at_end && step.accepted > step.visited / 2;
        self.pause =
            if is_finding_work { Timer::EXPIRED } else { Timer::new(now, pause_after_scan(started, now)) };
    }
}

fn pause_after_scan(started: OffsetDateTime, now: OffsetDateTime) -> Duration {
    let duration = Duration::try_from(now - started).unwrap_or_default();
    // The upper limit matters after a scan that had to wait for a locked table.
    (duration * PAUSE_FACTOR).clamp(POLL_INTERVAL, Duration::from_secs(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::publishing::Queue;

    const START: OffsetDateTime = OffsetDateTime::UNIX_EPOCH;

    fn tail_that_found(queue_count: i64) -> Tail {
        let queue = |id| Queue { id, topic: "views".into(), key: [].into() };
        let mut tail = Tail::new();
        tail.scanned(
            &NewQueues { queues: (0..queue_count).map(queue).collect(), newest_row: None },
            START,
            START,
        );
        tail
    }

    #[test]
    fn an_idle_relay_looks_again_at_once_and_a_busy_one_lets_rows_gather() {
        assert!(tail_that_found(0).linger.has_expired(START));

        let busy = tail_that_found(5000);
        let looks = |now| {
            [busy.linger.has_expired(now), busy.pause.has_expired(now), Sweep::new().is_due(&busy, now)]
        };
        assert_eq!(looks(START + MAX_LINGER / 2), [false; 3]);
        assert_eq!(looks(START + MAX_LINGER), [true; 3]);
    }
}
