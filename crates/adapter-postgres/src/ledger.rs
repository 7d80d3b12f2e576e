//! Reads a view of the ledger together with its live adjustments.

use domain_views::{AdjustedView, ViewAdjustment, ViewValues, adjusted_view};
use kernel::Fault;
use time::{Duration, OffsetDateTime};
use tokio_postgres::Row;
use uuid::Uuid;

use crate::columns::group_by_id;
use crate::connection::Connection;

/// The clauses must join the tables `ledger` and `adjusted`, and keep the rows of a view together.
macro_rules! select_adjusted_views {
    ($clauses:literal) => {
        concat!(
            "SELECT ledger.id, ledger.property_object_id, ledger.duration_microseconds, ledger.last_activity_at,
                adjusted.made_at, adjusted.property_object_id, adjusted.duration_microseconds, adjusted.last_activity_at ",
            $clauses
        )
    };
}
pub(crate) use select_adjusted_views;

const ADJUSTED_VIEWS_BY_ID: &str = select_adjusted_views!(
    "FROM user_activity.property_object_view_ledger ledger
     LEFT JOIN user_activity.live_adjusted_views adjusted ON view_id = ledger.id AND view_id = ANY($1)
     WHERE ledger.id = ANY($1) ORDER BY ledger.id"
);

// This is a hot path, so it reads the columns by position.
const LEDGER_VALUES: usize = 1;
const MADE_AT: usize = 4;
const AMENDED_VALUES: usize = 5;

/// Those of the views that the ledger holds, in the order of their ids.
pub(crate) async fn adjusted_views(
    connection: &Connection,
    ids: &[Uuid],
) -> Result<Vec<AdjustedView>, Fault> {
    Ok(group_by_id(&connection.query(ADJUSTED_VIEWS_BY_ID, &[&ids]).await?).map(read_adjusted_view).collect())
}

/// `rows` are those of one view.
pub(crate) fn read_adjusted_view(rows: &[Row]) -> AdjustedView {
    let counted = read_values(&rows[0], LEDGER_VALUES).expect("the ledger has no NULLs");
    let live: Vec<_> = rows.iter().filter_map(read_adjustment).collect();
    AdjustedView { counted, adjusted: adjusted_view(counted, &live) }
}

fn read_adjustment(row: &Row) -> Option<(OffsetDateTime, ViewAdjustment)> {
    let made_at = row.get::<_, Option<OffsetDateTime>>(MADE_AT)?;
    Some((made_at, read_values(row, AMENDED_VALUES).map_or(ViewAdjustment::Void, ViewAdjustment::Amend)))
}

/// Reads an object, a duration and a time from three columns in a row. The first column of all is the id.
pub(crate) fn read_values(row: &Row, first_column: usize) -> Option<ViewValues> {
    Some(ViewValues {
        id: row.get::<_, Uuid>(0).into(),
        object: row.get::<_, Option<Uuid>>(first_column)?.into(),
        duration: Duration::microseconds(row.get(first_column + 1)),
        last_activity_at: row.get(first_column + 2),
    })
}
