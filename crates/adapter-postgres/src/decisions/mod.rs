//! The second copy of erasures and adjustments: making it, and taking from it what the database has lost.

use async_trait::async_trait;
use contracts::{AdjustmentCopy, DecisionCopy};
use domain_views::AdjustmentCopies;
use kernel::Fault;
use messaging::clock::{Clock, SystemClock};
use messaging::publishing::{DeliveryMode, Message};
use serde_json::value::RawValue;
use time::OffsetDateTime;
use tokio_postgres::Row;

use crate::Database;
use crate::changes::queue_views;
use crate::columns::column;
use crate::connection::{Connection, Parameters, Workload};
use crate::inbox::Apply;
use crate::personal_data::restore_markers;

const MUST_COPY: &str = "
    SELECT WHERE EXISTS (SELECT FROM engagement.consumer_offsets WHERE consumer = 'decisions' AND log_has_changed)
        OR EXISTS (SELECT FROM user_activity.view_adjustments
                   WHERE NOT is_copied OR (undone_at IS NOT NULL AND NOT is_undo_copied))";
const HAS_LOST_PARTS: &str = "SELECT FROM user_activity.lost_adjustments LIMIT 1";

/// If the topic has lost records, every decision gets a new copy.
const FORGET_LOST_COPIES: &str = "
    WITH changed AS (
        UPDATE engagement.consumer_offsets SET log_has_changed = false
        WHERE consumer = 'decisions' AND log_has_changed RETURNING 1
    ), markers AS (
        UPDATE engagement.erasures SET copied_erased_at = NULL WHERE EXISTS (TABLE changed)
    )
    UPDATE user_activity.view_adjustments SET is_copied = false, is_undo_copied = false WHERE EXISTS (TABLE changed)";

const LOCK_UNCOPIED: &str = "
    SELECT id FROM user_activity.view_adjustments
    WHERE NOT is_copied OR (undone_at IS NOT NULL AND NOT is_undo_copied) ORDER BY id FOR UPDATE";
const NOTE_COPIED: &str = "UPDATE user_activity.view_adjustments SET is_copied = true, is_undo_copied = undone_at IS NOT NULL WHERE id = $1";

/// Whether the database lacks the adjustment or the undoing that `copy` is a part of.
macro_rules! is_lost {
    () => {
        "NOT EXISTS (SELECT FROM user_activity.view_adjustments stored
                     WHERE stored.made_at = copy.made_at AND (copy.part > 0 OR undone_at IS NOT NULL))"
    };
}

const KEEP_LOST: &str = concat!(
    "INSERT INTO user_activity.lost_adjustments
     SELECT made_at, part, body::jsonb FROM unnest($1::timestamptz[], $2::int[], $3::text[]) AS copy (made_at, part, body)
     WHERE ", is_lost!(), " ON CONFLICT (made_at, part) DO NOTHING"
);
const DELETE_RESTORED: &str =
    concat!("DELETE FROM user_activity.lost_adjustments copy WHERE NOT ", is_lost!());
const COUNT_LOST: &str = concat!(
    "SELECT (SELECT count(*) FROM user_activity.view_adjustments WHERE awaits_recount) + count(DISTINCT (made_at, part = 0))
     FROM (SELECT made_at, part FROM user_activity.lost_adjustments
           UNION ALL SELECT * FROM unnest($1::timestamptz[], $2::int[])) copy
     WHERE ", is_lost!()
);
/// It is the lock of repairs, rebuilds and adjustments.
const TRY_LOCK: &str =
    "SELECT pg_try_advisory_xact_lock(hashtextextended('pin-engagement recount', 0)) AS is_locked";

#[async_trait]
impl Apply for DecisionCopy {
    async fn apply(transaction: &Connection, copies: &[Self]) -> Result<usize, Fault> {
        let markers =
            restore_markers(transaction, copies.iter().filter_map(|copy| copy.erasure.as_ref())).await?;
        let parts = Vec::from_iter(copies.iter().filter_map(|copy| copy.adjustment.as_ref()));
        let columns: Parameters = &[
            &column(&parts, |copy| copy.made_at),
            &column(&parts, |copy| copy.part),
            &column(&parts, |copy| copy.body.get()),
        ];
        Ok((markers + transaction.execute(KEEP_LOST, columns).await?) as usize)
    }
}

