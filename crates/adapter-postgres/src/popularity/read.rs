use async_trait::async_trait;
use domain_popularity::{
    Audience, Calendar, Day, DayFigures, DayRange, ObjectWindows, PopularityReader, RankedBy, RankedObject,
    RankingPage, Window,
};
use kernel::{Cursor, Fault, PageRequest};
use time::{Date, Duration, OffsetDateTime};
use tokio_postgres::Row;
use uuid::Uuid;

use super::calendar::{TIME_ZONE, read_calendar};
use super::figures::read_figures;
use crate::Database;
use crate::columns::column;
use crate::connection::Parameters;

const DAYS: &str = "
    SELECT day, views, viewers, duration_microseconds FROM popularity.days
    WHERE property_object_id = $1 AND day BETWEEN $2 AND $3";

#[async_trait]
impl PopularityReader for Database {
    async fn calendar(&self) -> Result<Option<Calendar>, Fault> {
        read_calendar(self.read(TIME_ZONE, &[]).await?.first())
    }

    async fn windows(
        &self,
        objects: &[Uuid],
        active_since: OffsetDateTime,
    ) -> Result<(Option<Calendar>, Vec<ObjectWindows>), Fault> {
        let rows = self.read(include_str!("read_windows.sql"), &[&objects, &active_since]).await?;
        // This is a hot path, so it reads the columns by position.
        let found = column(&rows, |row| ObjectWindows {
            object: row.get(0),
            figures: row.get::<_, Option<Date>>(1).map(|_| read_figures(row)),
            viewing_now: row.get(3),
        });
        Ok((read_calendar(rows.first())?, found))
    }

    async fn days(&self, object: Uuid, range: DayRange) -> Result<Vec<(Day, DayFigures)>, Fault> {
        let rows = self.read(DAYS, &[&object, &range.first.date(), &range.last.date()]).await?;
        Ok(column(&rows, |row| {
            let duration = Duration::microseconds(row.get("duration_microseconds"));
            let figures = DayFigures { views: row.get("views"), viewers: row.get("viewers"), duration };
            (row.get::<_, Date>("day").into(), figures)
        }))
    }

    async fn ranking(
        &self,
        window: Window,
        by: RankedBy,
        page: PageRequest,
    ) -> Result<Option<RankingPage>, Fault> {
        let after = unpack(page.after.map_or(i64::MAX, |cursor| cursor.number));
        let values: Parameters = &[
            &window.days(),
            &page.after.map(|cursor| cursor.at),
            &after.viewers,
            &after.views,
            &page.after.map_or(Uuid::nil(), |cursor| cursor.id),
            &page.rows(),
        ];
        let (key, after_key) = match by {
            RankedBy::Viewers => ("-viewers, -views", "-$3::int, -$4::int"),
            RankedBy::Views => ("-views, -viewers", "-$4::int, -$3::int"),
        };
        let sql = include_str!("read_ranking.sql").replace("{key}", key).replace("{after_key}", after_key);
        let rows = self.read_page(&sql, values).await?;
        let Some(computed_at) = rows.first().map(|row| row.get("computed_at")) else { return Ok(None) };
        let cursor =
            |entry: &RankedObject| Cursor { at: computed_at, number: pack(entry.audience), id: entry.object };
        Ok(Some(RankingPage {
            computed_at,
            page: page.cut(rows.iter().filter_map(read_entry).collect(), cursor),
        }))
    }
}

fn read_entry(row: &Row) -> Option<RankedObject> {
    let object = row.get::<_, Option<Uuid>>("property_object_id")?;
    Some(RankedObject { object, audience: Audience { views: row.get("views"), viewers: row.get("viewers") } })
}

/// A cursor has one number, and the ranking is sorted by two.
fn pack(audience: Audience) -> i64 {
    (i64::from(audience.viewers) << 32) + i64::from(audience.views)
}

fn unpack(number: i64) -> Audience {
    Audience { viewers: (number >> 32) as i32 & i32::MAX, views: number as i32 & i32::MAX }
}
