//! Finds the views and the objects that an adjustment is about. What it reads goes into temporary tables first.

use domain_views::{
    AdjustmentDraft, AdjustmentRequest, BadFile, Counter, Fault, InputFile, OpeningTotal, Overlap,
    OverlapCheck, RecountError, Selected, View, ViewFilter,
};
use futures_util::TryStreamExt;
use tokio_postgres::Row;
use uuid::Uuid;

use super::{Draft, Kind};
use crate::columns::column;
use crate::connection::{Connection, Parameters};
use crate::recount::adjusted_sums::write_sums;
use crate::recount::{Recount, totals};
use crate::row_stream::stream_by_id;

const STAGE_IDS: &str = "INSERT INTO staged_ids SELECT $1, unnest($2::uuid[])";
const STAGE_AMENDMENTS: &str = "
    INSERT INTO staged_amendments
    SELECT unnest($1::bigint[]), unnest($2::uuid[]), unnest($3::uuid[]), unnest($4::bigint[]), unnest($5::timestamptz[])";
const STAGE_TOTALS: &str = "
    INSERT INTO staged_totals
    SELECT unnest($1::bigint[]), unnest($2::uuid[]), unnest($3::bigint[]), unnest($4::bigint[]),
           unnest($5::timestamptz[]), unnest($6::timestamptz[])";
const REPLACE_TOTALS: &str = "
    UPDATE staged_totals SET (views_count, duration_microseconds, last_viewed_at) = (views, micros, last_view)
    FROM unnest($1::uuid[], $2::bigint[], $3::bigint[], $4::timestamptz[]) AS new (object, views, micros, last_view)
    WHERE property_object_id = object";
const INTERSECT_LISTS: &str =
    "INSERT INTO named_views SELECT id FROM staged_ids GROUP BY id HAVING count(DISTINCT list) = $1";
const SELECT_UNDONE: &str = "
    WITH totals AS (
        INSERT INTO staged_totals SELECT 0, property_object_id, views_count, duration_microseconds, last_viewed_at
        FROM user_activity.live_opening_totals WHERE adjustment_id = $1
    )
    INSERT INTO selected_views (id) SELECT view_id FROM user_activity.live_adjusted_views WHERE adjustment_id = $1";

pub(in crate::recount) async fn select(
    mut recount: Recount,
    request: AdjustmentRequest<'_>,
) -> Result<(Selected, Box<dyn AdjustmentDraft>), RecountError> {
    // No transaction is open while a file or the topic is read, because that may take long.
    let kind = match request {
        AdjustmentRequest::Void(filter) => {
            select_void(&mut recount, filter).await?;
            Kind::New("void")
        }
        AdjustmentRequest::Amend(file) => {
            select_amendments(&recount.connection, file).await?;
            Kind::New("amend")
        }
        AdjustmentRequest::ImportTotals(file, overlap) => {
            stage_totals(&recount.connection, file).await?;
            if let Some(check) = OverlapCheck::new(overlap) {
                remove_overlaps(&mut recount.connection, check).await?;
            }
            Kind::New("import-totals")
        }
        AdjustmentRequest::Undo(id) => {
            recount.connection.execute(SELECT_UNDONE, &[&id.0]).await?;
            Kind::Undoing(id)
        }
    };
    let connection = &mut recount.connection;
    connection.begin("").await?;
    connection.script(include_str!("select_objects.sql")).await?;
    let row = connection.one(include_str!("count_selected.sql"), &[]).await?;
    let selected = Selected {
        count: row.get::<_, i64>("selected").unsigned_abs(),
        never_counted: row.get::<_, i64>("never_counted").unsigned_abs(),
        never_counted_ids: column(&row.get::<_, Vec<Uuid>>("never_counted_ids"), |&id| id.into()),
    };
    Ok((selected, Box::new(Draft { recount, kind })))
}

