use std::ops::Deref;

use async_stream::try_stream;
use kernel::RowStream;
use tokio_postgres::Row;

use crate::columns::group_by_id;
use crate::connection::Connection;

const ROWS_PER_FETCH: usize = 20_000;

/// Reads the result of a query through a cursor. The query must be ordered by its first column, which is an id, and
/// `read` gets all the rows with one id.
///
/// The statement that fetches is prepared once, so every cursor with this name must have the same columns.
pub(crate) fn stream_by_id<'a, Item: Send + 'a>(
    transaction: impl Deref<Target = Connection> + Send + 'a,
    name: &'static str,
    query: String,
    read: impl Fn(&[Row]) -> Item + Send + 'a,
) -> RowStream<'a, Item> {
    Box::pin(try_stream! {
        transaction.script(&format!("DECLARE {name} NO SCROLL CURSOR FOR {query}")).await?;
        let mut rows = Vec::new();
        let mut has_more = true;
        while has_more {
            let fetched = transaction.query(&format!("FETCH {ROWS_PER_FETCH} FROM {name}"), &[]).await?;
            has_more = fetched.len() == ROWS_PER_FETCH;
            rows.extend(fetched);
            // More rows with the last id may follow.
            let held_back = group_by_id(&rows).next_back().filter(|_| has_more).map_or(0, <[Row]>::len);
            let complete = Vec::from_iter(rows.drain(..rows.len() - held_back));
            let items = group_by_id(&complete).map(&read).collect();
            drop(complete);
            yield items;
        }
        transaction.script(&format!("CLOSE {name}")).await?;
    })
}
