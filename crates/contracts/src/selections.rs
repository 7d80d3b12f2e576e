//! The five events of a selection. Their key is `SelectionId`.

use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use crate::Contract;

pub const CREATED_TOPIC: &str = "pin.selections.selection-created.v1";
pub const UPDATED_TOPIC: &str = "pin.selections.selection-updated.v1";
pub const ITEM_ADDED_TOPIC: &str = "pin.selections.selection-item-added.v1";
pub const DELETED_TOPIC: &str = "pin.selections.selection-deleted.v1";
pub const SHARED_TOPIC: &str = "pin.selections.selection-shared.v1";

/// An event's own fields, with those that all five share.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "PascalCase")]
pub struct OfSelection<T> {
    /// Also the record's key.
    pub selection_id: Uuid,
    pub owner_id: Uuid,
    /// 1, 2, 3 and so on within a selection, with no gap across its topics.
    pub version: i64,
    #[serde(flatten)]
    pub own: T,
}

impl<T: Contract> Contract for OfSelection<T> {
    const TYPE: &'static str = T::TYPE;
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "PascalCase")]
pub struct Created<'a> {
    pub name: &'a str,
    pub source: Source,
    pub items_count: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub enum Source {
    Manual,
    Favorites,
}

impl Contract for Created<'_> {
    const TYPE: &'static str = "SelectionCreatedKafkaEvent";
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "PascalCase")]
pub struct Updated<'a> {
    /// After the change.
    pub name: &'a str,
    pub change: Change,
    /// After the change.
    pub items_count: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub enum Change {
    Details,
    Items,
}

impl Contract for Updated<'_> {
    const TYPE: &'static str = "SelectionUpdatedKafkaEvent";
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "PascalCase")]
pub struct ItemAdded {
    /// An object that is removed and added again gets a new one.
    pub selection_item_id: Uuid,
    pub property_object_id: Uuid,
}

impl Contract for ItemAdded {
    const TYPE: &'static str = "SelectionItemAddedKafkaEvent";
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Deleted {}

impl Contract for Deleted {
    const TYPE: &'static str = "SelectionDeletedKafkaEvent";
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "PascalCase")]
pub struct Shared<'a> {
    /// Who it was sent to. The agent is `OwnerId`.
    pub investor_id: Uuid,
    pub action: Action,
    pub name: &'a str,
}

#[derive(Debug, Serialize, JsonSchema)]
pub enum Action {
    Sent,
}

impl Contract for Shared<'_> {
    const TYPE: &'static str = "SelectionSharedKafkaEvent";
}
