use time::OffsetDateTime;

use crate::{Selection, SnapshotId};

/// A frozen copy of a selection, which outlives its edits and its deletion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// The copy.
    pub id: SnapshotId,
    /// The selection as it was.
    pub selection: Selection,
    /// When it was copied.
    pub taken_at: OffsetDateTime,
}

impl Selection {
    /// Copies it. This emits nothing: see [`SNAPSHOT_CREATED`](crate::catalogue::SNAPSHOT_CREATED).
    pub fn snapshot(&self, id: SnapshotId, now: OffsetDateTime) -> Snapshot {
        Snapshot { id, selection: self.clone(), taken_at: now }
    }
}
