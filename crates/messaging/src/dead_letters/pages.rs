//! Reads the letters that match a filter one page at a time, so that a million need little memory.

use async_stream::try_stream;
use kernel::{Fault, RowStream};

use super::{DeadLetters, Letter, LetterFilter};
use crate::consuming::Record;

const PAGE_SIZE: u64 = 5000;

pub fn matching_letters<'a>(letters: &'a dyn DeadLetters, filter: &'a LetterFilter) -> RowStream<'a, Letter> {
    pages(filter, |after, size| letters.list(filter, after, size), |letter| letter.id)
}

pub(super) fn letters_with_records<'a>(
    letters: &'a dyn DeadLetters,
    filter: &'a LetterFilter,
) -> RowStream<'a, (Letter, Record)> {
    pages(filter, |after, size| letters.list_with_records(filter, after, size), |(letter, _)| letter.id)
}

fn pages<'a, Row: Send + 'a, Page: Future<Output = Result<Vec<Row>, Fault>> + Send + 'a>(
    filter: &LetterFilter,
    read_page: impl Fn(i64, u64) -> Page + Send + 'a,
    id_of: fn(&Row) -> i64,
) -> RowStream<'a, Row> {
    let mut remaining = filter.limit.unwrap_or(u64::MAX);
    let mut last_id = 0;
    Box::pin(try_stream! {
        loop {
            let page = read_page(last_id, remaining.min(PAGE_SIZE)).await?;
            let Some(last) = page.last() else { break };
            last_id = id_of(last);
            remaining -= page.len() as u64;
            yield page;
        }
    })
}
