//! How events reach Kafka. A store appends a [`Message`] to the outbox, in the same transaction as the
//! change that it reports. The [`Relay`] then sends it, at least once.

mod discovery;
mod message;
mod outbox;
mod publisher;
mod relay;
mod scheduler;
mod tasks;

pub use message::{DeliveryMode, Message};
pub use outbox::{
    Completion, LockedOutbox, NewQueues, Outbox, OutboxPage, OutboxRow, PageLimit, Queue, RefusedRow,
    RowState,
};
pub use publisher::{OutgoingRecord, Publisher, SendError};
pub use relay::Relay;
