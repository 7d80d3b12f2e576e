use std::cmp::Reverse;

use time::OffsetDateTime;
use uuid::Uuid;

/// The sort key of a page's last row. Each list sorts by some of these fields and ignores the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor {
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
    pub after: Option<Cursor>,
    /// The maximum number of items to return.
    pub limit: u16,
    /// The [`Page::as_of`] of the previous page.
    pub as_of: Option<OffsetDateTime>,
}

/// One page of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page<T> {
    /// The items, in the list's order.
    pub items: Vec<T>,
    /// Where the next page starts, if there is one.
    pub next: Option<Cursor>,
    /// A time that the first page has chosen for all pages. A list whose items move shows them as they were at that
    /// time, so that none can pass the cursor and be left out.
    pub as_of: Option<OffsetDateTime>,
}

impl<T> Page<T> {
    /// Converts each item.
    pub fn map<Converted>(self, convert: impl FnMut(T) -> Converted) -> Page<Converted> {
        Page { items: self.items.into_iter().map(convert).collect(), next: self.next, as_of: self.as_of }
    }

    /// Ends the page before the item that would take the sum of the sizes past `max_size`. The first item always stays.
    #[must_use]
    pub fn cut_to_size(
        mut self,
        max_size: usize,
        size: impl Fn(&T) -> usize,
        cursor: impl Fn(&T) -> Cursor,
    ) -> Self {
        let mut sum = 0;
        let fits = |item: &&T| {
            sum += size(item);
            sum <= max_size
        };
        let kept = self.items.iter().take_while(fits).count().max(1);
        if kept < self.items.len() {
            self.items.truncate(kept);
            self.next = self.items.last().map(cursor);
        }
        self
    }
}

impl PageRequest {
    /// How many rows to fetch. It is one more than the limit, which shows whether another page follows.
    pub fn rows(&self) -> i64 {
        i64::from(self.limit) + 1
    }

    /// The [`Page::as_of`] of this page. Only the first page awaits `first_page_time`.
    pub async fn fix_time<Error>(
        &mut self,
        first_page_time: impl Future<Output = Result<OffsetDateTime, Error>>,
    ) -> Result<OffsetDateTime, Error> {
        match self.as_of {
            Some(time) => Ok(time),
            None => Ok(*self.as_of.insert(first_page_time.await?)),
        }
    }

    /// Builds the page from the fetched items, of which there are at most [`rows`](Self::rows).
    pub fn cut<T>(&self, mut items: Vec<T>, cursor: impl Fn(&T) -> Cursor) -> Page<T> {
        let has_more = items.len() > usize::from(self.limit);
        items.truncate(self.limit.into());
        let next = if has_more { items.last().map(cursor) } else { None };
        Page { items, next, as_of: self.as_of }
    }

    /// Takes the page from a whole list, in which the item with the greatest cursor comes first.
    pub fn take_from<T>(&self, mut items: Vec<T>, cursor: impl Fn(&T) -> Cursor) -> Page<T> {
        items.retain(|item| self.after.is_none_or(|after| cursor(item) < after));
        // Only the page, and one more item, have to be sorted.
        let limit = usize::from(self.limit);
        if items.len() > limit {
            items.select_nth_unstable_by_key(limit, |item| Reverse(cursor(item)));
            items.truncate(limit + 1);
        }
        items.sort_by_cached_key(|item| Reverse(cursor(item)));
        self.cut(items, cursor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_that_is_cut_to_a_size_leads_to_its_rest() {
        let cursor =
            |&size: &usize| Cursor { at: OffsetDateTime::UNIX_EPOCH, number: size as i64, id: Uuid::nil() };
        let cut = |max_size| {
            let page = Page { items: vec![4, 3, 0, 2], next: None, as_of: None };
            let page = page.cut_to_size(max_size, |&size| size, cursor);
            (page.items, page.next.map(|next| next.number))
        };
        assert_eq!(cut(9), (vec![4, 3, 0, 2], None));
        assert_eq!(cut(8), (vec![4, 3, 0], Some(0)));
        assert_eq!(cut(6), (vec![4], Some(4)));
        assert_eq!(cut(1), (vec![4], Some(4)));
    }
}
