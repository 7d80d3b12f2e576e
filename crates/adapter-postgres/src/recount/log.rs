use async_trait::async_trait;
use domain_views::{Adjustment, AdjustmentId, AdjustmentLog, Correction, Fault};
use tokio_postgres::Row;

use crate::Database;
use crate::connection::Workload;
use crate::recount::read_correction;

const LIST: &str = "
    SELECT id, kind, reason, made_by, made_at, undo_reason, undone_by, undone_at, awaits_recount, selected, counters_changed,
        views_change::bigint, (microseconds_change / 1000000)::float8 AS seconds_change
    FROM user_activity.view_adjustments ORDER BY id";
const CHANGED_COUNTERS: &str = "
    SELECT property_object_id AS id, old_views, old_micros, old_last_view, new_views, new_micros, new_last_view
    FROM user_activity.adjusted_counters WHERE adjustment_id = $1 ORDER BY property_object_id LIMIT $2";

#[async_trait]
impl AdjustmentLog for Database {
    async fn adjustments(&self) -> Result<Vec<Adjustment>, Fault> {
        Ok(self.read(LIST, &[]).await?.iter().map(read_adjustment).collect())
    }

    async fn changed_counters(&self, id: AdjustmentId, limit: usize) -> Result<Vec<Correction>, Fault> {
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        let rows = self.reader(Workload::Step).await?.query(CHANGED_COUNTERS, &[&id.0, &limit]).await?;
        Ok(rows.iter().map(read_correction).collect())
    }
}

fn read_adjustment(row: &Row) -> Adjustment {
    Adjustment {
        id: AdjustmentId(row.get("id")),
        kind: row.get("kind"),
        reason: row.get("reason"),
        made_by: row.get("made_by"),
        made_at: row.get("made_at"),
        undo_reason: row.get("undo_reason"),
        undone_by: row.get("undone_by"),
        undone_at: row.get("undone_at"),
        awaits_recount: row.get("awaits_recount"),
        selected: row.get("selected"),
        counters_changed: row.get("counters_changed"),
        views_count_change: row.get("views_change"),
        duration_seconds_change: row.get("seconds_change"),
    }
}
