//! Converts the event of a selection to its wire contract.

use contracts::{Contract, selections as wire};
use domain_selections::{Change, Event, Fact, Source};
use messaging::publishing::{DeliveryMode, Message};
use messaging::topics::TopicPrefix;

/// The outbox message for an event.
pub fn event_message(prefix: &TopicPrefix, event: &Event) -> Message {
    match event.fact {
        Fact::Created { ref name, source, items_count, .. } => {
            let source = match source {
                Source::Manual => wire::Source::Manual,
                Source::Favorites => wire::Source::Favorites,
            };
            message(prefix, event, wire::Created { name, source, items_count })
        }
        Fact::Updated { ref name, change, items_count, .. } => {
            let change = match change {
                Change::Details => wire::Change::Details,
                Change::Items => wire::Change::Items,
            };
            message(prefix, event, wire::Updated { name, change, items_count })
        }
        Fact::ItemAdded { item, object, .. } => {
            let fields =
                wire::ItemAdded { selection_item_id: item.uuid(), property_object_id: object.uuid() };
            message(prefix, event, fields)
        }
        Fact::Deleted => message(prefix, event, wire::Deleted {}),
        Fact::Shared { investor, ref name, .. } => {
            let fields = wire::Shared { investor_id: investor.uuid(), action: wire::Action::Sent, name };
            message(prefix, event, fields)
        }
    }
}

fn message(prefix: &TopicPrefix, event: &Event, fields: impl Contract) -> Message {
    let selection_id = event.selection.uuid();
    let body =
        wire::SelectionEvent { selection_id, owner_id: event.owner.uuid(), version: event.version, fields };
    Message::event(prefix, selection_id, event.occurred_at, body, DeliveryMode::Ordered)
}
