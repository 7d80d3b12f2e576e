use std::collections::HashMap;

use async_trait::async_trait;
use kernel::{Fault, Page, PageRequest};
use uuid::Uuid;

use crate::{ActionEntry, Attachment};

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
}

#[async_trait]
pub trait Funnel: Send + Sync {
    /// Counts the distinct selection items of each object. Objects without any are left out.
    async fn count_selection_items(&self, objects: &[Uuid]) -> Result<HashMap<Uuid, i64>, Fault>;
}

/// Every port through which the routes read a feed.
pub trait Feeds: ActionFeed + LeadFeed + Funnel {}

impl<Store: ActionFeed + LeadFeed + Funnel> Feeds for Store {}
