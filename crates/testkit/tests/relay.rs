//! The relay on a database that has fewer connections than the relay has tasks.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;
use messaging::clock::Clock;
use messaging::publishing::{
    Completion, LockedOutbox, NewQueues, Outbox, OutboxPage, PageLimit, Queue, Relay, RowState,
};
use messaging::worker::{Next, Worker};
use testkit::memory::{FaultInjector, MemoryBroker};
use time::OffsetDateTime;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};

/// It is longer than a step of the relay.
const QUERY_TIME: Duration = Duration::from_secs(1);

/// An empty outbox, whose calls wait for its only connection.
#[derive(Clone, Default)]
struct OneConnection(Arc<Mutex<()>>);

impl OneConnection {
    async fn query<T: Default>(&self) -> Result<T, Fault> {
        let _connection = self.0.lock().await;
        sleep(QUERY_TIME).await;
        Ok(T::default())
    }
}

#[async_trait]
impl Outbox for OneConnection {
    async fn try_lock(&self) -> Result<Option<Arc<dyn LockedOutbox>>, Fault> {
        Ok(Some(Arc::new(self.clone())))
    }

    async fn wait_for_append(&self, timeout: Duration) -> bool {
        sleep(timeout).await;
        false
    }
}

#[async_trait]
impl LockedOutbox for OneConnection {
    async fn renew(&self) -> Result<(), Fault> {
        self.query().await
    }

    async fn new_queues(&self, _after: i64) -> Result<NewQueues, Fault> {
        self.query().await
    }

    async fn sweep(&self, _after: Option<i64>, _limit: usize) -> Result<Vec<(Queue, RowState)>, Fault> {
        self.query().await
    }

    async fn read(&self, _queues: &[Queue], _limit: PageLimit) -> Result<OutboxPage, Fault> {
        self.query().await
    }

    async fn complete(&self, _completion: &Completion) -> Result<(), Fault> {
        self.query().await
    }
}

struct RuntimeClock(Instant);

impl Clock for RuntimeClock {
    fn now(&self) -> OffsetDateTime {
        OffsetDateTime::UNIX_EPOCH + self.0.elapsed()
    }
}

#[tokio::test(start_paused = true)]
async fn renewing_the_lock_does_not_stop_the_tasks_whose_connection_it_waits_for() {
    let outbox = OneConnection::default();
    let broker = MemoryBroker::new(&[], FaultInjector::default());
    let clock = RuntimeClock(Instant::now());
    let mut relay = Relay::new(Arc::new(outbox.clone()), Arc::new(broker), Arc::new(clock));

    assert_eq!(relay.run_once().await.unwrap(), Next::Now);
    assert!(outbox.0.try_lock().is_err(), "the first step should leave a query running");
    let second_step = timeout(10 * QUERY_TIME, relay.run_once()).await;
    second_step.expect("the relay waits for itself").unwrap();
}
