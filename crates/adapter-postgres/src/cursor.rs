use std::ops::Deref;

use kernel::Fault;
use tokio_postgres::Row;

use crate::columns::group_by_id;
use crate::connection::Connection;

const ROWS_PER_FETCH: usize = 20_000;

/// Reads the result of a query in pages. The query must be ordered by its first column, which is an id.
/// Rows with the same id are on the same page.
pub(crate) struct RowCursor<Holder> {
    connection: Holder,
    name: &'static str,
    /// The last rows of the previous fetch. More rows with their id may follow.
    held_back: Vec<Row>,
}

impl<Holder: Deref<Target = Connection>> RowCursor<Holder> {
    /// The statement that fetches is prepared once, so every cursor with this name must have the same columns.
    pub(crate) async fn open(connection: Holder, name: &'static str, query: &str) -> Result<Self, Fault> {
        connection.script(&format!("DECLARE {name} NO SCROLL CURSOR FOR {query}")).await?;
        Ok(Self { connection, name, held_back: Vec::new() })
    }

    pub(crate) async fn next(&mut self) -> Result<Option<Vec<Row>>, Fault> {
        let fetched =
            self.connection.query(&format!("FETCH {ROWS_PER_FETCH} FROM {}", self.name), &[]).await?;
        let may_continue = fetched.len() == ROWS_PER_FETCH;
        let mut page = std::mem::take(&mut self.held_back);
        page.extend(fetched);
        let Some(last_group) = group_by_id(&page).next_back() else {
            self.connection.script(&format!("CLOSE {}", self.name)).await?;
            return Ok(None);
        };
        if may_continue {
            self.held_back = page.split_off(page.len() - last_group.len());
        }
        Ok(Some(page))
    }
}
