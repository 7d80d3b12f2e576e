//! Records the visits through public links and the clicks that copy them, and deletes the old ones.

use std::sync::Arc;
use std::time::Duration;

use domain_feeds::{ActionKind, LinkStats, LinkUse, LinkUses, SelectionLink};
use domain_selections::{LinkedSelection, PublicCode, SelectionId, SelectionRefusal, UserId};
use kernel::Saved;
use messaging::clock::Clock;
use messaging::periodic::periodic;
use messaging::worker::Worker;
use uuid::Uuid;

use crate::selections::{SelectionError, Selections};
use crate::settings::CurrentLimits;

pub struct Links {
    pub selections: Selections,
    pub uses: Arc<dyn LinkUses>,
}

pub struct NewLinkUse {
    /// A page that chooses the id can safely repeat the call.
    pub id: Option<Uuid>,
    pub kind: ActionKind,
    pub user: Option<Uuid>,
    pub session: Option<Uuid>,
}

impl Links {
    /// Returns the id of the use. One that does not count is answered like a repeat.
    pub async fn record(
        &self,
        code: &PublicCode,
        new_use: NewLinkUse,
    ) -> Result<Saved<Uuid>, SelectionError> {
        // The time is taken first. If the link is found and then erased, the erasure is later than this.
        let occurred_at = self.selections.clock.now();
        let LinkedSelection { selection, recipient } = self.selections.find_public(code).await?;
        let link = SelectionLink {
            selection: selection.state().id.uuid(),
            owner: selection.state().owner.uuid(),
            recipient: recipient.map(UserId::uuid),
        };
        let NewLinkUse { id, kind, user, session } = new_use;
        let id = id.unwrap_or_else(Uuid::now_v7);
        let link_use = LinkUse { id, kind, occurred_at, link, user, session };
        if !link_use.counts() {
            return Ok(Saved::Existing(id));
        }
        match self.uses.insert(link_use).await?.ok_or(SelectionRefusal::NotFound)? {
            Saved::New(_) => Ok(Saved::New(id)),
            Saved::Existing(first) if first.is_repeated_by(&link_use) => Ok(Saved::Existing(id)),
            Saved::Existing(_) => Err(SelectionRefusal::IdTaken.into()),
        }
    }

    pub async fn stats(&self, selection: SelectionId, caller: UserId) -> Result<LinkStats, SelectionError> {
        self.selections.find_own(selection, caller).await?;
        Ok(self.uses.stats(selection.uuid()).await?)
    }
}

/// The uses of links are kept for as long as raw views are.
pub fn link_use_cleaner(
    store: Arc<dyn LinkUses>,
    clock: Arc<dyn Clock>,
    limits: CurrentLimits,
) -> impl Worker {
    periodic(Duration::from_secs(60), 1000, store, move |store, limit| {
        let deletion = store.delete_old(limits.get().retention_months, clock.now(), limit);
        Box::pin(async move { Ok(deletion.await? == limit) })
    })
}
