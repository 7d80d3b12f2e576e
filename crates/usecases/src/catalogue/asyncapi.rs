use contracts::Schema;
use serde_json::{Value, json};

use super::{EventDescription, events};

/// The AsyncAPI 3 document of the published events.
pub fn asyncapi() -> Value {
    let mut document = json!({
        "asyncapi": "3.0.0",
        "info": {
            "title": "pin-engagement",
            "version": kernel::VERSION,
            "description": "Delivery is at least once, and a resend has the same bytes. PIN_TOPIC_PREFIX goes before each address.",
        },
        "defaultContentType": "application/json",
    });
    for event in events() {
        let Some(schema) = Schema::for_topic(event.topic) else { continue };
        let name = event.name;
        let message_type = schema.message_type;
        let sentences: Vec<_> =
            event.reasons.iter().map(String::as_str).chain(event.notes.iter().copied()).collect();
        document["components"]["messages"][message_type] = message(&event, schema);
        document["channels"][name] = json!({
            "address": event.topic,
            "messages": {message_type: {"$ref": format!("#/components/messages/{message_type}")}},
        });
        document["operations"][format!("send-{name}")] = json!({
            "action": "send",
            "channel": {"$ref": format!("#/channels/{name}")},
            "summary": format!("Emitted by {}.", event.operations.join(" and by ")),
            "description": sentences.join(" "),
            "x-consumers": event.consumers,
        });
    }
    document
}

fn message(event: &EventDescription, Schema { message_type, payload, .. }: Schema) -> Value {
    let key =
        json!({"type": "string", "format": "uuid", "description": format!("{}, in lower case.", event.key)});
    json!({
        "name": message_type,
        "payload": payload,
        "headers": {
            "type": "object",
            "required": ["message-id", "message-type", "content-type"],
            "properties": {
                "message-id": {"type": "string", "format": "uuid"},
                "message-type": {"type": "string", "const": message_type},
                "content-type": {"type": "string", "const": "application/json"},
                "traceparent": {"type": "string", "description": "W3C trace context, when there is one."},
            },
        },
        "bindings": {"kafka": {"key": key}},
    })
}
