use domain_selections::{Saved, SelectionRefusal, Share, ShareId, UserId};

use super::{Result, Selections, WriteTarget, new_id, random_public_code};

pub struct ShareOutcome {
    pub share: Saved<Share>,
    /// The version that the caller's next edit should expect.
    pub version: i64,
}

impl Selections {
    /// Sends a selection to an investor. A repeated call with the same `id` returns the existing share, and
    /// emits no event.
    pub async fn share(
        &self,
        target: &WriteTarget,
        id: Option<ShareId>,
        investor: UserId,
    ) -> Result<ShareOutcome> {
        let (mut selection, mut edit) = self.begin_edit(target).await?;
        // The first call has raised the version, so a repeated call would fail this check. We therefore use
        // its result only if the share is new.
        let version_check = target.check_version(&selection);
        let stored_version = selection.state().version;
        let id = id.unwrap_or_else(new_id);
        let (share, events) =
            selection.edit_as(target.caller)?.share(id, investor, random_public_code(), self.clock.now());
        match edit.add_share(share).await? {
            Saved::New(share) => {
                version_check?;
                edit.commit(&selection, &events).await?;
                Ok(ShareOutcome { share: Saved::New(share), version: selection.state().version })
            }
            Saved::Existing(existing) if existing.selection == target.id && existing.investor == investor => {
                // The caller has not seen the edits that others have made since its first call.
                let expected = target.expected.iter().flatten().max();
                let version =
                    expected.map_or(stored_version, |seen| stored_version.min(seen.saturating_add(1)));
                Ok(ShareOutcome { share: Saved::Existing(existing), version })
            }
            Saved::Existing(_) => Err(SelectionRefusal::IdTaken.into()),
        }
    }
}
