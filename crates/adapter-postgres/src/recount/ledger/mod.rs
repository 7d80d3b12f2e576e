//! The database side of an audit and a rebuild. The long statements are in the `.sql` files of this folder.

mod changes;

use async_trait::async_trait;
use domain_views::{
    Comparison, Correction, Fault, RecountError, RecountGain, RecountKind, RecountRun, RowStream, StagedView,
    UncommittedChange,
};

use crate::changes::{POPULARITY_VIEWS, queue_views};
use crate::losses;
use crate::recount::{ONE_SNAPSHOT, Recount, Scope, catch_up, pending, recompute_last_views};

pub(super) const BEGIN: &str =
    "CREATE TEMPORARY TABLE recount_start AS SELECT pg_current_xact_id()::xid AS transaction_id";

/// A restored adjustment is not settled while the consumer has yet to count one of its views again.
const FIND_SETTLED_ADJUSTMENTS: &str = "
    CREATE TEMPORARY TABLE settled_adjustments AS
    SELECT id FROM user_activity.view_adjustments adjustment
    WHERE awaits_recount AND NOT EXISTS (
        SELECT FROM user_activity.live_adjusted_views
        WHERE adjustment_id = adjustment.id AND NOT EXISTS (SELECT FROM {views} ledger WHERE ledger.id = view_id))";
const SETTLE_ADJUSTMENTS: &str = "UPDATE user_activity.view_adjustments SET awaits_recount = false WHERE id IN (TABLE settled_adjustments)";
/// In `ledger_changes`, `old_object` is NULL for a view that is new to the ledger.
const LEDGER_AFTER_CHANGES: Scope = Scope {
    views: "(
        SELECT *, false AS changed FROM user_activity.property_object_view_ledger ledger
        WHERE NOT EXISTS (SELECT FROM ledger_changes WHERE ledger_changes.id = ledger.id AND old_object IS NOT NULL)
        UNION ALL
        SELECT id, property_object_id, duration_microseconds, last_activity_at, true FROM ledger_changes)",
    ..Scope::WHOLE_LEDGER
};
/// The last view of such a correction may be one that we did not add after all.
const RESET_LAST_VIEWS: &str = "
    UPDATE corrections SET new_last_view = NULL WHERE recompute_last_view;
    UPDATE corrections SET new_last_view = adjusted.last_view
    FROM (SELECT property_object_id, max(last_view) AS last_view FROM adjusted_sums GROUP BY 1) adjusted
    WHERE recompute_last_view AND property_object_id = id;";
/// ClickHouse has a fact for each row that a rebuild replaces.
const QUEUE_REPLACED_ROWS: &str = "
    INSERT INTO dev_stats.queued_facts (id, property_object_id, occurred_at, duration_microseconds, viewer_id)
    SELECT id, old_object, old_time, old_duration, id FROM ledger_changes, dev_stats.state WHERE old_object IS NOT NULL";
/// The popularity figures must lose the views that the ledger has lost.
const LOST_VIEWS: &str = "
    SELECT id FROM popularity.views counted
    WHERE is_counted AND NOT EXISTS (SELECT FROM user_activity.property_object_view_ledger WHERE id = counted.id)";

const RAISED_VIEWS: &str =
    "SELECT least(greatest(sum(new_views - old_views), 0), 9e18)::bigint AS raised FROM corrections";
const ADDED_VIEWS: &str = "
    SELECT count(*) FILTER (WHERE is_unread) AS unread, count(*) FILTER (WHERE NOT from_topic) AS from_file
    FROM ledger_changes WHERE old_object IS NULL AND NOT EXISTS (SELECT FROM already_counted WHERE id = ledger_changes.id)";

#[async_trait]
impl RecountRun for Recount {
    async fn stage(&mut self, views: &[StagedView]) -> Result<(), Fault> {
        self.copy_to_staged(views).await
    }

    async fn compare(
        &mut self,
        is_topic_whole: bool,
    ) -> Result<(Comparison, RowStream<'_, Correction>), RecountError> {
        let has_own_transaction = self.kind != RecountKind::Audit;
        if has_own_transaction {
            self.connection.begin(ONE_SNAPSHOT).await?;
        }
        let mut comparison = Comparison::default();
        if pending::any_exists(&self.connection).await? {
            return Err(RecountError::CorrectionsPending);
        }
        let mut scope = Scope::WHOLE_LEDGER;
        if self.kind == RecountKind::Rebuild {
            comparison.ledger = changes::find(&self.connection, is_topic_whole).await?;
            scope = LEDGER_AFTER_CHANGES;
        }
        comparison.adjustments = self.find_corrections(scope).await?;
        let settled = self.connection.execute(&scope.fill_in(FIND_SETTLED_ADJUSTMENTS), &[]).await?;
        comparison.restored_adjustments = settled.cast_signed();
        if has_own_transaction {
            self.connection.commit().await?;
        }
        Ok((comparison, self.read_corrections()))
    }

    async fn write(mut self: Box<Self>) -> Result<Box<dyn UncommittedChange>, Fault> {
        self.connection.begin("").await?;
        if self.kind == RecountKind::Rebuild {
            self.connection.script(include_str!("write_ledger.sql")).await?;
            queue_views(&self.connection, "SELECT id FROM ledger_changes").await?;
            self.connection.script(QUEUE_REPLACED_ROWS).await?;
        }
        POPULARITY_VIEWS.add(&self.connection, LOST_VIEWS).await?;
        self.connection.script(SETTLE_ADJUSTMENTS).await?;
        let steps =
            [&catch_up("corrections", "true"), RESET_LAST_VIEWS, &recompute_last_views("corrections")];
        self.connection.script(&steps.concat()).await?;

        let mut gain = RecountGain {
            raised: self.connection.one(RAISED_VIEWS, &[]).await?.get("raised"),
            ..RecountGain::default()
        };
        if self.kind == RecountKind::Rebuild {
            let added = self.connection.one(ADDED_VIEWS, &[]).await?;
            gain.unread = added.get("unread");
            gain.from_file = added.get("from_file");
        }
        losses::mend(&self.connection, gain).await?;
        Ok(self)
    }
}

#[async_trait]
impl UncommittedChange for Recount {
    fn corrections(&self) -> RowStream<'_, Correction> {
        self.read_corrections()
    }

    async fn commit(mut self: Box<Self>) -> Result<(), Fault> {
        pending::commit_and_write(&mut self.connection).await
    }
}
