//! Serves a report that the commands print with `--json`. Its OpenAPI schema comes from its own type.

use std::borrow::Cow;

use poem_openapi::registry::{MetaSchema, MetaSchemaRef, Registry};
use poem_openapi::types::{ParseError, ParseFromJSON, ParseResult, ToJSON, Type};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::Value;

pub(crate) struct Report<T>(pub(crate) T);

impl<T> From<T> for Report<T> {
    fn from(report: T) -> Self {
        Self(report)
    }
}

impl<T: JsonSchema + Send + Sync> Type for Report<T> {
    const IS_REQUIRED: bool = true;
    type RawValueType = Self;
    type RawElementValueType = Self;

    fn name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_ref() -> MetaSchemaRef {
        MetaSchemaRef::Reference(T::schema_name().into())
    }

    fn register(registry: &mut Registry) {
        let mut generator = SchemaSettings::openapi3().into_generator();
        generator.subschema_for::<T>();
        for (name, schema) in generator.take_definitions(true) {
            let schema = MetaSchema { title: Some(name.clone()), ..to_poem(Box::leak(Box::new(schema))) };
            registry.schemas.insert(name, schema);
        }
    }

    fn as_raw_value(&self) -> Option<&Self> {
        Some(self)
    }

    fn raw_element_iter(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        Box::new(std::iter::once(self))
    }
}

impl<T: JsonSchema + Serialize + Send + Sync> ToJSON for Report<T> {
    fn to_json(&self) -> Option<Value> {
        serde_json::to_value(&self.0).ok()
    }
}

/// poem requires it of the items of a list.
impl<T: JsonSchema + Send + Sync> ParseFromJSON for Report<T> {
    fn parse_from_json(_: Option<Value>) -> ParseResult<Self> {
        Err(ParseError::custom("a report is never read"))
    }
}

/// poem wants texts that live for ever. It builds the document only at the start.
fn to_poem(schema: &'static Value) -> MetaSchema {
    let reference =
        |schema: &'static Value| match schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
            Some(name) => MetaSchemaRef::Reference(name.into()),
            None => MetaSchemaRef::Inline(Box::new(to_poem(schema))),
        };
    let properties = schema["properties"].as_object().into_iter().flatten();
    // An optional object is "any of" that object and null.
    let optional_object = schema["anyOf"].get(0);
    MetaSchema {
        format: schema["format"].as_str(),
        description: schema["description"].as_str(),
        required: schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect(),
        properties: properties.map(|(name, property)| (name.as_str(), reference(property))).collect(),
        items: schema.get("items").map(reference).map(Box::new),
        additional_properties: schema.get("additionalProperties").map(reference).map(Box::new),
        all_of: Vec::from_iter(optional_object.or(schema["allOf"].get(0)).map(reference)),
        nullable: schema["nullable"] == true || optional_object.is_some(),
        ..MetaSchema::new(schema["type"].as_str().unwrap_or_default())
    }
}
