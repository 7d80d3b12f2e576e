use std::cmp::Reverse;

use time::OffsetDateTime;
use uuid::Uuid;

/// The sort key of a page's last row. Each list sorts by some of these fields and ignores the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bookmark {
    /// The time that the list sorts by.
    pub at: OffsetDateTime,
    /// The count or version that the list sorts by.
    pub number: i64,
    /// The id that breaks ties.
    pub id: Uuid,
}

/// Which page of a list to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PageRequest {
    /// Where the previous page ended, or `None` for the first page.
    pub after: Option<Bookmark>,
    /// The maximum number of items to return.
    pub limit: u16,
}

/// One page of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page<T> {
    /// The items, in the list's order.
    pub items: Vec<T>,
    /// Where the next page starts, if there is one.
    pub next: Option<Bookmark>,
}

impl<T> Page<T> {
    /// Converts each item.
    pub fn map<Converted>(self, convert: impl FnMut(T) -> Converted) -> Page<Converted> {
        Page { items: self.items.into_iter().map(convert).collect(), next: self.next }
    }
}

impl PageRequest {
    /// How many rows to fetch. It is one more than the limit, which shows whether another page follows.
    pub fn rows(&self) -> i64 {
        i64::from(self.limit) + 1
    }

    /// Builds the page from the fetched items, of which there are at most [`rows`](Self::rows).
    pub fn cut<T>(&self, mut items: Vec<T>, bookmark: impl Fn(&T) -> Bookmark) -> Page<T> {
        let has_more = items.len() > usize::from(self.limit);
        items.truncate(self.limit.into());
        let next = if has_more { items.last().map(bookmark) } else { None };
        Page { items, next }
    }

    /// Takes the page from a whole list, in which the item with the greatest bookmark comes first.
    pub fn take_from<T>(&self, mut items: Vec<T>, bookmark: impl Fn(&T) -> Bookmark) -> Page<T> {
        items.retain(|item| self.after.is_none_or(|after| bookmark(item) < after));
        items.sort_by_cached_key(|item| Reverse(bookmark(item)));
        self.cut(items, bookmark)
    }
}
