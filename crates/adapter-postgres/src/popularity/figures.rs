//! The tables `days` and `windows`.

use std::collections::BTreeMap;

use async_trait::async_trait;
use domain_popularity::{Audience, Day, DayFigures, FigureTables, NearbyDays, ViewerLookup, WindowFigures};
use kernel::Fault;
use time::{Date, OffsetDateTime};
use tokio_postgres::Row;
use uuid::Uuid;

use crate::columns::column;
use crate::connection::{Connection, Parameters};

/// The objects arrive sorted, so two writers cannot deadlock. An existing row is locked and not written.
const LOCK_WINDOWS: &str = "
    INSERT INTO popularity.windows (property_object_id, first_day, audiences) SELECT unnest($1::uuid[]), $2, ''
    ON CONFLICT (property_object_id) DO UPDATE SET is_ranked = false WHERE false";
const READ_WINDOWS: &str = "SELECT property_object_id, first_day, audiences FROM popularity.windows WHERE property_object_id = ANY($1)";
/// Each subquery is one short walk along the index, whatever the planner knows about the table. The first one is enough
/// unless the viewer has a view on a later day.
const NEARBY_DAYS: &str = "
    WITH known AS NOT MATERIALIZED (SELECT viewer_id, property_object_id, day FROM popularity.views WHERE is_counted)
    SELECT CASE WHEN latest[1] > wanted THEN
            ARRAY (SELECT day FROM known WHERE (viewer_id, property_object_id) = (viewer, object) AND day <= wanted ORDER BY day DESC LIMIT max_views)
            || ARRAY (SELECT day FROM known WHERE (viewer_id, property_object_id) = (viewer, object) AND day > wanted ORDER BY day LIMIT 1)
        ELSE latest END
    FROM (
        SELECT *, ARRAY (SELECT day FROM known WHERE (viewer_id, property_object_id) = (viewer, object) ORDER BY day DESC LIMIT max_views) AS latest
        FROM unnest($1::uuid[], $2::uuid[], $3::date[], $4::bigint[]) WITH ORDINALITY AS lookup (viewer, object, wanted, max_views, position)
        ORDER BY position OFFSET 0
    ) lookup ORDER BY position";

const WRITE_WINDOWS: &str = "
    UPDATE popularity.windows SET first_day = new.first_day, audiences = new.audiences, is_ranked = false
    FROM (SELECT unnest($1::uuid[]), unnest($2::date[]), unnest($3::bytea[])) new (object, first_day, audiences)
    WHERE property_object_id = object";
const ADD_TO_DAYS: &str = "
    INSERT INTO popularity.days AS stored (property_object_id, day, views, viewers, duration_microseconds)
    SELECT unnest($1::uuid[]), unnest($2::date[]), unnest($3::bigint[]), unnest($4::bigint[]), unnest($5::bigint[])
    ON CONFLICT (property_object_id, day) DO UPDATE SET
        views = stored.views + excluded.views,
        viewers = stored.viewers + excluded.viewers,
        duration_microseconds = stored.duration_microseconds + excluded.duration_microseconds";
const NOTE_OLD_VIEWER: &str = "UPDATE popularity.state SET old_viewer_added_at = $1";

#[async_trait]
impl FigureTables for Connection {
    async fn lock_windows(
        &self,
        objects: &[Uuid],
        today: Day,
    ) -> Result<BTreeMap<Uuid, WindowFigures>, Fault> {
        self.execute(LOCK_WINDOWS, &[&objects, &WindowFigures::empty(today).first_day.date()]).await?;
        let rows = self.query(READ_WINDOWS, &[&objects]).await?;
        Ok(rows.iter().map(|row| (row.get(0), read_figures(row))).collect())
    }

    async fn nearby_days(&self, lookups: &[ViewerLookup]) -> Result<Vec<NearbyDays>, Fault> {
        let columns: Parameters = &[
            &column(lookups, |lookup| lookup.viewer),
            &column(lookups, |lookup| lookup.object),
            &column(lookups, |lookup| lookup.day.date()),
            &column(lookups, |lookup| lookup.limit),
        ];
        let rows = self.query(NEARBY_DAYS, columns).await?;
        Ok(column(&rows, |row| row.get::<_, Vec<Date>>(0).into_iter().map(Day::from).collect()))
    }

    async fn write_figures(
        &self,
        windows: &BTreeMap<Uuid, WindowFigures>,
        days: &BTreeMap<(Uuid, Day), DayFigures>,
    ) -> Result<(), Fault> {
        let figures = Vec::from_iter(windows.values());
        let window_columns: Parameters = &[
            &Vec::from_iter(windows.keys()),
            &column(&figures, |figures| figures.first_day.date()),
            &column(&figures, |figures| encode_audiences(figures)),
        ];
        let days = Vec::from_iter(days);
        let day_columns: Parameters = &[
            &column(&days, |((object, _), _)| object),
            &column(&days, |((_, day), _)| day.date()),
            &column(&days, |(_, change)| change.views),
            &column(&days, |(_, change)| change.viewers),
            &column(&days, |(_, change)| change.duration.whole_microseconds() as i64),
        ];
        tokio::try_join!(self.execute(WRITE_WINDOWS, window_columns), self.execute(ADD_TO_DAYS, day_columns))
            .map(drop)
    }

    async fn note_old_viewer(&self, now: OffsetDateTime) -> Result<(), Fault> {
        self.execute(NOTE_OLD_VIEWER, &[&now]).await.map(drop)
    }
}

fn encode_audiences(figures: &WindowFigures) -> Vec<u8> {
    let pairs =
        figures.audiences.map(|audience| [audience.views.to_be_bytes(), audience.viewers.to_be_bytes()]);
    pairs.as_flattened().as_flattened().to_vec()
}

/// The second and third columns must be `first_day` and `audiences`. A new row has no bytes, which means zeros.
pub(super) fn read_figures(row: &Row) -> WindowFigures {
    let (numbers, _) = row.get::<_, &[u8]>(2).as_chunks();
    let (pairs, _) = numbers.as_chunks();
    let mut audiences = [Audience::default(); WindowFigures::LENGTH];
    for (audience, &[views, viewers]) in audiences.iter_mut().zip(pairs) {
        *audience = Audience { views: i32::from_be_bytes(views), viewers: i32::from_be_bytes(viewers) };
    }
    WindowFigures { first_day: row.get::<_, Date>(1).into(), audiences }
}
