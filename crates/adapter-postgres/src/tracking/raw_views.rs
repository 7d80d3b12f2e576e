use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain_views::{
    Fault, RawViews, SessionId, TrackedView, TrackingError, TrackingRefusal, Update, UserId, ViewId,
};
use kernel::Saved;
use telemetry::traces::TraceContext;
use time::OffsetDateTime;
use tokio_postgres::Row;
use usecases::tracking::ended_message;
use uuid::Uuid;

use super::calls::{Call, FIND, LOCK};
use super::group_commit;
use super::row::{self, read_view, select_views};
use crate::Database;
use crate::columns::column;
use crate::connection::errors::timed_out;
use crate::connection::{Connection, USE_INDEXES, Workload};

const MIN_RETRY_DELAY: Duration = Duration::from_millis(1);
const MAX_RETRY_DELAY: Duration = Duration::from_millis(100);

const INACTIVE: &str = "SELECT ARRAY (SELECT id FROM user_activity.open_views WHERE last_activity_at <= $1)";
const LONGEST_INACTIVE: &str = "SELECT min(last_activity_at) AS since FROM user_activity.open_views";

const LOCK_SESSION: &str = select_views!(
    "open_views WHERE session_id = $1 AND (user_id IS NULL OR user_id = $2) ORDER BY id FOR UPDATE"
);
/// The latest view holds the time, because retention deletes that one last.
const NOTE_CLOSED_SESSION: &str = "
    UPDATE ONLY user_activity.property_object_views SET session_closed_at = greatest($3, last_activity_at)
    WHERE session_closed_at IS NULL AND id = (
        SELECT id FROM ONLY user_activity.property_object_views WHERE user_id = $1 AND session_id = $2
        ORDER BY last_activity_at DESC LIMIT 1)";

// `ANY (ARRAY …)` runs the subquery once, whatever the plan is.
const DELETE_OLD: &str = "
    DELETE FROM ONLY user_activity.property_object_views
    WHERE id = ANY (ARRAY (
        SELECT id FROM ONLY user_activity.property_object_views
        WHERE closed_at IS NOT NULL AND last_activity_at < $2::timestamptz - make_interval(months => $1)
        ORDER BY last_activity_at LIMIT $3 FOR UPDATE SKIP LOCKED))";

#[async_trait]
impl RawViews for Database {
    async fn insert(&self, view: TrackedView) -> Result<Saved<TrackedView>, Fault> {
        if call(self, Call::Open(view)).await?.is_ok() {
            return Ok(Saved::New(view));
        }
        let reader = self.reader(Workload::ReadRequest).await?;
        Ok(Saved::Existing(read_view(&reader.one(FIND, &[&vec![view.id.uuid()]]).await?)))
    }

    async fn update(&self, id: ViewId, update: Update) -> Result<(), TrackingError> {
        Ok(call(self, Call::Update(id, update, TraceContext::current())).await??)
    }

    async fn inactive(&self, since: OffsetDateTime) -> Result<Vec<ViewId>, Fault> {
        let ids: Vec<Uuid> = self.reader(Workload::Step).await?.one(INACTIVE, &[&since]).await?.get(0);
        Ok(column(&ids, |&id| id.into()))
    }

    async fn end_all(
        &self,
        ids: &[ViewId],
        end: &(dyn Fn(TrackedView) -> TrackedView + Sync),
    ) -> Result<(), Fault> {
        let mut transaction = self.transaction_with(Workload::Step, USE_INDEXES).await?;
        let rows = transaction.query(LOCK, &[&column(ids, |id| id.uuid())]).await?;
        end_views(&transaction, &rows, end).await?;
        transaction.commit().await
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
        let rows = transaction.query(LOCK_SESSION, &[&session.uuid(), &caller.map(UserId::uuid)]).await?;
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

/// Applies `end` to open views that the transaction has locked.
async fn end_views(
    transaction: &Connection,
    rows: &[Row],
    end: &(dyn Fn(TrackedView) -> TrackedView + Sync),
) -> Result<(), Fault> {
    let ended = Vec::from_iter(rows.iter().map(read_view).map(end).filter(|view| view.closed_at.is_some()));
    row::close(transaction, &Vec::from_iter(&ended)).await?;
    let events = Vec::from_iter(ended.iter().filter_map(|view| ended_message(transaction.prefix(), view)));
    transaction.append(&events).await
}

/// A call goes on for as long as its view is locked. So it may wait for several transactions, and needs a deadline of
/// its own.
async fn call(database: &Database, call: Call) -> Result<Result<(), TrackingRefusal>, Fault> {
    let call = Arc::new(call);
    let attempts = async {
        let mut delay = MIN_RETRY_DELAY;
        loop {
            if let Some(result) = group_commit::submit(database, &call).await? {
                return Ok(result);
            }
            tokio::time::sleep(delay).await;
            delay = MAX_RETRY_DELAY.min(delay * 2);
        }
    };
    let limit = Workload::WriteRequest.time_limit().unwrap_or_default();
    tokio::time::timeout(limit, attempts).await.map_err(|_| {
        timed_out("timed out while waiting for a lock, or for a commit and its synchronous standby")
    })?
}
