use domain_selections::{Refusal, Saved, Share, ShareId, UserId};

use super::{Result, Selections, WriteTarget, new_id, random_public_code};

impl Selections {
    /// Sends a selection to an investor. A repeated call with the same `id` returns the existing share, and
    /// emits no event.
    pub async fn share(
        &self,
        target: &WriteTarget,
        id: Option<ShareId>,
        investor: UserId,
    ) -> Result<Saved<Share>> {
        let (mut selection, mut edit) = self.begin_edit(target).await?;
        // The first call has raised the version, so a repeated call would fail this check. We therefore use
        // its result only if the share is new.
        let version_check = target.check_version(&selection);
        let id = id.unwrap_or_else(new_id);
        let (share, events) = selection.share(id, investor, random_public_code(), self.clock.now());
        match edit.add_share(share).await? {
            Saved::New(share) => {
                version_check?;
                edit.commit(&selection, &events).await?;
                Ok(Saved::New(share))
            }
            Saved::Existing(existing) if existing.selection == target.id && existing.investor == investor => {
                Ok(Saved::Existing(existing))
            }
            Saved::Existing(_) => Err(Refusal::IdTaken.into()),
        }
    }
}
