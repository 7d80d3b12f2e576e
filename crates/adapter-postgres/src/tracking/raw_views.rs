use async_trait::async_trait;
use domain_views::{Fault, RawViews, TrackedView, TrackingError, Update, ViewId};
use kernel::Saved;
use time::OffsetDateTime;
use usecases::tracking::ended_message;

use super::row::{read_view, select_views, write_views};
use super::{openings, updates};
use crate::Database;
use crate::connection::Workload;
use crate::errors::timed_out;

// PostgreSQL checks the conditions again after it has locked a row. So a view that has just been closed,
// or has just had a heartbeat, is not returned.
const LOCK_INACTIVE: &str = select_views!(
    "closed_at IS NULL AND last_activity_at <= $1 ORDER BY last_activity_at LIMIT $2 FOR UPDATE SKIP LOCKED"
);
// `ANY (ARRAY …)` runs the subquery once, whatever the plan is.
const DELETE_OLD: &str = "
    DELETE FROM user_activity.property_object_views
    WHERE id = ANY (ARRAY (
        SELECT id FROM user_activity.property_object_views
        WHERE closed_at IS NOT NULL AND last_activity_at < $2::timestamptz - make_interval(months => $1)
        ORDER BY last_activity_at LIMIT $3 FOR UPDATE SKIP LOCKED))";

#[async_trait]
impl RawViews for Database {
    async fn insert(&self, view: TrackedView) -> Result<Saved<TrackedView>, Fault> {
        within_request_time(openings::open(self, view)).await?
    }

    async fn update(&self, id: ViewId, update: Update) -> Result<(), TrackingError> {
        within_request_time(updates::update(self, id, update)).await?
    }

    async fn update_inactive(
        &self,
        since: OffsetDateTime,
        limit: usize,
        update: &(dyn Fn(TrackedView) -> TrackedView + Sync),
    ) -> Result<usize, Fault> {
        let mut transaction = self.transaction(Workload::Step).await?;
        let rows = transaction.query(LOCK_INACTIVE, &[&since, &(limit as i64)]).await?;
        let mut changed = Vec::new();
        for before in rows.iter().map(read_view) {
            let after = update(before);
            if after != before {
                changed.push(after);
            }
        }
        if changed.is_empty() {
            return Ok(0);
        }
        write_views(&transaction, &changed).await?;
        let events: Vec<_> = changed.iter().filter_map(|view| ended_message(self.prefix(), view)).collect();
        transaction.append(&events).await?;
        transaction.commit().await?;
        Ok(changed.len())
    }

    async fn delete_old(&self, months: u16, now: OffsetDateTime, limit: usize) -> Result<usize, Fault> {
        let deleted =
            self.write(Workload::Step, DELETE_OLD, &[&i32::from(months), &now, &(limit as i64)]).await?;
        Ok(deleted as usize)
    }
}

/// A call may wait for several transactions, so it needs a deadline of its own.
async fn within_request_time<T>(call: impl Future<Output = T>) -> Result<T, Fault> {
    let limit = Workload::WriteRequest.time_limit().unwrap_or_default();
    let result = tokio::time::timeout(limit, call).await;
    result.map_err(|_| {
        timed_out("timed out while waiting for a lock, or for a commit and its synchronous standby")
    })
}
