//! Finds an event inside the wrappers that serializers put around it.
//!
//! | Wrapper | Its mark |
//! |---|---|
//! | Schema Registry framing | The first byte is 0 or 1. It can only be the outermost wrapper |
//! | A JSON string | The JSON is a string |
//! | Kafka Connect's envelope | The object has exactly the fields `schema` and `payload` |
//! | A structured CloudEvent | The object has `specversion`, and `data` or `data_base64` |

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::{Fields, Malformed};

const MAX_DEPTH: u8 = 3;
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(crate) fn unwrap_event(value: &[u8]) -> Result<Fields<'_>, Malformed> {
    let framed = match value {
        [0, rest @ ..] => rest.get(4..),
        [1, rest @ ..] => rest.get(16..),
        _ => None,
    };
    let Some(inner) = framed else { return unwrap_json(to_text(value)?, 0) };

    let is_json = |text: &&str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    let unwrapped = to_text(inner).and_then(|text| unwrap_json(text, 1));
    unwrapped.map_err(|error| match to_text(inner).ok().filter(is_json) {
        Some(_) => error,
        None => Malformed(
            "the value has Schema Registry framing around something that is not JSON; Avro and Protobuf cannot be read"
                .into(),
        ),
    })
}

fn to_text(bytes: &[u8]) -> Result<&str, Malformed> {
    let text =
        str::from_utf8(bytes).map_err(|error| Malformed(format!("the value is not UTF-8: {error}")))?;
    Ok(without_byte_order_mark(text))
}

fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

/// `depth` is the number of wrappers around `json`.
fn unwrap_json(json: &str, depth: u8) -> Result<Fields<'_>, Malformed> {
    if depth > MAX_DEPTH {
        return Err(Malformed(format!("the event is inside more than {MAX_DEPTH} wrappers")));
    }
    if json.trim_ascii_start().starts_with('"') {
        let inner: String = serde_json::from_str(json).map_err(|error| not_an_event(&error, depth))?;
        return Ok(unwrap_json(without_byte_order_mark(&inner), depth + 1)?.into_owned());
    }
    let fields: Fields = serde_json::from_str(json).map_err(|error| not_an_event(&error, depth))?;
    match wrapped_json(&fields)? {
        Some(inner) => Ok(unwrap_json(&inner, depth + 1)?.into_owned()),
        None => Ok(fields),
    }
}

/// The JSON inside an object that is a wrapper.
fn wrapped_json<'a>(fields: &'a Fields<'_>) -> Result<Option<Cow<'a, str>>, Malformed> {
    let field = |wanted| fields.iter().find(|&(name, _)| name == wanted).map(|(_, json)| json);
    if field("specversion").is_some() {
        let given = |name| field(name).filter(|&json| json != "null");
        return match (given("data"), given("data_base64")) {
            (Some(_), Some(_)) => Err(Malformed("the CloudEvent has both data and data_base64".into())),
            (None, Some(encoded)) => Ok(Some(decode_base64(encoded)?.into())),
            (_, None) => Ok(field("data").map(Cow::from)),
        };
    }
    Ok(field("schema").filter(|_| fields.iter().count() == 2).and_then(|_| field("payload")).map(Cow::from))
}

fn decode_base64(json: &str) -> Result<String, Malformed> {
    let text = serde_json::from_str::<String>(json).ok();
    let bytes = text.and_then(|text| BASE64_STANDARD.decode(text).ok());
    let bytes = bytes.ok_or_else(|| Malformed("the CloudEvent's data_base64 is not Base64".into()))?;
    to_text(&bytes).map(str::to_owned)
}

fn not_an_event(error: &serde_json::Error, depth: u8) -> Malformed {
    let subject = if depth == 0 { "the value" } else { "the value inside its wrapper" };
    // For JSON of another type, serde's own message would quote all of it.
    Malformed(if error.is_data() {
        format!("{subject} is JSON, but not an object")
    } else {
        format!("{subject} is not JSON: {error}")
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::scalar;

    type Wrap = fn(Value) -> Value;

    const STRING: Wrap = |inner| json!(inner.to_string());
    const CONNECT: Wrap = |inner| json!({"schema": null, "payload": inner});
    const CLOUD_EVENT: Wrap = |inner| json!({"specversion": "1.0", "id": "7", "data": inner, "Number": 0});
    const FRAMINGS: [&[u8]; 3] = [b"", b"\0\0\0\0\x7b", b"\x010123456789abcdef"];

    fn read(framing: &[u8], json: &Value) -> Result<i64, String> {
        let value = [framing, json.to_string().as_bytes()].concat();
        unwrap_event(&value).and_then(|fields| fields.get("Number", scalar::integer)).map_err(|error| error.0)
    }

    #[test]
    fn any_three_wrappers_are_read_and_four_are_refused() {
        let mut wrapped = vec![json!({"Number": 42})];
        for json_wrappers in 0..=4 {
            for (json, framing) in wrapped.iter().flat_map(|json| FRAMINGS.map(|framing| (json, framing))) {
                let depth = json_wrappers + usize::from(!framing.is_empty());
                let expected =
                    if depth <= 3 { Ok(42) } else { Err("the event is inside more than 3 wrappers".into()) };
                assert_eq!(read(framing, json), expected, "{framing:?} {json}");
            }
            wrapped = wrapped
                .iter()
                .flat_map(|json| [STRING, CONNECT, CLOUD_EVENT].map(|wrap| wrap(json.clone())))
                .collect();
        }
    }

    #[test]
    fn a_field_with_a_wrappers_name_does_not_make_a_wrapper() {
        let inner = json!({"Number": 0});
        for event in [
            json!({"Number": 42, "data": inner}),
            json!({"Number": 42, "payload": inner}),
            json!({"Number": 42, "specversion": "1.0"}),
            json!({"Number": 42, "schema": {}, "payload": inner}),
        ] {
            assert_eq!(read(b"", &event), Ok(42), "{event}");
        }
    }

    #[test]
    fn the_detail_says_what_is_inside_a_wrapper_that_holds_no_event() {
        let detail = |value: &[u8]| unwrap_event(value).unwrap_err().0;
        assert!(detail(b"\0\0\0\0\x07H5107f57f").contains("Avro and Protobuf"));
        assert!(detail(b"\0\0\0\0\x07\0\x0a\xff").contains("Avro and Protobuf"));
        assert!(
            detail(br#"{"schema": null, "payload": null}"#).contains("wrapper is JSON, but not an object")
        );
        assert!(detail(br#""poison""#).contains("wrapper is not JSON"));
        assert!(detail(br#"{"specversion": "1.0", "data_base64": "?"}"#).contains("not Base64"));
        assert!(detail(br#"{"specversion": "1.0", "data_base64": "e30=", "data": {}}"#).contains("both"));
    }

    #[test]
    fn a_cloud_event_may_have_its_data_in_base64_and_the_other_field_null() {
        let encoded = BASE64_STANDARD.encode(r#"{"Number": 42}"#);
        for event in [
            json!({"specversion": "1.0", "data_base64": encoded}),
            json!({"specversion": "1.0", "data_base64": encoded, "data": null}),
            json!({"specversion": "1.0", "data_base64": null, "data": {"Number": 42}}),
        ] {
            assert_eq!(read(b"", &event), Ok(42), "{event}");
        }
    }
}
