//! Decodes a batch of records and commits it.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use contracts::Fields;
use kernel::{Fault, explain};
use telemetry::METRICS;

use super::RecordId;
use super::{Batch, Committed, Decoder, Gathered, Inbox, OffsetRange, Offsets, Poison, Record};

const VERSION_WARNING_INTERVAL: Duration = Duration::from_secs(600);

/// A decoder and an inbox together. The trait hides the type of their events.
#[cfg_attr(test, mockall::automock)]
#[async_trait]
pub trait BatchHandler: Send + Sync {
    /// Adds the events of the records to `gathered`. If one of them must become a dead letter, it adds nothing and
    /// returns `false`, because a letter needs its record.
    fn gather(&self, consumer: &'static str, gathered: &mut Gathered, records: &[Record]) -> bool;

    /// Applies the gathered events, applies each record or makes it a dead letter, and moves the stored offsets
    /// over `ranges`.
    async fn handle(
        &self,
        consumer: &'static str,
        gathered: Gathered,
        records: &[Record],
        ranges: &[OffsetRange],
    ) -> Result<BatchOutcome, Fault>;

    /// How many of the records cannot be decoded. It writes nothing.
    fn count_poison(&self, records: &[Record]) -> usize;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BatchOutcome {
    Handled(Handled),
    /// See [`Committed::Behind`].
    Behind(Offsets),
    /// Nothing was written. An event must be left out, and only its record could tell which, but that may be among
    /// the gathered ones.
    NeedsRecords,
}

/// What became of the records of a committed batch. Those that are not counted here were repeats.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Handled {
    pub applied: usize,
    /// The dead letters, by their index among the records that were not gathered.
    pub poison: BTreeMap<usize, Poison>,
}

pub fn handler<D: Decoder>(decoder: D, inbox: impl Inbox<D::Event> + 'static) -> Arc<dyn BatchHandler> {
    Arc::new(Handler { decoder, inbox: Box::new(inbox), last_version_warning: Mutex::new(None) })
}

struct Handler<D: Decoder> {
    decoder: D,
    inbox: Box<dyn Inbox<D::Event>>,
    last_version_warning: Mutex<Option<Instant>>,
}

struct Decoded<Event> {
    events: Vec<Event>,
    /// For each event, the index of the record that it came from.
    record_indexes: Vec<usize>,
    poison: BTreeMap<usize, Poison>,
    may_have_discarded: bool,
    unknown_versions: u64,
}

#[async_trait]
impl<D: Decoder> BatchHandler for Handler<D> {
    fn gather(&self, consumer: &'static str, gathered: &mut Gathered, records: &[Record]) -> bool {
        let decoded = self.decode(records, &HashSet::new());
        if !decoded.poison.is_empty() {
            return false;
        }
        self.report_unknown_versions(consumer, decoded.unknown_versions);
        gathered.add(decoded.events, records.len());
        true
    }

    async fn handle(
        &self,
        consumer: &'static str,
        mut gathered: Gathered,
        records: &[Record],
        ranges: &[OffsetRange],
    ) -> Result<BatchOutcome, Fault> {
        let mut decoded = self.decode(records, &HashSet::new());
        self.report_unknown_versions(consumer, decoded.unknown_versions);
        let mut events = gathered.take_events();
        events.append(&mut decoded.events);
        decoded.events = events;

        let mut applied_in_parts = 0;
        let mut committed = self.commit(consumer, records, &decoded, ranges).await;
        if !gathered.is_empty()
            && matches!(committed, Ok(Committed::HasDiscarded(_)) | Err(Fault::BadData(_)))
        {
            return Ok(BatchOutcome::NeedsRecords);
        }
        if let Ok(Committed::HasDiscarded(discarded)) = &committed {
            decoded = self.decode(records, discarded);
            committed = self.commit(consumer, records, &decoded, ranges).await;
        }
        if matches!(committed, Err(Fault::BadData(_))) {
            decoded.may_have_discarded = false;
            applied_in_parts = self.apply_in_parts(consumer, &mut decoded).await?;
            committed = self.commit(consumer, records, &decoded, ranges).await;
        }
        Ok(match committed? {
            Committed::Applied { new } => {
                BatchOutcome::Handled(Handled { applied: applied_in_parts + new, poison: decoded.poison })
            }
            Committed::Behind(stored) => BatchOutcome::Behind(stored),
            Committed::HasDiscarded(_) => unreachable!("only the first attempt looks for discarded records"),
        })
    }

    fn count_poison(&self, records: &[Record]) -> usize {
        self.decode(records, &HashSet::new()).poison.len()
    }
}

impl<D: Decoder> Handler<D> {
    fn decode(&self, records: &[Record], discarded: &HashSet<RecordId>) -> Decoded<D::Event> {
        let mut decoded = Decoded {
            events: Vec::with_capacity(records.len()),
            record_indexes: Vec::with_capacity(records.len()),
            poison: BTreeMap::new(),
            may_have_discarded: discarded.is_empty(),
            unknown_versions: 0,
        };
        for (index, record) in records.iter().enumerate() {
            if !discarded.is_empty() && discarded.contains(&RecordId::of(record)) {
                continue;
            }
            let event = Fields::parse(record.value.as_deref()).map_err(Poison::from).and_then(|fields| {
                let event = self.decoder.decode(record, &fields)?;
                decoded.unknown_versions += u64::from(!fields.has_known_version());
                Ok(event)
            });
            match event {
                Ok(event) => {
                    decoded.events.push(event);
                    decoded.record_indexes.push(index);
                }
                Err(poison) if D::MAKES_DEAD_LETTERS => {
                    decoded.poison.insert(index, poison);
                }
                Err(_) => {}
            }
        }
        decoded
    }

    async fn commit(
        &self,
        consumer: &'static str,
        records: &[Record],
        decoded: &Decoded<D::Event>,
        ranges: &[OffsetRange],
    ) -> Result<Committed, Fault> {
        let letters: Vec<_> =
            decoded.poison.iter().map(|(&index, poison)| (&records[index], poison)).collect();
        let Decoded { ref events, may_have_discarded, .. } = *decoded;
        self.inbox.commit(Batch { consumer, events, letters: &letters, ranges, may_have_discarded }).await
    }

    /// Finds the events that cause a data error, by committing ever smaller halves of the batch in order.
    /// Those events become poison, and the others are applied and removed from `decoded`.
    ///
    /// No offset moves here, so after a crash the records are only delivered again.
    async fn apply_in_parts(
        &self,
        consumer: &'static str,
        decoded: &mut Decoded<D::Event>,
    ) -> Result<usize, Fault> {
        let all_events = std::mem::take(&mut decoded.events);
        let mut applied = 0;
        // Each part comes with the index of its first event.
        let mut parts = vec![(0, all_events.as_slice())];
        while let Some((start, events)) = parts.pop() {
            let part = Batch { consumer, events, letters: &[], ranges: &[], may_have_discarded: false };
            match self.inbox.commit(part).await {
                Ok(Committed::Applied { new }) => applied += new,
                Ok(_) => unreachable!("a batch without ranges checks no offset"),
                Err(fault @ Fault::BadData(_)) if events.len() == 1 => {
                    decoded.poison.insert(decoded.record_indexes[start], Poison::malformed(explain(&fault)));
                }
                Err(Fault::BadData(_)) if events.len() > 1 => {
                    let (first_half, second_half) = events.split_at(events.len() / 2);
                    parts.push((start + first_half.len(), second_half));
                    parts.push((start, first_half));
                }
                Err(fault) => return Err(fault),
            }
        }
        Ok(applied)
    }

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
