//! The metrics, log lines and spans of a lane.

use std::time::{Instant, SystemTime};

use telemetry::METRICS;
use telemetry::traces::{ConsumerSpan, TRACEPARENT};

use crate::consuming::{Handled, Partition, Record};

/// Under a backlog, a span for every record would cost more than it tells.
const MAX_SPANS_PER_BATCH: usize = 200;

pub(super) struct LaneReport {
    consumer: &'static str,
}

impl LaneReport {
    pub(super) fn new(consumer: &'static str) -> Self {
        // An alert on an increase needs its series to exist at zero first.
        METRICS.records_lost.get_or_create_owned(&[("consumer", consumer)]);
        METRICS.log_changes.get_or_create_owned(&[("consumer", consumer)]);
        METRICS.rewinds.get_or_create_owned(&[("consumer", consumer)]);
        Self { consumer }
    }

    /// `records` are those of the batch's last delivery, and `size` counts the gathered ones too.
    pub(super) fn batch(
        &self,
        size: usize,
        records: &[Record],
        Handled { applied, letters }: &Handled,
        began: Instant,
    ) {
        let consumer = self.consumer;
        let repeats = size - applied - letters.len();
        for (outcome, count) in [("applied", *applied), ("repeat", repeats), ("dead_letter", letters.len())] {
            METRICS
                .records
                .get_or_create(&[("consumer", consumer), ("outcome", outcome)])
                .inc_by(count as u64);
        }
        if size > 0 {
            let seconds = began.elapsed().as_secs_f64();
            METRICS.batch_seconds.get_or_create(&[("consumer", consumer)]).observe(seconds);
        }
        // A letter's detail quotes its record, and a log cannot be erased.
        if let Some((record, poison)) = letters.first() {
            tracing::error!(
                consumer,
                count = letters.len(),
                partition = %record.partition,
                offset = record.offset,
                code = poison.code,
                "records became dead letters; this is the first of them, and `dlq list` has the details"
            );
        }
        self.trace_batch(records, began);
    }

    fn trace_batch(&self, records: &[Record], began: Instant) {
        let began = SystemTime::now() - began.elapsed();
        let traced = records.iter().filter(|record| record.text_header(TRACEPARENT).is_some());
        for record in traced.take(MAX_SPANS_PER_BATCH) {
            let span = ConsumerSpan {
                consumer: self.consumer,
                topic: record.partition.topic.clone(),
                partition: record.partition.index,
                offset: record.offset,
                began,
            };
            span.end(|name| record.text_header(name));
        }
    }

    pub(super) fn rewind(&self, partition: &Partition, offset: i64) {
        let consumer = self.consumer;
        METRICS.rewinds.get_or_create(&[("consumer", consumer)]).inc();
        tracing::warn!(consumer, %partition, offset, "the database is behind; reading again from its offset");
    }

    pub(super) fn log_changed(&self, partition: &Partition) {
        let consumer = self.consumer;
        METRICS.log_changes.get_or_create(&[("consumer", consumer)]).inc();
        tracing::error!(
            consumer,
            %partition,
            "the partition no longer holds the last record that was applied; reading it again from the start"
        );
    }

    pub(super) fn stalled(&self, partition: &Partition) {
        let consumer = self.consumer;
        tracing::warn!(consumer, %partition, "records are waiting but none arrives; joining the group again");
    }

    pub(super) fn lost(&self, partition: &Partition, from: i64, lost: i64) {
        let consumer = self.consumer;
        METRICS.records_lost.get_or_create(&[("consumer", consumer)]).inc_by(lost.unsigned_abs());
        tracing::error!(consumer, %partition, from, lost, "retention removed records before they were read");
    }
}
