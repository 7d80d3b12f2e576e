use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::{Contract, DecisionCopy, Envelope, ViewEnded, selections};

/// The type name and the JSON Schema of an event.
pub struct Schema {
    topic: &'static str,
    pub message_type: &'static str,
    pub payload: Value,
}

impl Schema {
    /// The schema of the events on a topic. Pass the topic's name without the prefix.
    pub fn for_topic(topic: &str) -> Option<Self> {
        let mut schemas = selections::schemas();
        schemas.extend([Self::of::<ViewEnded>(), Self::of::<DecisionCopy>()]);
        schemas.into_iter().find(|schema| schema.topic == topic)
    }

    /// The schema follows JSON Schema draft 7, because AsyncAPI 3 is based on that draft.
    pub(crate) fn of<T: Contract>() -> Self {
        let settings = SchemaSettings::draft07().for_serialize().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
        let mut payload = settings.into_generator().into_root_schema_for::<Envelope<T>>();
        payload.insert("title".into(), T::TYPE.into());
        payload.remove("description");
        Self { topic: T::TOPIC, message_type: T::TYPE, payload: payload.to_value() }
    }
}

// The JSON schema of a time in a report. A doc comment would become the description of every such field.
#[derive(schemars::JsonSchema)]
#[schemars(inline, extend("format" = "date-time"))]
pub struct DateTimeSchema(pub String);
