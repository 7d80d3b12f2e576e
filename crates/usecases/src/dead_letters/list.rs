use kernel::Fault;

use super::{DeadLetters, Filter, Letter};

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
        let Some(last) = page.last() else { return Ok(None) };
        self.after = last.id;
        self.left -= page.len() as u64;
        Ok(Some(page))
    }
}
