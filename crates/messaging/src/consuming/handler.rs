//! Decodes the records of a batch, and commits it.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use contracts::Fields;
use futures_util::TryStreamExt;
use kernel::{Fault, explain};
use telemetry::METRICS;

use super::{
    Batch, Committed, Decoder, Inbox, OffsetRange, Offsets, Partition, Poison, Record, RecordId, RecordSource,
};

const VERSION_WARNING_INTERVAL: Duration = Duration::from_secs(600);
/// Each refused event costs about two transactions, and a lane that does not poll for a minute loses its partitions. A
/// batch with more of them fails, so that the lane halves it.
const MAX_REFUSED_EVENTS: usize = 2000;

/// A decoder and an inbox together. The trait hides the type of their events.
pub trait BatchHandler: Send + Sync {
    fn begin(self: Arc<Self>, consumer: &'static str) -> Box<dyn OpenBatch>;
}

/// The events and the dead letters of a batch that is not committed yet. Dropping it changes nothing.
#[async_trait]
pub trait OpenBatch: Send + Sync {
    /// Decodes the records. It keeps only those that must become dead letters, because an event is far smaller.
    fn add(&mut self, records: &[Record]);

    fn letter_count(&self) -> usize;

    /// Applies the events, stores the dead letters, and moves the stored offsets over `ranges`.
    async fn commit(
        self: Box<Self>,
        ranges: &[OffsetRange],
        source: RecordSource<'_>,
    ) -> Result<BatchOutcome, Fault>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BatchOutcome {
    Handled(Handled),
    /// See [`Committed::Behind`].
    Behind(Offsets),
}

/// What became of the records of a committed batch. Those that are not counted here were repeats.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Handled {
    pub applied: usize,
    pub letters: Vec<(RecordId, Poison)>,
}

pub fn handler<D: Decoder>(decoder: D, inbox: Arc<dyn Inbox<D::Event>>) -> Arc<dyn BatchHandler> {
    Arc::new(Handler { decoder, inbox, last_version_warning: Mutex::new(None) })
}

struct Handler<D: Decoder> {
    decoder: D,
    inbox: Arc<dyn Inbox<D::Event>>,
    last_version_warning: Mutex<Option<Instant>>,
}

impl<D: Decoder> BatchHandler for Handler<D> {
    fn begin(self: Arc<Self>, consumer: &'static str) -> Box<dyn OpenBatch> {
        Box::new(DecodedBatch {
            handler: self,
            consumer,
            events: Vec::new(),
            origins: Origins::default(),
            letters: Vec::new(),
        })
    }
}

impl<D: Decoder> Handler<D> {
    fn report_unknown_versions(&self, consumer: &'static str, count: u64) {
        METRICS.unknown_versions.get_or_create(&[("consumer", consumer)]).inc_by(count);
        let mut last_warning = self.last_version_warning.lock().unwrap_or_else(PoisonError::into_inner);
        if count > 0 && last_warning.is_none_or(|at| at.elapsed() > VERSION_WARNING_INTERVAL) {
            *last_warning = Some(Instant::now());
            tracing::warn!(
                consumer,
                count,
                "ContractVersion is missing or not 1; such events are still applied"
            );
        }
    }
}

/// The record of each event. It is stored in runs of one partition, because a batch has many thousands.
#[derive(Default)]
struct Origins(Vec<(Partition, Vec<(i64, i64)>)>);

impl Origins {
    fn push(&mut self, Record { partition, offset, timestamp, .. }: &Record) {
        match self.0.last_mut() {
            Some((last, run)) if last == partition => run.push((*offset, *timestamp)),
            _ => self.0.push((partition.clone(), vec![(*offset, *timestamp)])),
        }
    }

    fn ids(&self) -> Vec<RecordId> {
        let mut ids = Vec::new();
        for (partition, run) in &self.0 {
            ids.extend(run.iter().map(|&(offset, timestamp)| RecordId {
                partition: partition.clone(),
                offset,
                timestamp,
            }));
        }
        ids
    }
}

struct DecodedBatch<D: Decoder> {
    handler: Arc<Handler<D>>,
    consumer: &'static str,
    events: Vec<D::Event>,
    origins: Origins,
    letters: Vec<(Record, Poison)>,
}

#[async_trait]
impl<D: Decoder> OpenBatch for DecodedBatch<D> {
    fn add(&mut self, records: &[Record]) {
        let mut unknown_versions = 0;
        for record in records {
            let event = Fields::parse(record.value.as_deref()).map_err(Poison::from).and_then(|fields| {
                let event = self.handler.decoder.decode(record, &fields)?;
                unknown_versions += u64::from(!fields.has_known_version());
                Ok(event)
            });
            match event {
                Ok(event) => {
                    self.events.push(event);
                    self.origins.push(record);
                }
                Err(poison) if D::MAKES_DEAD_LETTERS => self.letters.push((record.clone(), poison)),
                Err(_) => {}
            }
        }
        self.handler.report_unknown_versions(self.consumer, unknown_versions);
    }

