use domain_selections::{Refusal, Saved, SelectionId, Snapshot, SnapshotId};

use super::{Result, Selections, new_id};

impl Selections {
    /// Freezes a copy for another service. It emits nothing, and a repeat with the same `id` finds the first.
    pub async fn take_snapshot(
        &self,
        selection: SelectionId,
        id: Option<SnapshotId>,
        caller: &str,
    ) -> Result<Saved<Snapshot>> {
        let snapshot = self.find(selection).await?.snapshot(id.unwrap_or_else(new_id), self.clock.now());
        match self.store.insert_snapshot(snapshot, caller).await? {
            Saved::New((snapshot, _)) => Ok(Saved::New(snapshot)),
            Saved::Existing((first, taken_by))
                if first.selection.state().id == selection && taken_by == caller =>
            {
                Ok(Saved::Existing(first))
            }
            Saved::Existing(_) => Err(Refusal::IdTaken.into()),
        }
    }
}
