//! A letter with its record, in a form that is safe to show in a terminal or a page.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::Serialize;

use super::Letter;
use crate::consuming::{Header, Record};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "DeadLetterWithRecord")]
pub struct LetterDetails {
    #[serde(flatten)]
    pub letter: Letter,
    pub key: Option<PrintableBytes>,
    pub headers: Vec<PrintableHeader>,
    pub value: Option<PrintableBytes>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "RecordHeader")]
pub struct PrintableHeader {
    pub name: PrintableBytes,
    pub value: Option<PrintableBytes>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "RecordBytes")]
pub struct PrintableBytes {
    /// The bytes as text. Invisible characters and invalid UTF-8 are escaped.
    pub text: String,
    /// The exact bytes.
    pub base64: String,
}

impl From<Vec<u8>> for PrintableBytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self { text: printable(&bytes), base64: BASE64_STANDARD.encode(&bytes) }
    }
}

impl From<Header> for PrintableHeader {
    fn from(header: Header) -> Self {
        Self { name: header.name.into(), value: header.value.map(PrintableBytes::from) }
    }
}

impl From<(Letter, Record)> for LetterDetails {
    fn from((letter, record): (Letter, Record)) -> Self {
        Self {
            letter,
            key: record.key.map(PrintableBytes::from),
            headers: record.headers.into_iter().map(PrintableHeader::from).collect(),
            value: record.value.map(PrintableBytes::from),
        }
    }
}

/// Escapes invalid UTF-8, invisible characters, and the control codes of terminals.
pub fn printable(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\'' | '\\' => text.push(character),
                _ => text.extend(character.escape_debug()),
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
    fn only_visible_characters_stay_as_they_are() {
        let bytes = ["{\"Дом\": 🏠}\u{1b}[2J\u{9b}\u{202e}\0\r".as_bytes(), b"\xff"].concat();
        assert_eq!(printable(bytes), r#"{"Дом": 🏠}\u{1b}[2J\u{9b}\u{202e}\0\r\xff"#);
    }
}
