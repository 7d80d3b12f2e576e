use kernel::Cursor;
use time::OffsetDateTime;
use uuid::Uuid;

/// The sort key of an event. A feed lists the event with the greatest key first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct EventPosition {
    pub occurred_at: OffsetDateTime,
    /// The version of the selection after this event.
    pub version: i64,
    /// The `MessageId`. It is used to detect duplicate deliveries.
    pub message_id: Uuid,
}

impl From<EventPosition> for Cursor {
    fn from(position: EventPosition) -> Self {
        Self { at: position.occurred_at, number: position.version, id: position.message_id }
    }
}
