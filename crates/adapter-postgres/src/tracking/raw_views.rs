use async_trait::async_trait;
use domain_views::{Fault, RawViews, SessionId, TrackedView, TrackingError, Update, UserId, ViewId};
use kernel::Saved;
use time::OffsetDateTime;
use tokio_postgres::Row;
use usecases::tracking::ended_message;

use super::row::{read_view, select_views, write_views};
use super::{openings, updates};
use crate::Database;
use crate::connection::errors::timed_out;
use crate::connection::{Connection, Workload};

// PostgreSQL checks the conditions again after it has locked a row. So a view that has just been closed,
// or has just had a heartbeat, is not returned.
const LOCK_INACTIVE: &str = select_views!(
    "closed_at IS NULL AND last_activity_at <= $1 ORDER BY last_activity_at LIMIT $2 FOR UPDATE SKIP LOCKED"
);
const LONGEST_INACTIVE: &str =
    "SELECT min(last_activity_at) AS since FROM user_activity.property_object_views WHERE closed_at IS NULL";

const LOCK_SESSION: &str = select_views!("session_id = $1 AND closed_at IS NULL ORDER BY id FOR UPDATE");
/// The latest view holds the time, because retention deletes that one last.
const NOTE_CLOSED_SESSION: &str = "
    UPDATE user_activity.property_object_views SET session_closed_at = greatest($3, last_activity_at)
    WHERE session_closed_at IS NULL AND id = (
        SELECT id FROM user_activity.property_object_views WHERE user_id = $1 AND closed_at IS NOT NULL AND session_id = $2
        ORDER BY last_activity_at DESC LIMIT 1)";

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
        let changed = end_views(&transaction, &rows, update).await?;
        transaction.commit().await?;
        Ok(changed)
    }

    async fn longest_inactive_since(&self) -> Result<Option<OffsetDateTime>, Fault> {
        Ok(self.read(LONGEST_INACTIVE, &[]).await?[0].get("since"))
    }

    async fn close_session(
        &self,
        session: SessionId,
        caller: Option<UserId>,
        now: OffsetDateTime,
    ) -> Result<(), Fault> {
        let mut transaction = self.transaction(Workload::WriteRequest).await?;
        let rows = transaction.query(LOCK_SESSION, &[&session.uuid()]).await?;
        end_views(&transaction, &rows, &|view| view.close_with_session(session, caller, now)).await?;
        if let Some(user) = caller {
            transaction.execute(NOTE_CLOSED_SESSION, &[&user.uuid(), &session.uuid(), &now]).await?;
        }
        transaction.commit().await
    }

    async fn delete_old(&self, months: u16, now: OffsetDateTime, limit: usize) -> Result<usize, Fault> {
        let deleted =
            self.write(Workload::Step, DELETE_OLD, &[&i32::from(months), &now, &(limit as i64)]).await?;
        Ok(deleted as usize)
    }
}

/// Applies `end` to open views that the transaction has locked, and returns how many have changed.
async fn end_views(
    transaction: &Connection,
    rows: &[Row],
    end: &(dyn Fn(TrackedView) -> TrackedView + Sync),
) -> Result<usize, Fault> {
    let ended = Vec::from_iter(rows.iter().map(read_view).map(end).filter(|view| view.closed_at.is_some()));
    if !ended.is_empty() {
        write_views(transaction, &ended).await?;
        let events =
            Vec::from_iter(ended.iter().filter_map(|view| ended_message(transaction.prefix(), view)));
        transaction.append(&events).await?;
    }
    Ok(ended.len())
}

/// A call may wait for several transactions, so it needs a deadline of its own.
async fn within_request_time<T>(call: impl Future<Output = T>) -> Result<T, Fault> {
    let limit = Workload::WriteRequest.time_limit().unwrap_or_default();
    let result = tokio::time::timeout(limit, call).await;
    result.map_err(|_| {
        timed_out("timed out while waiting for a lock, or for a commit and its synchronous standby")
    })
}
