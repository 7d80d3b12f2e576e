//! The order of a lane's calls.

use std::sync::Mutex;

use contracts::Fields;
use futures_util::stream;
use mockall::Sequence;
use mockall::predicate::eq;

use super::*;
use crate::consuming::history::MockTopicReader;
use crate::consuming::ports::{MockConsumerProgress, MockSubscription};
use crate::consuming::{Batch, Committed, Decoder, Inbox, Partition, Poison, Record, handler};

fn partition() -> Partition {
    Partition { topic: "views".into(), index: 0 }
}

fn at(offset: i64) -> Offsets {
    Offsets::from([(partition(), offset)])
}

fn record(offset: i64) -> Record {
    Record {
        partition: partition(),
        offset,
        timestamp: 0,
        key: None,
        value: Some(b"{}".into()),
        headers: vec![],
    }
}

/// The event of a record is its offset.
struct OffsetDecoder;

impl Decoder for OffsetDecoder {
    type Event = i64;

    fn decode(&self, record: &Record, _: &Fields<'_>) -> Result<i64, Poison> {
        Ok(record.offset)
    }
}

#[derive(Debug, Default, PartialEq)]
struct Stored {
    events: Vec<i64>,
    letters: Vec<Record>,
    next_offset: i64,
}

struct ScriptedInbox {
    /// It gives the answer to a batch that is not stored.
    refuse: fn(&Batch<'_, i64>) -> Option<Result<Committed, Fault>>,
    stored: Mutex<Stored>,
}

#[async_trait]
impl Inbox<i64> for ScriptedInbox {
    async fn commit(&self, batch: Batch<'_, i64>) -> Result<Committed, Fault> {
        (self.refuse)(&batch).unwrap_or_else(|| {
            let mut stored = self.stored.lock().unwrap();
            stored.events.extend(batch.events);
            stored.letters.extend(batch.letters.iter().map(|(record, _)| record.clone()));
            stored.next_offset = batch.ranges.first().map_or(stored.next_offset, |range| range.next);
            Ok(Committed::Applied { new: batch.events.len() })
        })
    }
}

/// A lane that is assigned offset 10. It gathers the records 10 and 11, and commits them together with record 12.
struct Scene {
    order: Sequence,
    subscription: MockSubscription,
    reader: MockTopicReader,
    inbox: Arc<ScriptedInbox>,
}

impl Scene {
    fn new(refuse: fn(&Batch<'_, i64>) -> Option<Result<Committed, Fault>>) -> Self {
        let mut order = Sequence::new();
        let mut subscription = MockSubscription::new();
        subscription.expect_low_watermark().return_const(0);
        subscription.expect_check_access().returning(|| Ok(()));
        subscription
            .expect_poll()
            .once()
            .in_sequence(&mut order)
            .return_once(|_| Ok(Polled::Assigned(at(10))));
        subscription
            .expect_seek()
            .with(eq(partition()), eq(10))
            .once()
            .in_sequence(&mut order)
            .return_const(());
        for (offsets, has_backlog) in [(10..12, true), (12..13, false)] {
            let reached = at(offsets.end);
            let delivery = Delivery {
                records: offsets.map(record).collect(),
                reached,
                has_backlog,
                was_interrupted: false,
            };
            subscription
                .expect_poll()
                .once()
                .in_sequence(&mut order)
                .return_once(|_| Ok(Polled::Delivered(delivery)));
        }
        let inbox = Arc::new(ScriptedInbox { refuse, stored: Mutex::default() });
        Self { order, subscription, reader: MockTopicReader::new(), inbox }
    }

    /// By then, the inbox must hold exactly this.
    fn expect_acknowledgement(&mut self, expected: Stored) {
        let inbox = self.inbox.clone();
        let check = move |_: &Offsets| assert_eq!(*inbox.stored.lock().unwrap(), expected);
        self.subscription
            .expect_acknowledge()
            .with(eq(at(13)))
            .once()
            .in_sequence(&mut self.order)
            .returning(check);
    }

    fn expect_seek(&mut self, offset: i64) {
        self.subscription.expect_seek().with(eq(partition()), eq(offset)).times(1..).return_const(());
    }

    fn expect_fetch_of_record_10(&mut self, found: Record) {
        let fetch = self.reader.expect_read().with(eq(PartitionRanges::from([(partition(), 10..11)])));
        fetch.once().return_once(|_| Ok(Box::pin(stream::iter([Ok(vec![found])]))));
    }

    async fn run(self) -> Result<Next, Fault> {
        let mut progress = MockConsumerProgress::new();
        progress.expect_checkpoints().returning(|_| Ok(BTreeMap::new()));
        let consumer = TopicConsumer {
            progress: Arc::new(progress),
            name: "views",
            role: "views",
            topics: vec![],
            freshness: time::Duration::MINUTE,
            follows: None,
            may_join_late: false,
            max_batch: 100,
            is_paced: false,
            handler: handler(OffsetDecoder, self.inbox),
        };
        let clock = Arc::new(OffsetDateTime::UNIX_EPOCH);
        let mut lane = Lane::new(consumer, Box::new(self.subscription), Arc::new(self.reader), clock);
        lane.run_once().await?;
        lane.run_once().await?;
        lane.run_once().await
    }
}

fn refuse_event_10(batch: &Batch<'_, i64>) -> Option<Result<Committed, Fault>> {
    batch.events.contains(&10).then(|| Err(Fault::BadData("out of range".into())))
}

#[tokio::test]
async fn offsets_move_after_the_commit() {
    let mut scene = Scene::new(|_| None);
    scene.expect_acknowledgement(Stored { events: vec![10, 11, 12], letters: vec![], next_offset: 13 });
    assert!(scene.run().await.is_ok());
}

#[tokio::test]
async fn a_failed_write_moves_no_offset_and_all_that_was_gathered_is_read_again() {
    let mut scene = Scene::new(|_| Some(Err(Fault::unavailable("PostgreSQL", "gone"))));
    scene.expect_seek(10);
    assert!(scene.run().await.is_err());
}

#[tokio::test]
async fn a_database_that_is_behind_sends_the_lane_back_to_its_offset() {
    let mut scene = Scene::new(|_| Some(Ok(Committed::Behind(at(4)))));
    scene.expect_seek(4);
    assert!(scene.run().await.is_ok());
}

#[tokio::test]
async fn a_gathered_event_that_the_store_refuses_becomes_a_letter_with_its_record() {
    let mut scene = Scene::new(refuse_event_10);
    scene.expect_fetch_of_record_10(record(10));
    scene.expect_acknowledgement(Stored { events: vec![11, 12], letters: vec![record(10)], next_offset: 13 });
    assert!(scene.run().await.is_ok());
}

#[tokio::test]
async fn the_search_for_refused_events_gives_up_on_a_batch_that_has_thousands() {
    let refuse = |batch: &Batch<'_, i64>| {
        batch.events.iter().any(|&event| event <= 2000).then(|| Err(Fault::BadData("out of range".into())))
    };
    let inbox = Arc::new(ScriptedInbox { refuse, stored: Mutex::default() });
    let mut batch = handler(OffsetDecoder, inbox.clone()).begin("views");
    batch.add(&Vec::from_iter((0..5000).map(record)));
    let outcome = batch.commit(&[], RecordSource::Kafka(&MockTopicReader::new())).await;
    assert!(matches!(outcome, Err(Fault::BadData(_))));
    assert_eq!(*inbox.stored.lock().unwrap(), Stored::default());
}

#[tokio::test]
async fn no_offset_moves_if_another_record_has_the_offset_of_the_refused_event() {
    let mut scene = Scene::new(refuse_event_10);
    scene.expect_fetch_of_record_10(Record { timestamp: 1, ..record(10) });
    scene.expect_seek(10);
    assert!(scene.run().await.is_err());
}

#[tokio::test]
async fn a_gathered_event_whose_letter_was_discarded_is_left_out() {
    let mut scene = Scene::new(|batch| {
        let discarded = [crate::consuming::RecordId::of(&record(11))].into();
        batch.may_have_discarded.then_some(Ok(Committed::HasDiscarded(discarded)))
    });
    scene.expect_acknowledgement(Stored { events: vec![10, 12], letters: vec![], next_offset: 13 });
    assert!(scene.run().await.is_ok());
}
