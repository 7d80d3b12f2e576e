//! The owner's control over the public links of a selection.

use domain_selections::{
    Page, PageRequest, Selection, SelectionId, SelectionRefusal, Share, ShareId, UserId,
};

use super::{Result, Selections, WriteTarget, random_public_code};

impl Selections {
    pub async fn list_shares(
        &self,
        id: SelectionId,
        caller: UserId,
        page: PageRequest,
    ) -> Result<Page<Share>> {
        self.find_own(id, caller).await?;
        Ok(self.store.list_shares(id, page).await?)
    }

    pub async fn withdraw_link(&self, target: &WriteTarget, share: ShareId) -> Result<()> {
        let (selection, mut edit) = self.begin_edit(target).await?;
        target.check_version(&selection)?;
        let mut share = edit.find_share(share).await?.ok_or(SelectionRefusal::ShareNotFound)?;
        share.withdraw_link(self.clock.now());
        edit.update_link(&share).await?;
        Ok(edit.commit(&selection, &[]).await?)
    }

    pub async fn replace_public_code(&self, target: &WriteTarget) -> Result<Selection> {
        let (mut selection, edit) = self.begin_edit(target).await?;
        target.check_version(&selection)?;
        selection.edit_as(target.caller)?.replace_public_code(random_public_code());
        edit.commit(&selection, &[]).await?;
        Ok(selection)
    }
}
