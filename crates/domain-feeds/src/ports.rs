use std::collections::HashMap;

use async_trait::async_trait;
use kernel::{Fault, Page, PageRequest, Saved};
use time::OffsetDateTime;
use uuid::Uuid;

use crate::{ActionEntry, Attachment, Lead, LinkUse, LinkUseGroup};

#[async_trait]
pub trait ActionFeed: Send + Sync {
    async fn actions(&self, user: Uuid, page: PageRequest) -> Result<Page<ActionEntry>, Fault>;
}

#[async_trait]
pub trait LeadFeed: Send + Sync {
    async fn attachments(
        &self,
        agent: Uuid,
        investor: Uuid,
        page: PageRequest,
    ) -> Result<Page<Attachment>, Fault>;

    /// Everything that an agent has sent to an investor, in any order.
    async fn all_attachments(&self, agent: Uuid, investor: Uuid) -> Result<Vec<Attachment>, Fault>;

    /// An agent's leads, in any order, as [`Lead::of_sendings`] would give them.
    async fn leads(&self, agent: Uuid) -> Result<Vec<Lead>, Fault>;
}

#[async_trait]
pub trait LinkUses: Send + Sync {
    /// Stores a use, unless its id is taken. It is `None`, and nothing is stored, if somebody whom the use names was
    /// erased after it occurred.
    async fn insert(&self, link_use: LinkUse) -> Result<Option<Saved<LinkUse>>, Fault>;

    async fn of_selection(&self, selection: Uuid) -> Result<Vec<LinkUseGroup>, Fault>;

    /// Deletes up to `limit` uses that are older than `months`, and returns their number.
    async fn delete_old(&self, months: u16, now: OffsetDateTime, limit: usize) -> Result<usize, Fault>;
}

#[async_trait]
pub trait Funnel: Send + Sync {
    /// Counts the distinct selection items of each object. Objects without any are left out.
    async fn count_selection_items(&self, objects: &[Uuid]) -> Result<HashMap<Uuid, i64>, Fault>;
}

/// The ports that the routes read directly.
pub trait Feeds: ActionFeed + Funnel {}

impl<Store: ActionFeed + Funnel> Feeds for Store {}
