use time::OffsetDateTime;
use uuid::Uuid;

/// The sort key of a page's last row. Every list sorts by some of these three and ignores the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// Where the page before it ended.
    pub after: Option<Bookmark>,
    /// The most items to return.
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

impl PageRequest {
    /// How many rows to fetch: the extra one tells whether another page follows.
    pub fn rows(&self) -> i64 {
        i64::from(self.limit) + 1
    }

    /// Makes the page out of up to [`rows`](Self::rows) items.
    pub fn cut<T>(&self, mut items: Vec<T>, bookmark: impl Fn(&T) -> Bookmark) -> Page<T> {
        let more = items.len() > usize::from(self.limit);
        items.truncate(self.limit.into());
        Page { next: items.last().filter(|_| more).map(bookmark), items }
    }
}
