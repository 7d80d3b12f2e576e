//! The tolerant reader that every consumer shares.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::scalar::{self, Parsed};

/// Why a value is not an event. The sentence never holds NUL or a control character.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(String);

impl Malformed {
    /// A field whose `text` has a `problem` from [`scalar`].
    pub fn field(name: &str, text: &str, problem: &str) -> Self {
        let start: String = text.chars().take(64).collect();
        let cut = if start.len() < text.len() { "..." } else { "" };
        Self(format!("{name} is {start:?}{cut}, which {problem}"))
    }
}

/// The top-level fields of a JSON object, each left unparsed until it is asked for.
#[derive(Debug)]
pub struct Fields<'a>(Vec<(Text<'a>, &'a RawValue)>);

/// A JSON string, borrowed unless it holds an escape.
#[derive(Debug, Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Fields<'a> {
    pub fn parse(value: Option<&'a [u8]>) -> Result<Self, Malformed> {
        let value = value.ok_or_else(|| Malformed("the record has no value".into()))?;
        let json = value.strip_prefix("\u{feff}".as_bytes()).unwrap_or(value);
        let json =
            str::from_utf8(json).map_err(|error| Malformed(format!("the value is not UTF-8: {error}")))?;
        serde_json::from_str(json).map_err(|error| match error.is_data() {
            // Serde would quote the whole value here.
            true => Malformed("the value is JSON, but not an object".into()),
            false => Malformed(format!("the value is not JSON: {error}")),
        })
    }

    /// Reads a needed field with one of the [`scalar`] parsers. The name's case does not matter,
    /// and neither do quotes around a number.
    pub fn get<T>(&self, name: &str, parse: impl FnOnce(&str) -> Parsed<T>) -> Result<T, Malformed> {
        let json = self.find(name)?;
        let text = match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            None => Cow::Borrowed(json),
            Some(plain) if !plain.contains('\\') => Cow::Borrowed(plain),
            Some(_) => Cow::Owned(unescape(name, json)?),
        };
        parse(text.trim()).map_err(|problem| Malformed::field(name, &text, problem))
    }

    /// Reads a needed string as it was typed.
    pub fn text(&self, name: &str) -> Result<String, Malformed> {
        let text = unescape(name, self.find(name)?)?;
        match text.contains('\0') {
            true => Err(Malformed::field(name, &text, "holds NUL and cannot be stored")),
            false => Ok(text),
        }
    }

    /// Whether `ContractVersion` is the one that we know.
    pub fn has_known_version(&self) -> bool {
        self.get("ContractVersion", scalar::integer) == Ok(crate::CONTRACT_VERSION)
    }

    fn find(&self, name: &str) -> Result<&'a str, Malformed> {
        let mut values =
            self.0.iter().filter(|(key, _)| key.0.eq_ignore_ascii_case(name)).map(|(_, raw)| raw.get());
        match values.next() {
            Some(first) if values.any(|other| other != first) => {
                Err(Malformed(format!("{name} is given twice, with different values")))
            }
            None | Some("null") => Err(Malformed(format!("{name} is missing"))),
            Some(json) => Ok(json),
        }
    }
}

fn unescape(name: &str, json: &str) -> Result<String, Malformed> {
    serde_json::from_str(json).map_err(|_| Malformed::field(name, json, "is not text"))
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Object;

        impl<'de> Visitor<'de> for Object {
            type Value = Fields<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut fields = Vec::with_capacity(12);
                while let Some(field) = map.next_entry()? {
                    fields.push(field);
                }
                Ok(Fields(fields))
            }
        }

        deserializer.deserialize_map(Object)
    }
}
