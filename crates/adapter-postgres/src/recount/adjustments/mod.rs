//! Makes or undoes one adjustment. The long statements are in the `.sql` files of this folder.

use async_trait::async_trait;
use domain_views::{
    AdjustmentId, AdjustmentRun, Conflict, Counter, Decision, Fault, FileRow, Note, ObjectId, OpeningTotal,
    Overlap, Selected, View, ViewFilter, ViewId, Viewers,
};
use uuid::Uuid;

use crate::changes::queue_views;
use crate::columns::column;
use crate::connection::Parameters;
use crate::recount::adjusted_sums::write_sums;
use crate::recount::{Recount, Scope, copies, pending, totals};

const STAGE_IDS: &str = "INSERT INTO staged_ids SELECT $1, unnest($2::uuid[])";
const STAGE_AMENDMENTS: &str = "
    INSERT INTO staged_amendments
    SELECT unnest($1::bigint[]), unnest($2::uuid[]), unnest($3::uuid[]), unnest($4::bigint[]), unnest($5::timestamptz[])";
const STAGE_TOTALS: &str = "
    INSERT INTO staged_totals
    SELECT unnest($1::bigint[]), unnest($2::uuid[]), unnest($3::bigint[]), unnest($4::bigint[]),
           unnest($5::timestamptz[]), unnest($6::timestamptz[])";
const OVERLAPS: &str =
    "SELECT * FROM overlapping_totals WHERE property_object_id > $1 ORDER BY property_object_id LIMIT 20000";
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
const UNDO: &str = "
    UPDATE user_activity.view_adjustments
    SET undone_at = now(), undo_reason = $2, undone_by = coalesce($3, session_user::text), awaits_recount = false
    WHERE id = $1";
const SELECTED_OBJECTS: Scope =
    Scope { objects: "property_object_id IN (SELECT id FROM selected_objects)",
    adjusted_views: "view_id IN (
        SELECT view_id FROM user_activity.live_adjusted_views WHERE property_object_id IN (SELECT id FROM selected_objects))",
    ..Scope::WHOLE_LEDGER };

impl Recount {
    async fn execute(&self, sql: &str, parameters: Parameters<'_>) -> Result<(), Fault> {
        self.connection.execute(sql, parameters).await.map(drop)
    }

    async fn select_void(&self, filter: &ViewFilter) -> Result<(), Fault> {
        self.execute(INTERSECT_LISTS, &[&i64::from(filter.id_list_count)]).await?;
        self.connection.script("ANALYZE named_views").await?;
        let is_named = if filter.id_list_count == 0 { "true" } else { "id IN (SELECT id FROM named_views)" };
        let sql = include_str!("select_void.sql").replace("{is_named}", is_named);
        self.execute(&sql, &[&column(&filter.objects, |object| object.uuid()), &filter.from, &filter.until])
            .await
    }
}

#[async_trait]
impl AdjustmentRun for Recount {
    async fn stage_ids(&mut self, list: u8, ids: &[ViewId]) -> Result<(), Fault> {
        self.execute(STAGE_IDS, &[&i32::from(list), &column(ids, |id| id.uuid())]).await
    }

    async fn stage_views_of(&mut self, list: u8, viewers: &Viewers) -> Result<(), Fault> {
        let users = column(&viewers.users, |user| user.uuid());
        let sessions = column(&viewers.sessions, |session| session.uuid());
        self.connection.script("ANALYZE staged").await?;
        self.execute(include_str!("stage_views_of.sql"), &[&i32::from(list), &users, &sessions]).await
    }

    async fn stage_amendments(&mut self, rows: &[FileRow<View>]) -> Result<(), Fault> {
        let columns: Parameters = &[
            &column(rows, |row| row.line.cast_signed()),
            &column(rows, |row| row.value.id().uuid()),
            &column(rows, |row| row.value.object().uuid()),
            &column(rows, |row| row.value.duration().whole_microseconds() as i64),
            &column(rows, |row| row.value.last_activity_at()),
        ];
        self.execute(STAGE_AMENDMENTS, columns).await
    }

