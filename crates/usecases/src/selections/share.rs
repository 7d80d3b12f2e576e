use domain_selections::{Refusal, Saved, Share, ShareId, UserId};

use super::{Result, Selections, Target, new_id};

impl Selections {
    /// Sends a selection to an investor. A repeat with the same `id` finds the first, and emits nothing.
    pub async fn share(
        &self,
        target: &Target,
        id: Option<ShareId>,
        investor: UserId,
    ) -> Result<Saved<Share>> {
        let (mut selection, mut edit) = self.begin(target).await?;
        // The first share moved the version, so a repeat is not held to it.
        let version_matches = target.check_version(&selection);
        let (share, events) = selection.share(id.unwrap_or_else(new_id), investor, self.clock.now());
        match edit.add_share(share).await? {
            Saved::New(share) => {
                version_matches?;
                edit.commit(&selection, &events).await?;
                Ok(Saved::New(share))
            }
            Saved::Existing(first) if (first.selection, first.investor) == (target.id, investor) => {
                Ok(Saved::Existing(first))
            }
            Saved::Existing(_) => Err(Refusal::IdTaken.into()),
        }
    }
}
