//! Counts how often each property was added to a selection. This is one step of the sales funnel that
//! the dev-stats context shows to property developers.

use uuid::Uuid;

/// An object was put into a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddedToSelection {
    /// The `MessageId`. It is used to detect duplicate deliveries.
    pub message_id: Uuid,
    /// The entry that links the object to one selection.
    pub item: Uuid,
    pub object: Uuid,
}