    fn letter_count(&self) -> usize {
        self.letters.len()
    }

    async fn commit(
        mut self: Box<Self>,
        ranges: &[OffsetRange],
        source: RecordSource<'_>,
    ) -> Result<BatchOutcome, Fault> {
        let mut discarded = HashSet::new();
        let mut committed =
            self.handler.inbox.commit(Batch { may_have_discarded: true, ..self.whole(ranges) }).await;
        if let Ok(Committed::HasDiscarded(records)) = committed {
            discarded = records;
            let mut ids = self.origins.ids().into_iter();
            self.events.retain(|_| ids.next().is_some_and(|id| !discarded.contains(&id)));
            self.letters.retain(|(record, _)| !discarded.contains(&RecordId::of(record)));
            committed = self.handler.inbox.commit(self.whole(ranges)).await;
        }

        let mut handled = Handled::default();
        if let Err(Fault::BadData(_)) = committed {
            let mut ids = self.origins.ids();
            ids.retain(|id| !discarded.contains(id));
            handled = self.apply_in_parts(&ids).await?;
            self.store_letters(&handled.letters, source).await?;
            committed = self.handler.inbox.commit(Batch { events: &[], ..self.whole(ranges) }).await;
        }
        match committed? {
            Committed::Applied { new } => handled.applied += new,
            Committed::Behind(stored) => return Ok(BatchOutcome::Behind(stored)),
            Committed::HasDiscarded(_) => unreachable!("only the first attempt looks for discarded records"),
        }
        handled
            .letters
            .extend(self.letters.into_iter().map(|(record, poison)| (RecordId::of(&record), poison)));
        Ok(BatchOutcome::Handled(handled))
    }
}

impl<D: Decoder> DecodedBatch<D> {
    fn whole<'a>(&'a self, ranges: &'a [OffsetRange]) -> Batch<'a, D::Event> {
        Batch {
            consumer: self.consumer,
            events: &self.events,
            letters: &self.letters,
            ranges,
            may_have_discarded: false,
        }
    }

    /// No offset moves, so after a crash the records are only delivered again.
    async fn commit_part(&self, events: &[D::Event], letters: &[(Record, Poison)]) -> Result<usize, Fault> {
        match self.handler.inbox.commit(Batch { events, letters, ..self.whole(&[]) }).await? {
            Committed::Applied { new } => Ok(new),
            _ => unreachable!("a batch without ranges checks no offset"),
        }
    }

    /// Finds the events that cause a data error, by committing ever smaller halves of the batch in order. The others are
    /// applied. `ids` has the record of each event.
    async fn apply_in_parts(&self, ids: &[RecordId]) -> Result<Handled, Fault> {
        let mut handled = Handled::default();
        // Each part comes with the index of its first event.
        let mut parts = vec![(0, self.events.as_slice())];
        while let Some((start, events)) = parts.pop() {
            match self.commit_part(events, &[]).await {
                Ok(new) => handled.applied += new,
                Err(fault) if handled.letters.len() == MAX_REFUSED_EVENTS => return Err(fault),
                Err(fault @ Fault::BadData(_)) if events.len() == 1 => {
                    handled.letters.push((ids[start].clone(), Poison::malformed(explain(&fault))));
                }
                Err(Fault::BadData(_)) if events.len() > 1 => {
                    let (first_half, second_half) = events.split_at(events.len() / 2);
                    parts.push((start + first_half.len(), second_half));
                    parts.push((start, first_half));
                }
                Err(fault) => return Err(fault),
            }
        }
        Ok(handled)
    }

    /// Fetches the records of the refused events again, and makes them dead letters.
    async fn store_letters(
        &self,
        refused: &[(RecordId, Poison)],
        source: RecordSource<'_>,
    ) -> Result<(), Fault> {
        let mut missing = HashMap::from_iter(refused.iter().cloned());
        let mut stream = source.read(&missing);
        while let Some(records) = stream.try_next().await? {
            let with_reason = |record| missing.remove(&RecordId::of(&record)).map(|poison| (record, poison));
            self.commit_part(&[], &Vec::from_iter(records.into_iter().filter_map(with_reason))).await?;
        }
        match missing.keys().next() {
            Some(RecordId { partition, offset, .. }) => Err(Fault::unavailable(
                "Kafka",
                format!("{partition} no longer has its record at offset {offset}"),
            )),
            None => Ok(()),
        }
    }
}
