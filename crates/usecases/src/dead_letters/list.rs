use kernel::Fault;

use super::{DeadLetters, Filter, Letter};
use crate::consuming::Record;

const PAGE: u64 = 5000;

/// Walks the letters that match a filter, a page at a time, so that a million fit in little memory.
pub struct Pages<'a> {
    letters: &'a dyn DeadLetters,
    filter: &'a Filter,
    after: i64,
    left: u64,
}

impl<'a> Pages<'a> {
    pub fn new(letters: &'a dyn DeadLetters, filter: &'a Filter) -> Self {
        Self { letters, filter, after: 0, left: filter.limit.unwrap_or(u64::MAX) }
    }

    pub async fn next(&mut self) -> Result<Option<Vec<Letter>>, Fault> {
        let page = self.letters.open(self.filter, self.after, self.left.min(PAGE)).await?;
        Ok(self.turn(page, |letter| letter.id))
    }

    pub(super) async fn next_with_records(&mut self) -> Result<Option<Vec<(Letter, Record)>>, Fault> {
        let page = self.letters.open_records(self.filter, self.after, self.left.min(PAGE)).await?;
        Ok(self.turn(page, |(letter, _)| letter.id))
    }

    fn turn<T>(&mut self, page: Vec<T>, id: fn(&T) -> i64) -> Option<Vec<T>> {
        self.after = id(page.last()?);
        self.left -= page.len() as u64;
        Some(page)
    }
}