#[async_trait]
impl AdjustmentCopies for Database {
    async fn copy_adjustments(&self) -> Result<(), Fault> {
        if self.reader(Workload::Step).await?.query(MUST_COPY, &[]).await?.is_empty() {
            return Ok(());
        }
        let mut transaction = self.transaction(Workload::Maintenance).await?;
        transaction.script(FORGET_LOST_COPIES).await?;
        copy_new_adjustments(&transaction).await?;
        transaction.commit().await
    }

    async fn has_lost_parts(&self) -> Result<bool, Fault> {
        Ok(!self.reader(Workload::Step).await?.query(HAS_LOST_PARTS, &[]).await?.is_empty())
    }

    async fn restore_adjustment(&self, caught_up_at: Option<OffsetDateTime>) -> Result<bool, Fault> {
        let mut transaction = self.transaction(Workload::Maintenance).await?;
        if !transaction.one(TRY_LOCK, &[]).await?.get::<_, bool>("is_locked") {
            return Ok(false);
        }
        transaction.script(DELETE_RESTORED).await?;
        let mut restored =
            transaction.query(include_str!("restore_adjustment.sql"), &[&caught_up_at]).await?;
        if restored.is_empty() {
            restored = transaction.query(include_str!("restore_undoing.sql"), &[]).await?;
        }
        for id in column(&restored, |row| row.get::<_, i64>("id")) {
            let views =
                format!("SELECT view_id FROM user_activity.adjusted_views WHERE adjustment_id = {id}");
            queue_views(&transaction, &views).await?;
            tracing::warn!(id, "stored an adjustment or its undoing again that the database had lost");
        }
        transaction.script(DELETE_RESTORED).await?;
        transaction.commit().await?;
        Ok(!restored.is_empty())
    }

    async fn count_lost_adjustments(&self, unread: &[(OffsetDateTime, i32)]) -> Result<i64, Fault> {
        let columns: Parameters =
            &[&column(unread, |(made_at, _)| made_at), &column(unread, |(_, part)| part)];
        Ok(self.read(COUNT_LOST, columns).await?[0].get(0))
    }
}

/// Appends the adjustments and undoings that have no copy to the outbox.
pub(crate) async fn copy_new_adjustments(transaction: &Connection) -> Result<(), Fault> {
    for row in transaction.query(LOCK_UNCOPIED, &[]).await? {
        let id: i64 = row.get("id");
        let declare = concat!("DECLARE parts NO SCROLL CURSOR FOR ", include_str!("copy_adjustment.sql"));
        transaction.execute(declare, &[&id]).await?;
        while let parts = transaction.query("FETCH 10 FROM parts", &[]).await?
            && !parts.is_empty()
        {
            transaction.append_copies(parts.iter().map(read_part)).await?;
        }
        transaction.script("CLOSE parts").await?;
        transaction.execute(NOTE_COPIED, &[&id]).await?;
    }
    Ok(())
}

fn read_part(row: &Row) -> DecisionCopy {
    let body = RawValue::from_string(row.get("body")).expect("PostgreSQL has built this JSON");
    let adjustment = AdjustmentCopy { made_at: row.get("made_at"), part: row.get("part"), body };
    DecisionCopy { erasure: None, adjustment: Some(adjustment) }
}

impl Connection {
    pub(crate) async fn append_copies(
        &self,
        copies: impl Iterator<Item = DecisionCopy>,
    ) -> Result<(), Fault> {
        let now = SystemClock.now();
        let message =
            |copy| Message::event(self.prefix(), DecisionCopy::KEY, now, copy, DeliveryMode::Ordered);
        self.append(&Vec::from_iter(copies.map(message))).await
    }
}
