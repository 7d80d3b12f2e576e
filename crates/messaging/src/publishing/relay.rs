//! Sends the rows of the outbox to Kafka. The relay only makes the calls that [`Scheduler`] asks for.
//!
//! These tasks run at the same time: one tail scan or read, one step of a sweep, one batch for each
//! partition, and one completion.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use kernel::Fault;

use super::discovery::{LINGER_PER_QUEUE, POLL_INTERVAL, Sweep, SweepStep, Tail};
use super::scheduler::{Age, Destination, Scheduler};
use super::tasks::{self, Event, Task};
use super::{Completion, LockedOutbox, Outbox, Publisher, Queue, RowState};
use crate::clock::{Clock, Timer};
use crate::worker::{Next, Worker};

const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(10);
/// A busy relay ends its step after this time, and renews its lock. Its tasks go on in the next step.
const STEP_TIME: Duration = Duration::from_millis(500);

pub struct Relay {
    outbox: Arc<dyn Outbox>,
    publisher: Arc<dyn Publisher>,
    clock: Arc<dyn Clock>,
    state: State,
}

/// All of it can be found again in the outbox, so the relay drops it after a database error.
struct State {
    lock: Option<Arc<dyn LockedOutbox>>,
    scheduler: Scheduler,
    tail: Tail,
    sweep: Sweep,
    tasks: FuturesUnordered<Task>,
    /// Whether a tail scan or a read is running.
    is_querying: bool,
    last_query_was_scan: bool,
    is_sweeping: bool,
    is_completing: bool,
    /// How many of the tasks are sending a probe.
    probes: usize,
    /// The answers that wait for the next completion.
    answers: Vec<(Destination, Completion)>,
}

impl State {
    fn new() -> Self {
        Self {
            lock: None,
            scheduler: Scheduler::default(),
            tail: Tail::new(),
            sweep: Sweep::new(),
            tasks: FuturesUnordered::new(),
            is_querying: false,
            last_query_was_scan: false,
            is_sweeping: false,
            is_completing: false,
            probes: 0,
            answers: Vec::new(),
        }
    }

    /// Probes do not count. A relay that cannot reach Kafka must leave the lock to one that can.
    fn is_idle(&self) -> bool {
        self.tasks.len() == self.probes
    }
}

#[async_trait]
impl Worker for Relay {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let result = self.step().await;
        if result.is_err() {
            self.state = State::new();
        }
        result
    }

    async fn wait(&mut self, pause: Duration) {
        self.state.tail.has_news |= self.outbox.wait_for_append(pause).await;
    }

    /// Without this, the batches that are in flight would be sent again by the next relay.
    async fn finish(&mut self) -> Result<(), Fault> {
        let Some(outbox) = self.state.lock.take() else { return Ok(()) };
        while !self.state.is_idle()
            && let Some(event) = self.state.tasks.next().await
        {
            self.handle(event?);
            self.start_completion(&outbox);
        }
        Ok(())
    }
}

impl Relay {
    pub fn new(outbox: Arc<dyn Outbox>, publisher: Arc<dyn Publisher>, clock: Arc<dyn Clock>) -> Self {
        Self { outbox, publisher, clock, state: State::new() }
    }

    async fn step(&mut self) -> Result<Next, Fault> {
        let Some(outbox) = self.take_or_renew_lock().await? else {
            return Ok(Next::After(LOCK_RETRY_INTERVAL));
        };
        let step = Timer::new(self.clock.now(), STEP_TIME);
        while !step.has_expired(self.clock.now()) {
            while let Some(Some(event)) = self.state.tasks.next().now_or_never() {
                self.handle(event?);
            }
            self.start_query(&outbox);
            self.start_sweep(&outbox);
            self.start_completion(&outbox);
            let has_news = self.state.tail.has_news;
            if self.state.is_idle() && !has_news {
                return Ok(Next::After(POLL_INTERVAL));
            }
            let pause = if has_news { LINGER_PER_QUEUE } else { POLL_INTERVAL };
            tokio::select! {
                biased;
                Some(event) = self.state.tasks.next() => self.handle(event?),
                appended = self.outbox.wait_for_append(pause) => self.state.tail.has_news |= appended,
            }
        }
        self.state.lock = Some(outbox);
        Ok(Next::Now)
    }