    async fn stage_totals(&mut self, rows: &[FileRow<OpeningTotal>]) -> Result<(), Fault> {
        let counters = column(rows, |row| row.value.counter());
        let columns: Parameters = &[
            &column(rows, |row| row.line.cast_signed()),
            &column(&counters, |counter| counter.object.uuid()),
            &column(&counters, |counter| counter.totals.views.cast_signed()),
            &column(&counters, |counter| counter.totals.duration.whole_microseconds() as i64),
            &column(&counters, |counter| counter.totals.last_viewed_at),
            &column(&counters, |counter| Overlap::included_until(&counter.totals)),
        ];
        self.execute(STAGE_TOTALS, columns).await
    }

    async fn overlaps(&mut self, after: Option<ObjectId>) -> Result<Vec<Overlap>, Fault> {
        let connection = &self.connection;
        if after.is_none() {
            connection.script(include_str!("find_overlaps.sql")).await?;
        }
        let rows = connection.query(OVERLAPS, &[&after.map_or(Uuid::nil(), ObjectId::uuid)]).await?;
        Ok(column(&rows, |row| Overlap {
            imported: Counter {
                object: row.get::<_, Uuid>("property_object_id").into(),
                totals: totals(
                    row.get("views_count"),
                    row.get("duration_microseconds"),
                    row.get("last_viewed_at"),
                ),
            },
            in_ledger: totals(row.get("ledger_views"), row.get("ledger_micros"), row.get("ledger_last_view")),
        }))
    }

    async fn replace_totals(&mut self, counters: &[Counter]) -> Result<(), Fault> {
        write_sums(&self.connection, REPLACE_TOTALS, counters).await
    }

    async fn find_conflict(&mut self) -> Result<Option<Conflict>, Fault> {
        let rows = self.connection.query(include_str!("find_conflict.sql"), &[]).await?;
        Ok(rows.first().map(|row| Conflict {
            first_line: row.get::<_, i64>("first_line").unsigned_abs(),
            line: row.get::<_, i64>("line").unsigned_abs(),
        }))
    }

    async fn select(&mut self, decision: &Decision) -> Result<Selected, Fault> {
        self.connection.begin("").await?;
        let connection = &self.connection;
        match decision {
            Decision::Void(filter) => self.select_void(filter).await?,
            Decision::Amend => connection.script(include_str!("select_amendments.sql")).await?,
            Decision::ImportTotals { .. } => {}
            Decision::Undo(id) => self.execute(SELECT_UNDONE, &[&id.0]).await?,
        }
        connection.script(include_str!("select_objects.sql")).await?;
        let row = connection.one(include_str!("count_selected.sql"), &[]).await?;
        Ok(Selected {
            count: row.get::<_, i64>("selected").unsigned_abs(),
            never_counted: row.get::<_, i64>("never_counted").unsigned_abs(),
            never_counted_ids: column(&row.get::<_, Vec<Uuid>>("never_counted_ids"), |&id| id.into()),
        })
    }

    async fn compare(&mut self) -> Result<(), Fault> {
        self.find_corrections(SELECTED_OBJECTS).await.map(drop)
    }

    async fn record(&mut self, decision: &Decision, note: &Note) -> Result<AdjustmentId, Fault> {
        let kind = match decision {
            Decision::Void(_) => "void",
            Decision::Amend => "amend",
            Decision::ImportTotals { .. } => "import-totals",
            Decision::Undo(id) => {
                self.execute(UNDO, &[&id.0, &note.reason, &note.author]).await?;
                return copies::record(&self.connection, *id).await.map(|()| *id);
            }
        };
        let row =
            self.connection.one(include_str!("record.sql"), &[&kind, &note.reason, &note.author]).await?;
        Ok(*self.made.insert(AdjustmentId(row.get("id"))))
    }

    async fn commit(mut self: Box<Self>) -> Result<(), Fault> {
        if let Some(id) = self.made {
            self.execute(include_str!("record_effect.sql"), &[&id.0]).await?;
            copies::record(&self.connection, id).await?;
        }
        queue_views(&self.connection, "SELECT id FROM selected_views").await?;
        pending::commit_and_write(&mut self.connection).await
    }
}
