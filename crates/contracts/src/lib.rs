//! The events as they are on the wire. The JSON is a compatibility promise, but these types are internal.
//!
//! We write each event in one form, from a struct. We accept many forms when we read, through [`Fields`].
//! Each consumer reads only the fields that it needs, so a field that it ignores can never cause a dead
//! letter.

mod decision;
mod fields;
pub mod scalar;
mod schema;
pub mod selections;
mod view_ended;
mod wrappers;

use schemars::JsonSchema;
use serde::Serialize;
use time::OffsetDateTime;
use uuid::Uuid;

pub use decision::{AdjustmentPart, DecisionCopy, DecisionKey, Timestamp};
pub use fields::{Fields, Malformed};
pub use schema::{DateTimeSchema, Schema};
pub use view_ended::ViewEnded;

/// The `ContractVersion` that we write and expect.
pub const CONTRACT_VERSION: i64 = 1;

/// The fields of one kind of event.
pub trait Contract: Serialize + JsonSchema {
    /// The `message-type` header.
    const TYPE: &'static str;
    /// The topic, without the prefix.
    const TOPIC: &'static str;
}

/// An event with the fields that all events share.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "PascalCase")]
pub struct Envelope<T> {
    /// The same in every delivery of this event.
    pub message_id: Uuid,
    /// Always 1. Fields may be added without a new version.
    pub contract_version: i64,
    /// When the event happened.
    #[serde(with = "time::serde::rfc3339")]
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub occurred_at: OffsetDateTime,
    #[serde(flatten)]
    pub body: T,
}

impl<T: Contract> Envelope<T> {
    pub fn new(message_id: Uuid, occurred_at: OffsetDateTime, body: T) -> Self {
        Self { message_id, contract_version: CONTRACT_VERSION, occurred_at, body }
    }

    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self)
            .expect("an event has only string keys, and its times come from our own clock")
    }
}
