use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::selections::{Created, Deleted, ItemAdded, OfSelection, Shared, Updated};
use crate::{Contract, Envelope, ViewEnded};

/// An event's type name and JSON Schema.
pub struct Schema {
    pub message_type: &'static str,
    pub payload: Value,
}

impl Schema {
    /// The contract of the event with this name in the catalogue.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "created" => Self::of::<OfSelection<Created<'_>>>(),
            "updated" => Self::of::<OfSelection<Updated<'_>>>(),
            "item-added" => Self::of::<OfSelection<ItemAdded>>(),
            "deleted" => Self::of::<OfSelection<Deleted>>(),
            "shared" => Self::of::<OfSelection<Shared<'_>>>(),
            "view-ended" => Self::of::<ViewEnded>(),
            _ => return None,
        })
    }

    /// AsyncAPI 3 builds on draft 7.
    fn of<T: Contract>() -> Self {
        let settings = SchemaSettings::draft07().for_serialize().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
        let mut payload = settings.into_generator().into_root_schema_for::<Envelope<T>>();
        payload.insert("title".into(), T::TYPE.into());
        payload.remove("description");
        Self { message_type: T::TYPE, payload: payload.to_value() }
    }
}
