//! Finds the ids in a record that may be malformed in any way. An erasure uses this to find a person's letters.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use uuid::Uuid;

use crate::consuming::Record;

const ID_DIGITS: usize = 32;
/// An id may also begin in the middle of other digits or bytes. That gives about one candidate for each byte, so
/// only this many of them are tried in one record.
const MAX_EMBEDDED_IDS: usize = 4000;

/// Whether the key, the value or a header holds `id`, as text in any spelling or as 16 bytes.
pub fn mentions(record: &Record, id: Uuid) -> bool {
    let digits = id.simple().to_string();
    parts(record).any(|part| {
        let is_binary_id = |bytes: &[u8]| bytes == id.as_bytes() || bytes == id.to_bytes_le();
        normalize(&part).contains(&digits) || part.windows(16).any(is_binary_id)
    })
}

/// Everything in the record that looks like an id. Apart from [`MAX_EMBEDDED_IDS`], there is at most one for every
/// 16 bytes.
pub fn mentioned_ids(record: &Record) -> Vec<Uuid> {
    let mut ids = Vec::new();
    let mut embedded = Vec::new();
    for part in parts(record) {
        let room = |embedded: &Vec<_>| MAX_EMBEDDED_IDS - embedded.len();
        if part.len() == 16 || str::from_utf8(&part).is_err() {
            let windows = part.windows(16).filter_map(|window| window.try_into().ok());
            // .NET writes the first three groups of a GUID in little-endian order.
            let binary = windows.flat_map(|bytes| [Uuid::from_bytes(bytes), Uuid::from_bytes_le(bytes)]);
            embedded.extend(binary.take(room(&embedded)));
        }

        let text = Vec::from_iter(unescaped(&part).filter(|&byte| byte != 0));
        let hyphenated = text.windows(36).filter(|window| window[8] == b'-' && window[23] == b'-');
        ids.extend(hyphenated.filter_map(parse_id));
        for run in text.split(|byte| !byte.is_ascii_hexdigit()).filter(|run| run.len() >= ID_DIGITS) {
            ids.extend(
                run.chunks_exact(ID_DIGITS).chain(run.rchunks(ID_DIGITS).take(1)).filter_map(parse_id),
            );
            embedded.extend(run.windows(ID_DIGITS).take(room(&embedded)).filter_map(parse_id));
        }
    }
    ids.append(&mut embedded);
    ids.sort_unstable();
    ids.dedup();
    ids
}

fn parse_id(text: &[u8]) -> Option<Uuid> {
    Uuid::try_parse_ascii(text).ok()
}

fn parts(record: &Record) -> impl Iterator<Item = Cow<'_, [u8]>> {
    let headers = record.headers.iter().flat_map(|header| [Some(&header.name), header.value.as_ref()]);
    let plain = [record.key.as_ref(), record.value.as_ref()].into_iter().chain(headers).flatten();
    plain.map(Cow::from).chain(cloud_event_data(record).map(Cow::from))
}

/// A CloudEvent may carry its data in Base64. It may be inside any wrapper, so this does not parse it as JSON.
fn cloud_event_data(record: &Record) -> Option<Vec<u8>> {
    let without_escapes: Vec<u8> = unescaped(record.value.as_ref()?).filter(|&byte| byte != b'\\').collect();
    let text = String::from_utf8_lossy(&without_escapes);
    let (_, after_name) = text.split_once("\"data_base64\"")?;
    BASE64_STANDARD.decode(after_name.split('"').nth(1)?).ok()
}

/// Keeps the hexadecimal digits, in lower case, and turns other characters into spaces. It drops hyphens, and the
/// zero bytes that UTF-16 has between the digits.
fn normalize(bytes: &[u8]) -> String {
    let kept = unescaped(bytes).filter(|byte| !matches!(byte, 0 | b'-'));
    kept.map(|byte| if byte.is_ascii_hexdigit() { byte.to_ascii_lowercase().into() } else { ' ' }).collect()
}

/// The bytes, with each escape such as `\u002d` replaced by the byte that it stands for.
fn unescaped(mut bytes: &[u8]) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let (byte, rest) =
            json_escape(bytes).or_else(|| bytes.split_first().map(|(&byte, rest)| (byte, rest)))?;
        bytes = rest;
        Some(byte)
    })
}

/// Reads an escape such as `\u002d` from the start of `bytes`.
fn json_escape(bytes: &[u8]) -> Option<(u8, &[u8])> {
    let (digits, rest) = bytes.strip_prefix(br"\u00")?.split_at_checked(2)?;
    Some((u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?, rest))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::consuming::{Header, Partition};

    const ID: Uuid = Uuid::from_u128(0x6f1d2c3b_8a4e_4b6f_9c1d_2e3f4a5b6c7d);

    fn record_with_header(value: Vec<u8>) -> Record {
        let partition = Partition { topic: "views".into(), index: 0 };
        let headers = vec![Header { name: "user".into(), value: Some(value) }];
        Record { partition, offset: 0, timestamp: 0, key: None, value: None, headers }
    }

    #[test]
    fn a_large_record_of_digits_gives_few_ids_and_the_real_one_at_its_end_is_among_them() {
        let runs = (1..3500_u128).map(|seed| format!("{:032x}", seed.pow(9)).repeat(8) + " ");
        let record = record_with_header(runs.chain([ID.to_string()]).collect::<String>().into());
        let ids = mentioned_ids(&record);
        assert!(ids.contains(&ID) && ids.len() < 10_000, "{}", ids.len());
    }

    #[test]
    fn an_id_is_found_in_every_spelling_and_another_id_is_not() {
        let spellings: [Vec<u8>; 9] = [
            format!("bad{}face", ID.simple()).into(),
            [b"\xff\x02", &ID.to_bytes_le()[..], b"\x01"].concat(),
            format!(r#"{{"UserId":"{ID:X}""#).into(),
            format!("{{{}}}", ID.simple()).into(),
            format!("user-id-{ID}-{}-feed", Uuid::from_u128(1)).into(),
            ID.to_string().replace('-', r"\u002D").into(),
            ID.to_string().encode_utf16().flat_map(u16::to_le_bytes).collect(),
            ID.as_bytes().into(),
            ID.to_bytes_le().into(),
        ];
        let data = BASE64_STANDARD.encode(format!("?>>???{ID}"));
        let cloud_event = format!(r#"{{"data_base64": "{data}"}}"#);
        let as_dotnet_writes_it = cloud_event.replace('+', r"\u002B").replace('/', r"\/");
        let values: [Vec<u8>; 4] = [
            cloud_event.clone().into(),
            [b"\0\0\0\0\xc8", cloud_event.as_bytes()].concat(),
            serde_json::to_vec(&as_dotnet_writes_it).unwrap(),
            format!("\"{}\"", cloud_event.replace('"', r"\u0022")).into(),
        ];
        let encoded = values.map(|value| Record { value: Some(value), ..record_with_header(Vec::new()) });
        for record in spellings.map(record_with_header).into_iter().chain(encoded) {
            assert!(mentions(&record, ID), "{record:?}");
            assert!(mentioned_ids(&record).contains(&ID), "{record:?}");
            assert!(!mentions(&record, Uuid::max()), "{record:?}");
        }
    }
}
