use domain_selections::{PublicCode, Refusal, Selection, SelectionId, UserId};

use super::{Result, Selections};

impl Selections {
    /// Anybody's selection, unless it is deleted.
    pub async fn find(&self, id: SelectionId) -> Result<Selection> {
        Ok(self
            .store
            .find(id)
            .await?
            .filter(|selection| !selection.state().deleted)
            .ok_or(Refusal::NotFound)?)
    }

    pub async fn find_own(&self, id: SelectionId, caller: UserId) -> Result<Selection> {
        let selection = self.find(id).await?;
        selection.open_to(caller)?;
        Ok(selection)
    }

    pub async fn find_public(&self, code: &str) -> Result<Selection> {
        let code = PublicCode::new(code).ok_or(Refusal::NotFound)?;
        Ok(self.store.find_public(&code).await?.ok_or(Refusal::NotFound)?)
    }
}
