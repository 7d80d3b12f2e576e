//! Reads a result that is too large for memory.

use std::time::Duration;

use async_stream::try_stream;
use clickhouse::query::RowCursor;
use clickhouse::{RowOwned, RowRead};
use kernel::{Fault, RowStream};

use crate::ClickHouse;
use crate::connection::{to_fault, within};

const ROWS_PER_PAGE: usize = 20_000;
const MAX_SECONDS: u64 = 86_400;
/// The first page comes only when all the rows are sorted.
const PAGE_TIMEOUT: Duration = Duration::from_secs(1800);
/// Past this, the server sorts on its disk.
const BYTES_IN_MEMORY: &str = "200000000";

pub(crate) async fn open<Row: RowOwned + RowRead + Send, T: Send + 'static>(
    clickhouse: &ClickHouse,
    sql: &str,
    convert: fn(Row) -> T,
) -> Result<RowStream<'static, T>, Fault> {
    let (query, _) =
        clickhouse.limit(clickhouse.client.query_raw(sql), [("max_execution_time", MAX_SECONDS)]).await?;
    let query = query.with_setting("max_bytes_before_external_sort", BYTES_IN_MEMORY);
    let mut rows = query.fetch().map_err(to_fault)?;
    Ok(Box::pin(try_stream! {
        while let Some(page) = within(PAGE_TIMEOUT, read_page(&mut rows, convert)).await.map_err(to_fault)? {
            yield page;
        }
    }))
}

async fn read_page<Row: RowOwned + RowRead, T>(
    rows: &mut RowCursor<Row>,
    convert: fn(Row) -> T,
) -> clickhouse::error::Result<Option<Vec<T>>> {
    let mut page = Vec::new();
    while page.len() < ROWS_PER_PAGE
        && let Some(row) = rows.next().await?
    {
        page.push(convert(row));
    }
    Ok((!page.is_empty()).then_some(page))
}
