use kernel::Bookmark;
use time::OffsetDateTime;
use uuid::Uuid;

/// An event's place among the others. Feeds list the greatest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub occurred_at: OffsetDateTime,
    pub version: i64,
    /// The dedupe key.
    pub message: Uuid,
}

impl From<Stamp> for Bookmark {
    fn from(stamp: Stamp) -> Self {
        Self { at: stamp.occurred_at, number: stamp.version, id: stamp.message }
    }
}
