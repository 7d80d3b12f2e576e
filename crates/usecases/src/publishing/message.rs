use std::sync::Arc;

use contracts::{Contract, Envelope};
use time::OffsetDateTime;
use uuid::Uuid;

use super::Outgoing;

/// A record on its way into the outbox. It has no general constructor, so only what the catalogue
/// publishes can get there. Its bytes are final: every resend carries the same.
#[derive(Clone, Debug)]
pub struct Message {
    record: Outgoing,
    handling: Handling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handling {
    /// It is not sent before the earlier rows of its topic and key have arrived.
    Ordered,
    Unordered,
    /// A dead letter's copy. It is unordered, and sheds its value if it is too large.
    Copy,
}

impl Message {
    pub(super) fn event<T: Contract>(
        topic: Arc<str>,
        key: Uuid,
        at: OffsetDateTime,
        body: T,
        handling: Handling,
    ) -> Self {
        let id = Uuid::now_v7();
        let headers = [
            ("message-id", id.to_string()),
            ("message-type", T::TYPE.into()),
            ("content-type", "application/json".into()),
        ];
        let record = Outgoing {
            topic,
            key: Some(key.to_string().into()),
            value: Some(Envelope::new(id, at, body).to_json()),
            headers: headers.into_iter().map(|(name, value)| (name.into(), value)).collect(),
            created_at: at,
        };
        Self { record, handling }
    }

    pub fn record(&self) -> &Outgoing {
        &self.record
    }

    pub fn handling(&self) -> Handling {
        self.handling
    }
}
