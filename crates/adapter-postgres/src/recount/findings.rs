//! Stores what audits have found.

use async_trait::async_trait;
use domain_views::{AuditResult, AuditStore, Fault, GrossSize, LostViews};
use time::{Duration, OffsetDateTime};

use crate::connection::{LIFT_TIMEOUT, Parameters, Workload};
use crate::{Database, losses};

const RESULT: &str =
    "SELECT expected_since, proved_at, drifted_at, next_audit_at, now() FROM user_activity.counter_proof";
const SCHEDULE: &str =
    "UPDATE user_activity.counter_proof SET next_audit_at = now() + make_interval(secs => $1)";

/// The sum is in no hurry, so it takes no second core from the consumers.
const ONE_CORE: &str = "SET LOCAL max_parallel_workers_per_gather = 0;";
/// A restore creates the primary key after it has loaded the rows. Until then this fails, and reports no loss.
const GROSS_SIZES: &str = "
    SELECT views, ledger_bytes, pg_relation_size('user_activity.property_object_view_ledger') AS present_bytes,
        (SELECT least(coalesce(sum(views_count), 0), 9e18)::bigint FROM user_activity.property_object_view_stats) AS present_views
    FROM user_activity.counter_proof WHERE 'user_activity.property_object_view_stats_pkey'::text::regclass IS NOT NULL";
const RECORD_GROSS_SIZE: &str = "
    UPDATE user_activity.counter_proof
    SET views = $2, ledger_bytes = $3, next_audit_at = CASE WHEN $4 THEN now() ELSE next_audit_at END WHERE views = $1";

impl Database {
    /// The self-audit's pause grows with its time, so it must not spend that waiting for a lock. A command may.
    pub(super) fn audit_lock_timeout(&self) -> &'static str {
        if self.is_command() { "" } else { "SET LOCAL lock_timeout = '200ms';" }
    }
}

#[async_trait]
impl AuditStore for Database {
    async fn audit_result(&self) -> Result<AuditResult, Fault> {
        let row = self.reader(Workload::ReadRequest).await?.one(RESULT, &[]).await?;
        Ok(AuditResult {
            expected_since: row.get("expected_since"),
            proved_at: row.get("proved_at"),
            drifted_at: row.get("drifted_at"),
            next_audit_at: row.get("next_audit_at"),
            read_at: row.get("now"),
        })
    }

    async fn record_finding(&self, has_drift: bool, at: Option<OffsetDateTime>) -> Result<(), Fault> {
        let column = if has_drift { "drifted_at" } else { "proved_at" };
        let sql = format!(
            "UPDATE user_activity.counter_proof SET {column} = greatest({column}, coalesce($1, now()))"
        );
        self.write(Workload::Step, &sql, &[&at]).await.map(drop)
    }

    async fn schedule_audit(&self, pause: Duration) -> Result<(), Fault> {
        self.write(Workload::Step, SCHEDULE, &[&pause.as_seconds_f64()]).await.map(drop)
    }

    async fn gross_sizes(&self) -> Result<(GrossSize, GrossSize), Fault> {
        let settings = [LIFT_TIMEOUT, ONE_CORE, self.audit_lock_timeout()].concat();
        let row = self.transaction_with(Workload::Step, &settings).await?.one(GROSS_SIZES, &[]).await?;
        let earlier = GrossSize { views: row.get("views"), ledger_bytes: row.get("ledger_bytes") };
        Ok((earlier, GrossSize { views: row.get("present_views"), ledger_bytes: row.get("present_bytes") }))
    }

    async fn record_gross_size(&self, earlier: GrossSize, present: GrossSize) -> Result<(), Fault> {
        let mut transaction = self.transaction(Workload::Step).await?;
        let values: Parameters =
            &[&earlier.views, &present.views, &present.ledger_bytes, &present.has_shrunk_since(earlier)];
        if transaction.execute(RECORD_GROSS_SIZE, values).await? > 0 {
            losses::add_deleted_views(&transaction, present.views_lost_since(earlier)).await?;
        }
        transaction.commit().await
    }

    async fn lost_views(&self) -> Result<LostViews, Fault> {
        losses::lost_views(&self.reader(Workload::Step).await?).await
    }
}
