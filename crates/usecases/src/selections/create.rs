use super::{Result, SelectionError, Selections, new_id, random_public_code};
use domain_selections::{Details, Objects, Saved, Selection, SelectionId, SelectionRefusal, State, UserId};
use kernel::Fault;

impl Selections {
    /// Creates an empty selection. A repeated call with the same `id` returns the existing selection.
    pub async fn create(
        &self,
        owner: UserId,
        id: Option<SelectionId>,
        details: Details,
    ) -> Result<Saved<Selection>> {
        self.insert(owner, id, details, None).await
    }

    /// Creates a selection with a copy of the owner's favourites. They are fetched outside any transaction.
    pub async fn create_from_favorites(
        &self,
        owner: UserId,
        id: Option<SelectionId>,
        details: Details,
    ) -> Result<Saved<Selection>> {
        // A repeated call must succeed even if the favourites are now unreachable, or have become too many.
        if let Some(id) = id
            && let Some(existing) = self.store.find(id).await?
        {
            return accept_repeat(existing, owner);
        }
        let favorites = match &self.favorites {
            Some(service) => service.of(owner, Objects::MOST).await,
            None => Err(Fault::unavailable("the favourites service", "PIN_FAVORITES_URL is not set")),
        };
        let favorites = favorites.map_err(SelectionError::Favorites)?;
        let objects = Objects::new(favorites)?;
        self.insert(owner, id, details, Some(objects)).await
    }

    async fn insert(
        &self,
        owner: UserId,
        id: Option<SelectionId>,
        details: Details,
        favorites: Option<Objects>,
    ) -> Result<Saved<Selection>> {
        if let Some(id) = id
            && self.actions.owner_of(id.uuid()).await?.is_some_and(|first| first != owner.uuid())
        {
            return Err(SelectionRefusal::IdTaken.into());
        }
        let id = id.unwrap_or_else(new_id);
        let state = State::new(id, owner, details, random_public_code(), self.clock.now());
        let (selection, events) = Selection::create(state, favorites, new_id);
        match self.store.insert(selection, &events).await? {
            Saved::Existing(existing) => accept_repeat(existing, owner),
            Saved::New(selection) => Ok(Saved::New(selection)),
        }
    }
}

/// The call is a repeat only if the caller owns the existing selection, and it is not deleted.
fn accept_repeat(existing: Selection, caller: UserId) -> Result<Saved<Selection>> {
    existing.open_to(caller).map_err(|_| SelectionRefusal::IdTaken)?;
    Ok(Saved::Existing(existing))
}
