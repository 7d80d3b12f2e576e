//! The ports for storing selections and for fetching a user's favourites.

use async_trait::async_trait;

use crate::{
    Event, Fault, LinkedSelection, ObjectId, Page, PageRequest, PublicCode, Saved, Selection, SelectionId,
    SentSelection, Share, ShareId, Snapshot, SnapshotId, UserId,
};

/// Stores selections. It appends events to the outbox in the same transaction as the change that they report.
#[async_trait]
pub trait SelectionStore: Send + Sync {
    /// Stores a new selection and its events, unless its id is taken.
    async fn insert(&self, selection: Selection, events: &[Event]) -> Result<Saved<Selection>, Fault>;

    /// Begins an edit, after waiting for any other edit of the selection to end. It also finds deleted
    /// selections.
    async fn edit(&self, id: SelectionId) -> Result<Option<(Selection, Box<dyn Edit>)>, Fault>;

    /// Finds a selection, even a deleted one.
    async fn find(&self, id: SelectionId) -> Result<Option<Selection>, Fault>;

    /// Finds the selection of a general link or of a share's link, unless it is deleted.
    async fn find_public(&self, code: &PublicCode) -> Result<Option<LinkedSelection>, Fault>;

    /// Finds those of these selections that belong to `owner`, even deleted ones, with their shares to `investor`.
    /// It takes the ids in order, and stops after the selection whose objects go past
    /// [`Objects::MOST_ON_A_PAGE`](crate::Objects::MOST_ON_A_PAGE).
    async fn find_sent(
        &self,
        ids: &[SelectionId],
        owner: UserId,
        investor: UserId,
    ) -> Result<Vec<SentSelection>, Fault>;

    /// Lists the shares of a selection, newest first.
    async fn list_shares(&self, selection: SelectionId, page: PageRequest) -> Result<Page<Share>, Fault>;

    /// Lists an owner's selections that are not deleted, newest first. A page has at most
    /// [`Objects::MOST_ON_A_PAGE`](crate::Objects::MOST_ON_A_PAGE) objects.
    async fn list(&self, owner: UserId, page: PageRequest) -> Result<Page<Selection>, Fault>;

    /// Stores a snapshot, unless its id is taken. Returns the snapshot that has the id, and the name of the
    /// caller who took it.
    async fn insert_snapshot(
        &self,
        snapshot: Snapshot,
        taken_by: &str,
    ) -> Result<Saved<(Snapshot, String)>, Fault>;

    /// Finds a snapshot.
    async fn find_snapshot(&self, id: SnapshotId) -> Result<Option<Snapshot>, Fault>;
}

/// An exclusive lock on one selection. Because of the lock, the selection's events are in the order of
/// their commits. Dropping an edit without a commit changes nothing.
#[async_trait]
pub trait Edit: Send {
    /// Adds a share to what [`commit`](Self::commit) will store, unless its id is taken.
    async fn add_share(&mut self, share: Share) -> Result<Saved<Share>, Fault>;

    /// Finds a share of this selection.
    async fn find_share(&mut self, id: ShareId) -> Result<Option<Share>, Fault>;

    /// Adds a share's link, as it is now, to what [`commit`](Self::commit) will store.
    async fn update_link(&mut self, share: &Share) -> Result<(), Fault>;

    /// Stores the selection and its events atomically.
    async fn commit(self: Box<Self>, selection: &Selection, events: &[Event]) -> Result<(), Fault>;
}

/// The favourites service.
#[async_trait]
pub trait Favorites: Send + Sync {
    /// Fetches a user's favourites, in order and without duplicates. The call has a time limit. It may stop
    /// early once it has more than `enough` objects.
    async fn of(&self, user: UserId, enough: usize) -> Result<Vec<ObjectId>, Fault>;
}
