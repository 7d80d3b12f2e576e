//! Lists, and the cursors that page through them.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use kernel::{Cursor, Page, PageRequest};
use poem_openapi::Object;
use poem_openapi::payload::Json;
use poem_openapi::types::{ParseFromJSON, ToJSON};
use serde::Serialize;
use time::OffsetDateTime;
use uuid::Uuid;

use crate::problem::{ApiResult, Problem};

const DEFAULT_LIMIT: u16 = 50;
pub(crate) const MAX_LIMIT: u16 = 500;

/// A whole list. For `ids`, it has one item for each distinct id, in the order asked.
#[derive(Object, Serialize)]
pub(crate) struct Items<T: ParseFromJSON + ToJSON> {
    pub(crate) items: Vec<T>,
}

/// One page of a list.
#[derive(Object)]
#[oai(rename_all = "camelCase")]
pub(crate) struct Paged<T: ParseFromJSON + ToJSON> {
    pub(crate) items: Vec<T>,
    /// Pass it as `cursor` to get the next page. Null on the last one.
    #[oai(nullable)]
    pub(crate) next_cursor: Option<String>,
}

/// A paged list. Its name goes into its cursors, so that a cursor of another list is refused.
#[derive(Clone, Copy)]
pub(crate) struct Listing(pub(crate) &'static str);

impl Listing {
    /// Checks the `cursor` and `limit` parameters of a request.
    pub(crate) fn page_request(self, cursor: Option<&str>, limit: Option<i64>) -> ApiResult<PageRequest> {
        let limit = match limit.map(u16::try_from) {
            None => DEFAULT_LIMIT,
            Some(Ok(limit @ 1..=MAX_LIMIT)) => limit,
            Some(_) => return Err(Problem::invalid(format!("limit: give 1 to {MAX_LIMIT}"))),
        };
        let Some(cursor) = cursor.filter(|cursor| !cursor.is_empty()) else {
            return Ok(PageRequest { after: None, limit, as_of: None });
        };
        let not_ours = || Problem::invalid("cursor: it is not a nextCursor of this list");
        let (after, as_of) = self.decode(cursor).ok_or_else(not_ours)?;
        Ok(PageRequest { after: Some(after), limit, as_of })
    }

    pub(crate) fn response<T, Item: From<T> + ParseFromJSON + ToJSON>(
        self,
        page: Page<T>,
    ) -> Json<Paged<Item>> {
        let items = page.items.into_iter().map(Item::from).collect();
        Json(Paged { items, next_cursor: page.next.map(|cursor| self.encode(cursor, page.as_of)) })
    }

    fn encode(self, Cursor { at, number, id }: Cursor, as_of: Option<OffsetDateTime>) -> String {
        let Self(name) = self;
        let as_of = as_of.map(|time| format!(" {}", encode_time(time))).unwrap_or_default();
        BASE64.encode(format!("{name} {} {number} {}{as_of}", encode_time(at), id.simple()))
    }

    fn decode(self, cursor: &str) -> Option<(Cursor, Option<OffsetDateTime>)> {
        let Self(own_name) = self;
        let text = String::from_utf8(BASE64.decode(cursor).ok()?).ok()?;
        let (name, at, number, id, as_of) = match Vec::from_iter(text.split(' '))[..] {
            [name, at, number, id] => (name, at, number, id, None),
            [name, at, number, id, as_of] => (name, at, number, id, Some(decode_time(as_of)?)),
            _ => return None,
        };
        let cursor =
            Cursor { at: decode_time(at)?, number: number.parse().ok()?, id: Uuid::try_parse(id).ok()? };
        (name == own_name).then_some((cursor, as_of))
    }
}

fn encode_time(time: OffsetDateTime) -> i128 {
    time.unix_timestamp_nanos() / 1000
}

fn decode_time(microseconds: &str) -> Option<OffsetDateTime> {
    let microseconds: i64 = microseconds.parse().ok()?;
    let time = OffsetDateTime::from_unix_timestamp_nanos(i128::from(microseconds) * 1000).ok()?;
    (time.year() >= 0).then_some(time)
}

#[cfg(test)]
mod tests {
    use testkit::fuzz::{bytes, check_parser, tokens};

    use super::*;

    #[test]
    fn fuzz_cursors() {
        let list = Listing("recent");
        let cursors =
            tokens(&["recent ", "-?[0-9]{1,19}", " ", "-?[0-9]{1,19}", " ", "[0-9a-f]{32}( [0-9]{1,19})?"]);
        check_parser(bytes(cursors), |cursor| {
            let Some((cursor, as_of)) = list.decode(&BASE64.encode(cursor)) else { return false };
            assert_eq!(list.decode(&list.encode(cursor, as_of)), Some((cursor, as_of)));
            true
        });
    }
}
