use std::collections::HashMap;

use async_trait::async_trait;
use kernel::{Fault, Page, PageRequest, Saved};
use time::OffsetDateTime;
use uuid::Uuid;

use crate::{ActionEntry, Attachment, InvestorVisit, Lead, LinkStats, LinkUse};

#[async_trait]
pub trait ActionFeed: Send + Sync {
    async fn actions(&self, user: Uuid, page: PageRequest) -> Result<Page<ActionEntry>, Fault>;

    /// The user who first gave this selection a name.
    async fn owner_of(&self, selection: Uuid) -> Result<Option<Uuid>, Fault>;
}

#[async_trait]
pub trait LeadFeed: Send + Sync {
    async fn attachments(
        &self,
        agent: Uuid,
        investor: Uuid,
        page: PageRequest,
    ) -> Result<Page<Attachment>, Fault>;

    /// A recent time. Every sending that was stored before it has been committed.
    async fn committed_until(&self) -> Result<OffsetDateTime, Fault>;

    /// The sendings of an agent to an investor that were stored before `as_of`, in any order.
    async fn all_attachments(
        &self,
        agent: Uuid,
        investor: Uuid,
        as_of: OffsetDateTime,
    ) -> Result<Vec<Attachment>, Fault>;

    /// An agent's leads, in any order, as [`Lead::of_sendings`] would give them for those sendings.
    async fn leads(&self, agent: Uuid, as_of: OffsetDateTime) -> Result<Vec<Lead>, Fault>;
}

#[async_trait]
pub trait LinkUses: Send + Sync {
    /// Stores a use, unless its id is taken. It is `None`, and nothing is stored, if somebody whom the use names was
    /// erased after it occurred. The stored time is the database's, on which `investor_visits` relies.
    async fn insert(&self, link_use: LinkUse) -> Result<Option<Saved<LinkUse>>, Fault>;

    async fn stats(&self, selection: Uuid) -> Result<LinkStats, Fault>;

    /// One page of the investors' visits at or after `since`, oldest first. A visit that the pages lack is not older
    /// than their [`Page::as_of`].
    async fn investor_visits(
        &self,
        since: Option<OffsetDateTime>,
        page: PageRequest,
    ) -> Result<Page<InvestorVisit>, Fault>;

    /// Deletes up to `limit` uses that are older than `months`, and returns their number.
    async fn delete_old(&self, months: u16, now: OffsetDateTime, limit: usize) -> Result<usize, Fault>;
}

#[async_trait]
pub trait SelectionCounts: Send + Sync {
    /// Counts the distinct selection items of each object. Objects without any are left out.
    async fn count_selection_items(&self, objects: &[Uuid]) -> Result<HashMap<Uuid, i64>, Fault>;
}

/// The ports that the routes read directly.
pub trait Feeds: ActionFeed + SelectionCounts {}

impl<Store: ActionFeed + SelectionCounts> Feeds for Store {}
