//! Turns librdkafka's report on each record into one result for the batch.

use std::sync::{Arc, OnceLock};

use messaging::publishing::SendError;
use rdkafka::ClientContext;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::producer::{DeliveryResult, ProducerContext};
use tokio::sync::{OwnedMutexGuard, oneshot};

/// Every record of a batch holds a reference to it. So it is dropped when the last one has been reported.
pub(super) struct Delivery {
    first_error: OnceLock<SendError>,
    result: Option<oneshot::Sender<Result<(), SendError>>>,
    _partition_permit: OwnedMutexGuard<()>,
}

impl Delivery {
    pub(super) fn new(permit: OwnedMutexGuard<()>) -> (Arc<Self>, oneshot::Receiver<Result<(), SendError>>) {
        let (sender, receiver) = oneshot::channel();
        let delivery = Self { first_error: OnceLock::new(), result: Some(sender), _partition_permit: permit };
        (Arc::new(delivery), receiver)
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        if let Some(sender) = self.result.take() {
            // Nobody listens if the batch has timed out.
            _ = sender.send(self.first_error.take().map_or(Ok(()), Err));
        }
    }
}

pub(super) struct DeliveryReporter;

impl ClientContext for DeliveryReporter {}

impl ProducerContext for DeliveryReporter {
    type DeliveryOpaque = Arc<Delivery>;

    fn delivery(&self, result: &DeliveryResult<'_>, delivery: Arc<Delivery>) {
        if let Err((error, _record)) = result {
            delivery.first_error.get_or_init(|| classify(error.clone()));
        }
    }
}

pub(super) fn classify(error: KafkaError) -> SendError {
    match error.rdkafka_error_code() {
        Some(code) => classify_code(code),
        None => SendError::Unavailable(error.to_string()),
    }
}

pub(super) fn classify_code(code: Code) -> SendError {
    let reason = code.to_string();
    match code {
        Code::MessageSizeTooLarge | Code::MessageBatchTooLarge => SendError::TooLarge(reason),
        // The valid records of a batch that has an invalid one get `InvalidDifferentRecord`.
        Code::InvalidRecord | Code::InvalidDifferentRecord | Code::InvalidTimestamp => {
            SendError::InvalidRecord(reason)
        }
        Code::AllBrokersDown
        | Code::BrokerDestroy
        | Code::BrokerNotAvailable
        | Code::BrokerTransportFailure
        | Code::DestroyBroker
        | Code::KafkaStorageError
        | Code::LeaderNotAvailable
        | Code::MessageTimedOut
        | Code::NetworkException
        | Code::NotEnoughReplicas
        | Code::NotEnoughReplicasAfterAppend
        | Code::NotLeaderForPartition
        | Code::OperationTimedOut
        | Code::PurgeInflight
        | Code::PurgeQueue
        | Code::QueueFull
        | Code::ReplicaNotAvailable
        | Code::RequestTimedOut
        | Code::TimedOutQueue => SendError::Unavailable(reason),
        // A refusal shows in `status` with its reason, which is what we want for an unforeseen error.
        _ => SendError::TopicRefused(reason),
    }
}