async fn select_void(recount: &mut Recount, filter: ViewFilter<'_>) -> Result<(), RecountError> {
    let mut list_count = 0_i32;
    for mut list in filter.id_lists {
        list_count += 1;
        while let Some(ids) = list.try_next().await? {
            recount.connection.execute(STAGE_IDS, &[&list_count, &column(&ids, |id| id.uuid())]).await?;
        }
    }
    if let Some((viewers, mut topic)) = filter.viewers {
        list_count += 1;
        while let Some(views) = topic.try_next().await? {
            recount.copy_to_staged(&views).await?;
        }
        let users = column(&viewers.users, |user| user.uuid());
        let sessions = column(&viewers.sessions, |session| session.uuid());
        recount.connection.script("ANALYZE staged").await?;
        recount
            .connection
            .execute(include_str!("stage_views_of.sql"), &[&list_count, &users, &sessions])
            .await?;
    }

    let connection = &recount.connection;
    connection.execute(INTERSECT_LISTS, &[&i64::from(list_count)]).await?;
    connection.script("ANALYZE named_views").await?;
    let is_named = if list_count == 0 { "true" } else { "id IN (SELECT id FROM named_views)" };
    let sql = include_str!("select_void.sql").replace("{is_named}", is_named);
    let objects = column(&filter.objects, |object| object.uuid());
    connection.execute(&sql, &[&objects, &filter.from, &filter.until]).await?;
    Ok(())
}

async fn select_amendments(
    connection: &Connection,
    mut file: InputFile<'_, View>,
) -> Result<(), RecountError> {
    while let Some(rows) = file.rows.try_next().await? {
        let columns: Parameters = &[
            &column(&rows, |row| row.line.cast_signed()),
            &column(&rows, |row| row.value.id().uuid()),
            &column(&rows, |row| row.value.object().uuid()),
            &column(&rows, |row| row.value.duration().whole_microseconds() as i64),
            &column(&rows, |row| row.value.last_activity_at()),
        ];
        connection.execute(STAGE_AMENDMENTS, columns).await?;
    }
    if let Some((first_line, line)) = find_conflict(connection).await? {
        let problem = format!("line {line}: the same view is on line {first_line}, with other values");
        return Err(BadFile::new(&file.name, &problem).into());
    }
    Ok(connection.script(include_str!("select_amendments.sql")).await?)
}

async fn stage_totals(
    connection: &Connection,
    mut file: InputFile<'_, OpeningTotal>,
) -> Result<(), RecountError> {
    while let Some(rows) = file.rows.try_next().await? {
        let counters = column(&rows, |row| row.value.counter());
        let columns: Parameters = &[
            &column(&rows, |row| row.line.cast_signed()),
            &column(&counters, |counter| counter.object.uuid()),
            &column(&counters, |counter| counter.totals.views.cast_signed()),
            &column(&counters, |counter| counter.totals.duration.whole_microseconds() as i64),
            &column(&counters, |counter| counter.totals.last_viewed_at),
            &column(&counters, |counter| Overlap::included_until(&counter.totals)),
        ];
        connection.execute(STAGE_TOTALS, columns).await?;
    }
    if let Some((first_line, line)) = find_conflict(connection).await? {
        let problem = format!("line {line}: the object stands twice, here and on line {first_line}");
        return Err(BadFile::new(&file.name, &problem).into());
    }
    Ok(())
}

/// The lines of the first two rows that contradict each other.
async fn find_conflict(connection: &Connection) -> Result<Option<(i64, i64)>, Fault> {
    let rows = connection.query(include_str!("find_conflict.sql"), &[]).await?;
    Ok(rows.first().map(|row| (row.get("first_line"), row.get("line"))))
}

async fn remove_overlaps(connection: &mut Connection, mut check: OverlapCheck) -> Result<(), RecountError> {
    connection.begin("ANALYZE staged_totals").await?;
    let mut overlaps = stream_by_id(
        &*connection,
        "overlapping_totals",
        include_str!("find_overlaps.sql").into(),
        read_overlap,
    );
    while let Some(page) = overlaps.try_next().await? {
        let remainders = Vec::from_iter(page.iter().filter_map(|overlap| check.resolve(overlap)));
        write_sums(connection, REPLACE_TOTALS, &remainders).await?;
    }
    drop(overlaps);
    connection.commit().await?;
    check.finish()
}

fn read_overlap(rows: &[Row]) -> Overlap {
    let row = &rows[0];
    let imported =
        totals(row.get("views_count"), row.get("duration_microseconds"), row.get("last_viewed_at"));
    Overlap {
        imported: Counter { object: row.get::<_, Uuid>("property_object_id").into(), totals: imported },
        in_ledger: totals(row.get("ledger_views"), row.get("ledger_micros"), row.get("ledger_last_view")),
    }
}
