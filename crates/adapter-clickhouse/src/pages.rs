//! Reads a result that is too large for memory.

use std::time::Duration;

use async_trait::async_trait;
use clickhouse::query::RowCursor;
use clickhouse::{RowOwned, RowRead};
use domain_dev_stats::Pages;
use kernel::Fault;

use crate::ClickHouse;
use crate::connection::{to_fault, within};

const ROWS_PER_PAGE: usize = 20_000;
const MAX_SECONDS: u64 = 86_400;
/// The first page comes only when all the rows are sorted.
const PAGE_TIMEOUT: Duration = Duration::from_secs(1800);
/// Past this, the server sorts on its disk.
const BYTES_IN_MEMORY: &str = "200000000";

struct RowPages<Row, T> {
    rows: RowCursor<Row>,
    convert: fn(Row) -> T,
}

pub(crate) async fn open<Row: RowOwned + RowRead + Send, T: Send + 'static>(
    clickhouse: &ClickHouse,
    sql: &str,
    convert: fn(Row) -> T,
) -> Result<Box<dyn Pages<T>>, Fault> {
    let (query, _) =
        clickhouse.limit(clickhouse.client.query_raw(sql), [("max_execution_time", MAX_SECONDS)]).await?;
    let query = query.with_setting("max_bytes_before_external_sort", BYTES_IN_MEMORY);
    Ok(Box::new(RowPages { rows: query.fetch().map_err(to_fault)?, convert }))
}

#[async_trait]
impl<Row: RowOwned + RowRead + Send, T: Send> Pages<T> for RowPages<Row, T> {
    async fn next(&mut self) -> Result<Vec<T>, Fault> {
        let read = async {
            let mut page = Vec::new();
            while page.len() < ROWS_PER_PAGE
                && let Some(row) = self.rows.next().await?
            {
                page.push((self.convert)(row));
            }
            Ok(page)
        };
        within(PAGE_TIMEOUT, read).await.map_err(to_fault)
    }
}
