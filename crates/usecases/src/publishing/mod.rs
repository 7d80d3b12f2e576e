//! How events leave. A store appends a [`Message`] to the outbox in the transaction of the change
//! that it reports, and the [`Relay`] takes it from there to Kafka, at least once.

mod message;
mod outbox;
mod publisher;
mod relay;
mod selection_events;
mod view_ended;

pub use message::{Handling, Message};
pub use outbox::{Outbox, Refused, Row, Turn};
pub use publisher::{Outgoing, Publisher, Undelivered};
pub use relay::Relay;
