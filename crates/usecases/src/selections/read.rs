use domain_selections::{LinkedSelection, PublicCode, Selection, SelectionId, SelectionRefusal, UserId};

use super::{Result, Selections};

impl Selections {
    /// Finds a selection that is not deleted. It does not check who owns it.
    pub async fn find(&self, id: SelectionId) -> Result<Selection> {
        match self.store.find(id).await? {
            Some(selection) if !selection.state().deleted => Ok(selection),
            _ => Err(SelectionRefusal::NotFound.into()),
        }
    }

    pub async fn find_own(&self, id: SelectionId, caller: UserId) -> Result<Selection> {
        let selection = self.find(id).await?;
        selection.open_to(caller)?;
        Ok(selection)
    }

    pub async fn find_public(&self, code: &PublicCode) -> Result<LinkedSelection> {
        Ok(self.store.find_public(code).await?.ok_or(SelectionRefusal::NotFound)?)
    }
}
