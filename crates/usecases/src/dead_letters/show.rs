//! A letter with its record, in a form that is safe to put before a person.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;

use super::Letter;
use crate::consuming::{Header, Record};

#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub letter: Letter,
    pub key: Option<Bytes>,
    pub headers: Vec<ShownHeader>,
    pub value: Option<Bytes>,
}

#[derive(Debug, Serialize)]
pub struct ShownHeader {
    pub name: Bytes,
    pub value: Option<Bytes>,
}

#[derive(Debug, Serialize)]
pub struct Bytes {
    /// See [`printable`].
    pub text: String,
    /// The exact bytes.
    pub base64: String,
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self { text: printable(&bytes), base64: BASE64_STANDARD.encode(&bytes) }
    }
}

impl From<(Letter, Record)> for Shown {
    fn from((letter, record): (Letter, Record)) -> Self {
        let header =
            |Header { name, value }| ShownHeader { name: name.into(), value: value.map(Bytes::from) };
        let headers = record.headers.into_iter().map(header).collect();
        Self { letter, key: record.key.map(Bytes::from), headers, value: record.value.map(Bytes::from) }
    }
}

/// Escapes whatever is not UTF-8, is invisible or could drive a terminal.
pub fn printable(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for letter in chunk.valid().chars() {
            match letter {
                '"' | '\'' | '\\' => text.push(letter),
                _ => text.extend(letter.escape_debug()),
            }
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_visible_stays_as_it_is() {
        let bytes = ["{\"Дом\": 🏠}\u{1b}[2J\u{9b}\u{202e}\0\r".as_bytes(), b"\xff"].concat();
        assert_eq!(printable(bytes), r#"{"Дом": 🏠}\u{1b}[2J\u{9b}\u{202e}\0\r\xff"#);
    }
}
