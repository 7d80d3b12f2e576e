//! The calls that the relay makes. Each is a task that owns its arguments, so it can outlive a step.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use kernel::{Fault, explain};
use telemetry::METRICS;
use time::OffsetDateTime;

use super::discovery::SWEEP_STEP;
use super::scheduler::{Batch, Destination, ReadRequest};
use super::{
    Completion, DeliveryMode, LockedOutbox, NewQueues, OutboxPage, OutgoingRecord, Publisher, Queue,
    RefusedRow, RowState, SendError,
};

pub(super) type Task = BoxFuture<'static, Result<Event, Fault>>;

/// The result of a task.
pub(super) enum Event {
    TailScanned { found: NewQueues, started: OffsetDateTime },
    Swept { found: Vec<(Queue, RowState)>, started: OffsetDateTime },
    PageRead(Destination, OutboxPage),
    Answered(Batch, Result<(), SendError>),
    Completed(Vec<Destination>),
}

pub(super) fn scan_tail(outbox: Arc<dyn LockedOutbox>, after: i64, started: OffsetDateTime) -> Task {
    Box::pin(async move { Ok(Event::TailScanned { found: outbox.new_queues(after).await?, started }) })
}

pub(super) fn sweep(outbox: Arc<dyn LockedOutbox>, after: Option<i64>, started: OffsetDateTime) -> Task {
    Box::pin(async move { Ok(Event::Swept { found: outbox.sweep(after, SWEEP_STEP).await?, started }) })
}

pub(super) fn read_page(outbox: Arc<dyn LockedOutbox>, request: ReadRequest) -> Task {
    Box::pin(async move {
        let page = outbox.read(&request.queues, request.limit).await?;
        Ok(Event::PageRead(request.destination, page))
    })
}

pub(super) fn send(publisher: Arc<dyn Publisher>, batch: Batch) -> Task {
    Box::pin(async move {
        let answer = match (batch.destination.partition, &batch.rows[..]) {
            (None, _) => publisher.look_up(&batch.destination.topic).await,
            (Some(partition), [row]) if row.mode == DeliveryMode::DeadLetter => {
                send_shrinking(&*publisher, partition, &row.record).await
            }
            (Some(partition), rows) => {
                publisher.send(partition, &Vec::from_iter(rows.iter().map(|row| &row.record))).await
            }
        };
        if let Err(SendError::Unavailable(reason)) = &answer {
            report_outage(&batch.destination, reason);
        }
        Ok(Event::Answered(batch, answer))
    })
}

/// Sends the copy of a dead letter. If it is too large, it loses its value, and then its key.
async fn send_shrinking(
    publisher: &dyn Publisher,
    partition: i32,
    record: &OutgoingRecord,
) -> Result<(), SendError> {
    let mut answer = publisher.send(partition, &[record]).await;
    for key in [record.key.clone(), None] {
        if matches!(answer, Err(SendError::TooLarge(_))) {
            let smaller = OutgoingRecord { key, value: None, ..record.clone() };
            answer = publisher.send(partition, &[&smaller]).await;
        }
    }
    answer
}

/// This counts as a failure of the relay, although its step goes on for the other partitions.
fn report_outage(destination: &Destination, reason: &str) {
    METRICS.step_failures.get_or_create(&[("worker", "relay")]).inc();
    tracing::warn!(
        worker = "relay",
        error = explain(&Fault::unavailable("Kafka", reason)),
        topic = &*destination.topic,
        partition = destination.partition,
        "could not send, will retry"
    );
}

pub(super) fn complete(outbox: Arc<dyn LockedOutbox>, answers: Vec<(Destination, Completion)>) -> Task {
    Box::pin(async move {
        let mut destinations = Vec::new();
        let mut total = Completion::default();
        for (destination, completion) in answers {
            destinations.push(destination);
            total.delivered.extend(completion.delivered);
            total.refusals.extend(completion.refusals);
        }
        outbox.complete(&total).await?;

        METRICS.published.inc_by(total.delivered.len() as u64);
        METRICS.refusals.inc_by(total.refusals.len() as u64);
        for RefusedRow { id, reason, .. } in &total.refusals {
            tracing::warn!(id, error = reason, "Kafka refused an outbox row");
        }
        Ok(Event::Completed(destinations))
    })
}
