//! Updates the tables `days` and `windows` after rows of `views` have changed.

use std::collections::{BTreeMap, BTreeSet};

use domain_popularity::{
    Audience, Calendar, Day, DayFigures, Forgetting, NearbyDays, ViewChange, ViewerLookup, WindowFigures,
    tally, viewer_lookups,
};
use kernel::Fault;
use time::{Date, OffsetDateTime};
use tokio_postgres::Row;
use uuid::Uuid;

use crate::columns::column;
use crate::connection::{Connection, Parameters};

/// The objects arrive sorted, so two writers cannot deadlock.
const LOCK_WINDOWS: &str = "
    INSERT INTO popularity.windows (property_object_id, first_day, audiences) SELECT unnest($1::uuid[]), $2, ''
    ON CONFLICT (property_object_id) DO UPDATE SET is_ranked = false
    RETURNING property_object_id, first_day, audiences";
/// Each subquery is one short walk along the index, whatever the planner knows about the table.
const NEARBY_DAYS: &str = "
    SELECT ARRAY (SELECT day FROM popularity.views
                  WHERE viewer_id = lookup.viewer AND property_object_id = lookup.object AND is_counted AND day <= lookup.day
                  ORDER BY day DESC LIMIT lookup.max_views)
        || ARRAY (SELECT day FROM popularity.views
                  WHERE viewer_id = lookup.viewer AND property_object_id = lookup.object AND is_counted AND day > lookup.day
                  ORDER BY day LIMIT 1)
    FROM unnest($1::uuid[], $2::uuid[], $3::date[], $4::bigint[]) WITH ORDINALITY AS lookup (viewer, object, day, max_views, position)
    ORDER BY position";

const WRITE_WINDOWS: &str = "
    INSERT INTO popularity.windows SELECT * FROM unnest($1::uuid[], $2::date[], $3::bytea[])
    ON CONFLICT (property_object_id) DO UPDATE SET first_day = excluded.first_day, audiences = excluded.audiences";
const ADD_TO_DAYS: &str = "
    INSERT INTO popularity.days AS stored (property_object_id, day, views, viewers, duration_microseconds)
    SELECT unnest($1::uuid[]), unnest($2::date[]), unnest($3::bigint[]), unnest($4::bigint[]), unnest($5::bigint[])
    ON CONFLICT (property_object_id, day) DO UPDATE SET
        views = stored.views + excluded.views,
        viewers = stored.viewers + excluded.viewers,
        duration_microseconds = stored.duration_microseconds + excluded.duration_microseconds";
const NOTE_OLD_VIEWER: &str = "UPDATE popularity.state SET old_viewer_added_at = $1";

pub(super) async fn update(
    transaction: &Connection,
    calendar: &Calendar,
    now: OffsetDateTime,
    changes: &[ViewChange],
) -> Result<(), Fault> {
    let today = calendar.day_of(now);
    let objects = BTreeSet::from_iter(
        changes.iter().flat_map(ViewChange::signed_views).map(|(view, _)| view.counted_day.object),
    );
    if objects.is_empty() {
        return Ok(());
    }

    let rows = transaction.query(LOCK_WINDOWS, &[&Vec::from_iter(objects), &(today + -1).date()]).await?;
    let mut windows = rows.iter().map(|row| (row.get(0), read_figures(row).advanced_to(today))).collect();
    // This must come after the lock. Only then does it see the views of every writer that had the lock before.
    let answers = look_up(transaction, viewer_lookups(changes)).await?;
    let days = tally(changes, &answers, &mut windows);
    tokio::try_join!(write_windows(transaction, &windows), add_to_days(transaction, &days))?;
    if Forgetting::adds_old_viewer(changes, today) {
        transaction.execute(NOTE_OLD_VIEWER, &[&now]).await?;
    }
    Ok(())
}

async fn look_up(
    transaction: &Connection,
    lookups: Vec<ViewerLookup>,
) -> Result<Vec<(ViewerLookup, NearbyDays)>, Fault> {
    let columns: Parameters = &[
        &column(&lookups, |lookup| lookup.viewer),
        &column(&lookups, |lookup| lookup.object),
        &column(&lookups, |lookup| lookup.day.date()),
        &column(&lookups, |lookup| lookup.limit),
    ];
    let rows = transaction.query(NEARBY_DAYS, columns).await?;
    let nearby_days = rows.iter().map(|row| row.get::<_, Vec<Date>>(0).into_iter().map(Day::from).collect());
    Ok(lookups.into_iter().zip(nearby_days).collect())
}

pub(super) async fn write_windows(
    transaction: &Connection,
    windows: &BTreeMap<Uuid, WindowFigures>,
) -> Result<u64, Fault> {
    let figures = Vec::from_iter(windows.values());
    let first_days = column(&figures, |figures| figures.first_day.date());
    let audiences = column(&figures, |figures| encode_audiences(figures));
    transaction.execute(WRITE_WINDOWS, &[&Vec::from_iter(windows.keys()), &first_days, &audiences]).await
}

async fn add_to_days(
    transaction: &Connection,
    days: &BTreeMap<(Uuid, Day), DayFigures>,
) -> Result<u64, Fault> {
    let rows = Vec::from_iter(days);
    let columns: Parameters = &[
        &column(&rows, |((object, _), _)| object),
        &column(&rows, |((_, day), _)| day.date()),
        &column(&rows, |(_, change)| change.views),
        &column(&rows, |(_, change)| change.viewers),
        &column(&rows, |(_, change)| change.duration.whole_microseconds() as i64),
    ];
    transaction.execute(ADD_TO_DAYS, columns).await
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
