//! Reads two sorted sources side by side, so that a comparison needs one pass and little memory.

use futures_util::TryStreamExt;
use kernel::{Fault, RowStream};
use uuid::Uuid;

const MIN_BUFFERED: usize = 10_000;

pub(super) struct Side<T> {
    /// It is `None` after the last page.
    pages: Option<RowStream<'static, T>>,
    id_of: fn(&T) -> Uuid,
    buffer: Vec<T>,
}

impl<T> Side<T> {
    pub(super) fn new(pages: RowStream<'static, T>, id_of: fn(&T) -> Uuid) -> Self {
        Self { pages: Some(pages), id_of, buffer: Vec::new() }
    }

    /// The rows of both sides in the next range of ids.
    pub(super) async fn next_with<U>(
        &mut self,
        other: &mut Side<U>,
    ) -> Result<Option<(Vec<T>, Vec<U>)>, Fault> {
        let end = [self.fill().await?, other.fill().await?].into_iter().flatten().min();
        let has_rows = !self.buffer.is_empty() || !other.buffer.is_empty();
        Ok(has_rows.then(|| (self.take_before(end), other.take_before(end))))
    }

    /// Returns the first id of which more rows may come. It is `None` if none will.
    async fn fill(&mut self) -> Result<Option<Uuid>, Fault> {
        while self.buffer.len() < MIN_BUFFERED
            && let Some(pages) = &mut self.pages
        {
            match pages.try_next().await? {
                Some(page) => self.buffer.extend(page),
                None => self.pages = None,
            }
        }
        Ok(self.pages.as_ref().and(self.buffer.last()).map(self.id_of))
    }

    fn take_before(&mut self, end: Option<Uuid>) -> Vec<T> {
        let count = self.buffer.partition_point(|row| end.is_none_or(|end| (self.id_of)(row) < end));
        self.buffer.drain(..count).collect()
    }
}