    async fn take_or_renew_lock(&mut self) -> Result<Option<Arc<dyn LockedOutbox>>, Fault> {
        let Some(outbox) = self.state.lock.take() else { return self.outbox.try_lock().await };
        // The tasks must go on meanwhile, because they may hold the connections that the renewal waits for.
        let mut renewal = outbox.renew();
        loop {
            tokio::select! {
                biased;
                renewed = &mut renewal => return renewed.map(|()| Some(outbox.clone())),
                Some(event) = self.state.tasks.next() => self.handle(event?),
            }
        }
    }

    fn start_query(&mut self, outbox: &Arc<dyn LockedOutbox>) {
        if !self.state.is_querying
            && let Some(query) = self.next_query(outbox.clone())
        {
            self.state.is_querying = true;
            self.state.tasks.push(query);
        }
    }

    /// A tail scan that is due goes before a read, but never twice in a row. One that is only wanted because
    /// of an append goes last, or steady writers would make the relay scan after every read.
    fn next_query(&mut self, outbox: Arc<dyn LockedOutbox>) -> Option<Task> {
        let State { scheduler, tail, last_query_was_scan, .. } = &mut self.state;
        let now = self.clock.now();
        let is_scan_due = tail.pause.has_expired(now);
        if (*last_query_was_scan || !is_scan_due)
            && let Some(request) = scheduler.next_read(now)
        {
            *last_query_was_scan = false;
            return Some(tasks::read_page(outbox, request));
        }
        if is_scan_due || (tail.has_news && tail.linger.has_expired(now)) {
            *last_query_was_scan = true;
            return Some(tasks::scan_tail(outbox, tail.start_scan(), now));
        }
        None
    }

    /// A sweep can be slow while deleted rows wait for vacuum, so the other queries do not wait for it.
    fn start_sweep(&mut self, outbox: &Arc<dyn LockedOutbox>) {
        let now = self.clock.now();
        if !self.state.is_sweeping && self.state.sweep.is_due(&self.state.tail, now) {
            self.state.is_sweeping = true;
            self.state.tasks.push(tasks::sweep(outbox.clone(), self.state.sweep.after, now));
        }
    }

    /// Stores all the answers that have come since the previous completion started.
    fn start_completion(&mut self, outbox: &Arc<dyn LockedOutbox>) {
        if !self.state.is_completing && !self.state.answers.is_empty() {
            self.state.is_completing = true;
            let answers = std::mem::take(&mut self.state.answers);
            self.state.tasks.push(tasks::complete(outbox.clone(), answers));
        }
    }

    fn handle(&mut self, event: Event) {
        let now = self.clock.now();
        match event {
            Event::TailScanned { found, started } => {
                self.state.is_querying = false;
                self.state.tail.scanned(&found, started, now);
                self.offer(found.queues, Age::New);
            }
            Event::Swept { found, started } => {
                self.state.is_sweeping = false;
                let visited = found.len();
                let last_queue = found.last().map(|(queue, _)| queue.id);
                let sendable = found.into_iter().filter(|(_, state)| *state != RowState::RetryLater);
                let accepted = self.offer(sendable.map(|(queue, _)| queue), Age::Backlog);
                self.state.sweep.stepped(&SweepStep { visited, last_queue, accepted }, started, now);
            }
            Event::PageRead(destination, page) => {
                self.state.is_querying = false;
                if let Some(batch) = self.state.scheduler.page_read(destination, page) {
                    self.state.probes += usize::from(batch.is_probe);
                    self.state.tasks.push(tasks::send(self.publisher.clone(), batch));
                }
            }
            Event::Answered(batch, answer) => {
                self.state.probes -= usize::from(batch.is_probe);
                let destination = batch.destination.clone();
                // After a look-up, the topic's rows have to be found again.
                self.state.tail.has_news |= destination.partition.is_none();
                if let Some(completion) = self.state.scheduler.answered(batch, answer, now) {
                    self.state.answers.push((destination, completion));
                }
            }
            Event::Completed(destinations) => {
                self.state.is_completing = false;
                destinations.iter().for_each(|destination| self.state.scheduler.completed(destination));
            }
        }
    }

    /// Returns how many of the queues the scheduler has accepted.
    fn offer(&mut self, queues: impl IntoIterator<Item = Queue>, age: Age) -> usize {
        let mut accepted = 0;
        for queue in queues {
            let partition = self.publisher.partition_of(&queue.topic, &queue.key);
            accepted += usize::from(self.state.scheduler.offer(queue, partition, age));
        }
        accepted
    }
}
