//! dev-stats: the Selections stage of an object's funnel.

use std::collections::HashMap;

use async_trait::async_trait;
use kernel::Fault;
use uuid::Uuid;

/// An object was put into a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Addition {
    /// The dedupe key.
    pub message: Uuid,
    pub item: Uuid,
    pub object: Uuid,
}

#[async_trait]
pub trait Funnel: Send + Sync {
    /// The number of distinct items of each object that has any.
    async fn selections(&self, objects: &[Uuid]) -> Result<HashMap<Uuid, i64>, Fault>;
}
