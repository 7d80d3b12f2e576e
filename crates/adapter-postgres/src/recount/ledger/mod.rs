//! The database side of an audit and a rebuild. The long statements are in the `.sql` files of this folder.

use async_trait::async_trait;
use domain_views::{Comparison, Fault, LedgerChanges, RecountGain, RecountKind, RecountRun};

use crate::changes::{POPULARITY_VIEWS, queue_views};
use crate::losses;
use crate::recount::{ONE_SNAPSHOT, Recount, Scope, catch_up, pending, recompute_last_views};

pub(super) const BEGIN: &str =
    "CREATE TEMPORARY TABLE recount_start AS SELECT pg_current_xact_id()::xid AS transaction_id";

/// If the event that has counted may be gone from the topic, the one that we have found may be a repeat.
const KEEP_DOUBTFUL_ROWS: &str = "
    DELETE FROM ledger_changes
    WHERE old_object IS NOT NULL AND (NOT $1 OR old_object IN (SELECT property_object_id FROM views_without_source))";

/// For the same reason, a row of the file beats an event that gives a new view another object or duration.
const PREFER_FILE: &str = "
    UPDATE ledger_changes change
    SET (property_object_id, duration_microseconds, last_activity_at, from_topic)
        = (file.property_object_id, file.duration_microseconds, file.last_activity_at, false)
    FROM (SELECT DISTINCT ON (id) * FROM staged WHERE NOT from_topic ORDER BY id, read_order) file
    WHERE file.id = change.id AND old_object IS NULL
      AND (file.property_object_id <> change.property_object_id
           OR abs(file.duration_microseconds - change.duration_microseconds) >= 1000000)";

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
    async fn compare(&mut self, is_topic_whole: bool) -> Result<Comparison, Fault> {
        let has_own_transaction = self.kind != RecountKind::Audit;
        if has_own_transaction {
            self.connection.begin(ONE_SNAPSHOT).await?;
        }
        let mut comparison = Comparison::default();
        if pending::any_exists(&self.connection).await? {
            return Ok(Comparison { has_pending_corrections: true, ..comparison });
        }
        let mut scope = Scope::WHOLE_LEDGER;
        if self.kind == RecountKind::Rebuild {
            comparison.ledger = self.find_ledger_changes(is_topic_whole).await?;
            scope = LEDGER_AFTER_CHANGES;
        }
        comparison.adjustments = self.find_corrections(scope).await?;
        let settled = self.connection.execute(&scope.fill_in(FIND_SETTLED_ADJUSTMENTS), &[]).await?;
        comparison.restored_adjustments = settled.cast_signed();
        if has_own_transaction {
            self.connection.commit().await?;
        }
        Ok(comparison)
    }

    async fn begin_write(&mut self) -> Result<(), Fault> {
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
        self.connection.script(&steps.concat()).await
    }

    async fn commit(mut self: Box<Self>) -> Result<(), Fault> {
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
        pending::commit_and_write(&mut self.connection).await
    }
}

impl Recount {
    /// Fills the temporary table `ledger_changes`, and counts its rows by kind.
    async fn find_ledger_changes(&self, is_topic_whole: bool) -> Result<LedgerChanges, Fault> {
        let connection = &self.connection;
        connection.script(include_str!("find_ledger_changes.sql")).await?;
        let conflicts_with_topic =
            connection.execute(KEEP_DOUBTFUL_ROWS, &[&is_topic_whole]).await?.cast_signed();
        if !is_topic_whole {
            connection.script(PREFER_FILE).await?;
        }
        let row = connection.one(include_str!("count_ledger_changes.sql"), &[]).await?;
        Ok(LedgerChanges {
            added_from_topic: row.get("added_from_topic"),
            added_from_file: row.get("added_from_file"),
            corrected: row.get("corrected"),
            conflicts_with_topic,
            only_in_ledger: row.get("only_in_ledger"),
            conflicts_with_file: row.get("conflicts_with_file"),
        })
    }
}
