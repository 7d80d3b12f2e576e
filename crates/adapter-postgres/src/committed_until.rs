//! A row gets its time before it is committed, so a reader cannot conclude from the clock that it has seen every
//! earlier row. This finds a time for which it can. The writers must take theirs from `clock_timestamp()`.

use kernel::Fault;
use time::{Duration, OffsetDateTime};
use tokio_postgres::types::Timestamp;

use crate::Database;

const QUERY: &str = include_str!("committed_until.sql");
/// Our own writers have given up by then. A transaction that somebody has left open must not freeze a list.
const MAX_LIST_AGE: Duration = Duration::seconds(30);

impl Database {
    /// The `since` of the next pass, for a caller that polls this table for changes.
    pub(crate) async fn next_since(
        &self,
        table: &str,
        since: Option<OffsetDateTime>,
    ) -> Result<OffsetDateTime, Fault> {
        Ok(self.read(QUERY, &[&vec![table], &since]).await?[0].get("until"))
    }

    /// The time as of which all pages of a list read these tables. It does not wait for the writers of another
    /// database user, or the list would jump back and forth in time with each of their transactions.
    pub(crate) async fn list_time(&self, tables: &[&str]) -> Result<OffsetDateTime, Fault> {
        let row = &self.read(QUERY, &[&tables, &Timestamp::<OffsetDateTime>::PosInfinity]).await?[0];
        let now: OffsetDateTime = row.get("now");
        Ok((now - MAX_LIST_AGE).max(row.get("until")))
    }
}
