use domain_selections::{
    Details, Objects, PublicCode, Refusal, Saved, Selection, SelectionId, State, UserId,
};
use kernel::Fault;
use uuid::Uuid;

use super::{Result, SelectionError, Selections, new_id};

impl Selections {
    /// An empty selection. A repeat with the same `id` finds the first.
    pub async fn create(
        &self,
        owner: UserId,
        id: Option<SelectionId>,
        details: Details,
    ) -> Result<Saved<Selection>> {
        self.insert(owner, id, details, None).await
    }

    /// A selection with a copy of the owner's favourites, which are fetched outside any transaction.
    pub async fn create_from_favorites(
        &self,
        owner: UserId,
        id: Option<SelectionId>,
        details: Details,
    ) -> Result<Saved<Selection>> {
        // A repeat must succeed even if the favourites have gone away or grown since.
        if let Some(id) = id
            && let Some(existing) = self.store.find(id).await?
        {
            return repeat(existing, owner);
        }
        let favorites = match &self.favorites {
            Some(favorites) => favorites.of(owner, Objects::MOST).await,
            None => Err(Fault::unavailable("the favourites service", "PIN_FAVORITES_URL is not set")),
        };
        let objects = Objects::new(favorites.map_err(SelectionError::Favorites)?)?;
        self.insert(owner, id, details, Some(objects)).await
    }

    async fn insert(
        &self,
        owner: UserId,
        id: Option<SelectionId>,
        details: Details,
        favorites: Option<Objects>,
    ) -> Result<Saved<Selection>> {
        let code =
            PublicCode::new(&Uuid::new_v4().simple().to_string()).expect("32 hexadecimal digits are a code");
        let new = State::new(id.unwrap_or_else(new_id), owner, details, code, self.clock.now());
        let (selection, events) = Selection::create(new, favorites, new_id);
        match self.store.insert(selection, &events).await? {
            Saved::Existing(existing) => repeat(existing, owner),
            new => Ok(new),
        }
    }
}

fn repeat(existing: Selection, caller: UserId) -> Result<Saved<Selection>> {
    existing.open_to(caller).map_err(|_| Refusal::IdTaken)?;
    Ok(Saved::Existing(existing))
}
