//! Turns adjustments and undoings into decisions, and back.

use contracts::{AdjustmentPart, DecisionCopy, Timestamp};
use domain_views::{AdjustmentId, ArrivedCopy, Fault};
use serde_json::value::RawValue;
use time::OffsetDateTime;
use tokio_postgres::Row;

use crate::changes::queue_views;
use crate::connection::{Connection, Parameters};
use crate::locks::Lock;

/// A regular expression for an id in an operator's words.
pub(crate) const ID_PATTERN: &str = "[0-9a-f]{8}(?:-?[0-9a-f]{4}){4}[0-9a-f]{8}";

/// A copy cannot be erased, so it gets none of those ids.
const FIND: &str = "
    SELECT made_at, undone_at, kind, selected, counters_changed, views_change::bigint, microseconds_change::float8,
        regexp_replace(coalesce(undone_by, made_by), $2, '(an id)', 'gi') AS author,
        regexp_replace(CASE WHEN undone_at IS NULL THEN reason ELSE undo_reason END, $2, '(an id)', 'gi') AS reason
    FROM user_activity.view_adjustments WHERE id = $1";
const DECLARE_PARTS: &str = "
    DECLARE parts NO SCROLL CURSOR FOR
    SELECT part, json_agg(item)::text AS items FROM (
        SELECT item, ((row_number() OVER (ORDER BY id) - 1) / 2000 + 1)::int AS part FROM (
            SELECT view_id AS id, json_build_array(view_id, property_object_id, duration_microseconds, last_activity_at) AS item
            FROM user_activity.adjusted_views WHERE adjustment_id = $1
            UNION ALL
            SELECT property_object_id, json_build_array(property_object_id, views_count, duration_microseconds, last_viewed_at)
            FROM user_activity.opening_totals WHERE adjustment_id = $1
        ) items
    ) numbered GROUP BY part ORDER BY part";

const ARRIVED: &str = "
    SELECT sum(json_array_length(copy #> '{Adjustment,Body,Items}')) AS items, max(lost_since) AS last_arrived_at
    FROM engagement.decisions WHERE kind = 'Adjustment' AND made_at = $1";
const IS_ADJUSTMENT_LOST: &str = "SELECT FROM engagement.decisions WHERE kind = 'Adjustment' AND made_at = $1 AND part = 1 AND lost_since IS NOT NULL";
/// If the adjustment was lost as well, the counters have never shown it, and so need no recount.
const UNDO: &str = "
    UPDATE user_activity.view_adjustments SET undone_at = $2, undone_by = $3, undo_reason = $4, awaits_recount = NOT awaits_recount
    WHERE made_at = $1 AND undone_at IS NULL RETURNING id";

/// Records an adjustment that this transaction has made, or else its undoing.
pub(super) async fn record(transaction: &Connection, AdjustmentId(id): AdjustmentId) -> Result<(), Fault> {
    let row = transaction.one(FIND, &[&id, &ID_PATTERN]).await?;
    let made_at = Timestamp(row.get("made_at"));
    if let Some(undone_at) = row.get::<_, Option<_>>("undone_at").map(Timestamp) {
        let undoing = DecisionCopy::Undoing {
            made_at,
            undone_at,
            undone_by: row.get("author"),
            reason: row.get("reason"),
        };
        return transaction.record_decision(undoing).await;
    }
    transaction.execute(DECLARE_PARTS, &[&id]).await?;
    while let Some(part) = transaction.query("FETCH 1 FROM parts", &[]).await?.pop() {
        let body = AdjustmentPart {
            kind: row.get("kind"),
            reason: row.get("reason"),
            made_by: row.get("author"),
            selected: row.get("selected"),
            counters_changed: row.get("counters_changed"),
            views_change: row.get("views_change"),
            microseconds_change: row.get("microseconds_change"),
            items: RawValue::from_string(part.get("items")).expect("PostgreSQL has built this JSON"),
        };
        transaction
            .record_decision(DecisionCopy::Adjustment { made_at, part: part.get("part"), body })
            .await?;
    }
    transaction.script("CLOSE parts").await
}

/// Stores the adjustment again. Only an operator's repair or rebuild then changes the counters.
pub(crate) async fn restore_adjustment(
    transaction: &Connection,
    Timestamp(made_at): Timestamp,
    first: &AdjustmentPart,
    caught_up_at: Option<OffsetDateTime>,
) -> Result<bool, Fault> {
    let row = transaction.one(ARRIVED, &[&made_at]).await?;
    let arrived = ArrivedCopy {
        items: row.get("items"),
        expected_items: first.selected,
        last_arrived_at: row.get("last_arrived_at"),
    };
    if !arrived.is_final(caught_up_at) || !Lock::Recount.try_take(transaction).await? {
        return Ok(false);
    }
    let values: Parameters = &[
        &made_at,
        &first.kind,
        &arrived.reason(&first.reason),
        &first.made_by,
        &arrived.items,
        &first.counters_changed,
        &first.views_change,
        &first.microseconds_change,
    ];
    let restored = transaction.query(include_str!("restore_adjustment.sql"), values).await?;
    queue_views_of(transaction, &restored).await.map(|()| true)
}

pub(crate) async fn restore_undoing(
    transaction: &Connection,
    Timestamp(made_at): Timestamp,
    Timestamp(undone_at): Timestamp,
    undone_by: &Option<String>,
    reason: &Option<String>,
) -> Result<bool, Fault> {
    let must_wait = !transaction.query(IS_ADJUSTMENT_LOST, &[&made_at]).await?.is_empty();
    if must_wait || !Lock::Recount.try_take(transaction).await? {
        return Ok(false);
    }
    let undone = transaction.query(UNDO, &[&made_at, &undone_at, undone_by, reason]).await?;
    queue_views_of(transaction, &undone).await.map(|()| true)
}

async fn queue_views_of(transaction: &Connection, adjustments: &[Row]) -> Result<(), Fault> {
    let Some(id) = adjustments.first().map(|row| row.get::<_, i64>("id")) else { return Ok(()) };
    queue_views(
        transaction,
        &format!("SELECT view_id FROM user_activity.adjusted_views WHERE adjustment_id = {id}"),
    )
    .await
}
