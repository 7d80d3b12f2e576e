//! The stored time zone.

use std::collections::BTreeMap;

use domain_popularity::{Calendar, FigureTables, WindowFigures};
use futures_util::TryStreamExt;
use kernel::{Fault, TimeZone};
use time::{Date, OffsetDateTime};
use tokio_postgres::Row;

use super::views;
use crate::changes::POPULARITY_VIEWS;
use crate::columns::column;
use crate::connection::Connection;
use crate::connection::errors::SERVICE;
use crate::row_stream::stream_by_id;

pub(super) const TIME_ZONE: &str = "SELECT time_zone FROM popularity.state";
const CHANGE: &str = "
    INSERT INTO popularity.state (time_zone) VALUES ($1) ON CONFLICT (is_only_row) DO UPDATE SET time_zone = $1";
const CLEAR_WINDOWS: &str = "UPDATE popularity.windows SET first_day = $1, audiences = '', is_ranked = false";

/// It is `None` until the role has first run.
pub(super) async fn stored(connection: &Connection) -> Result<Option<Calendar>, Fault> {
    read_calendar(connection.query(TIME_ZONE, &[]).await?.first())
}

pub(super) fn read_calendar(row: Option<&Row>) -> Result<Option<Calendar>, Fault> {
    row.and_then(|row| row.get::<_, Option<&str>>("time_zone")).map(parse_calendar).transpose()
}

pub(crate) fn parse_calendar(zone: &str) -> Result<Calendar, Fault> {
    let zone = TimeZone::restore(zone)
        .map_err(|error| Fault::failed(SERVICE, "the stored time zone is unknown", error))?;
    Ok(Calendar { zone })
}

/// The transaction must have the lock of popularity to itself.
pub(crate) async fn set_calendar(
    transaction: &Connection,
    calendar: &Calendar,
    now: OffsetDateTime,
) -> Result<(), Fault> {
    transaction.execute(CHANGE, &[&calendar.zone.to_string()]).await?;
    POPULARITY_VIEWS.add(transaction, "SELECT id FROM popularity.views").await?;

    // The windows are counted afresh for the new today. The views still have their old days, until the queue moves them.
    let today = calendar.day_of(now);
    let first_day = WindowFigures::empty(today).first_day;
    transaction.execute(CLEAR_WINDOWS, &[&first_day.date()]).await?;
    let recent_views = format!(
        "SELECT property_object_id, day, viewer_state, viewer_id FROM popularity.views
         WHERE is_counted AND day > '{}' ORDER BY property_object_id",
        first_day.last_expired_day().date()
    );
    let count = |rows: &[Row]| {
        let views = rows.iter().map(|row| (row.get::<_, Date>("day").into(), views::read_viewer(row)));
        (rows[0].get("property_object_id"), WindowFigures::count(today, views))
    };
    let mut objects = stream_by_id(transaction, "recent_views", recent_views, count);
    while let Some(windows) = objects.try_next().await? {
        // The ranking may have deleted an object's empty windows.
        transaction.lock_windows(&column(&windows, |(object, _)| *object), today).await?;
        transaction.write_figures(&BTreeMap::from_iter(windows), &BTreeMap::new()).await?;
    }
    Ok(())
}
