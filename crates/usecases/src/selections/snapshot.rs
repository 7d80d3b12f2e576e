use domain_selections::{Saved, SelectionId, SelectionRefusal, Snapshot, SnapshotId};

use super::{Result, Selections, new_id};

impl Selections {
    /// Takes a snapshot for another service, and emits no event. A repeated call with the same `id` returns
    /// the existing snapshot.
    pub async fn take_snapshot(
        &self,
        selection_id: SelectionId,
        id: Option<SnapshotId>,
        caller: &str,
    ) -> Result<Saved<Snapshot>> {
        let selection = self.find(selection_id).await?;
        let snapshot = selection.snapshot(id.unwrap_or_else(new_id), self.clock.now());
        match self.store.insert_snapshot(snapshot, caller).await? {
            Saved::New((snapshot, _)) => Ok(Saved::New(snapshot)),
            Saved::Existing((existing, taken_by))
                if existing.selection.state().id == selection_id && taken_by == caller =>
            {
                Ok(Saved::Existing(existing))
            }
            Saved::Existing(_) => Err(SelectionRefusal::IdTaken.into()),
        }
    }
}
