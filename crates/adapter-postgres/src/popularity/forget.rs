//! Removes viewers: those of days that no window includes any more, and people who are erased.

use domain_popularity::{Forgetting, Viewer};
use kernel::Fault;
use time::OffsetDateTime;
use uuid::Uuid;

use super::{calendar, figures, sign_ins, views};
use crate::Database;
use crate::connection::{Connection, USE_INDEXES, Workload};
use crate::locks::Lock;

const STATE: &str = "SELECT old_viewer_added_at, viewers_forgotten_at FROM popularity.state";
const EXPIRED: &str =
    "viewer_id IS NOT NULL AND latest_day <= $1 ORDER BY latest_day LIMIT $2 FOR UPDATE SKIP LOCKED";
const FINISH: &str = "UPDATE popularity.state SET viewers_forgotten_at = $1";

pub(super) async fn old_viewers(
    database: &Database,
    caught_up_at: OffsetDateTime,
    limit: usize,
) -> Result<bool, Fault> {
    let mut transaction = database.transaction_with(Workload::Step, USE_INDEXES).await?;
    let Some(calendar) = calendar::stored(&transaction).await? else { return Ok(false) };
    let state = transaction.one(STATE, &[]).await?;
    let forgetting = Forgetting {
        old_viewer_added_at: state.get("old_viewer_added_at"),
        finished_at: state.get("viewers_forgotten_at"),
    };
    let Some(last_day) = forgetting.last_day(caught_up_at, &calendar) else { return Ok(false) };

    let expired = views::select(&transaction, EXPIRED, &[&last_day.date(), &(limit as i64)]).await?;
    views::change(&transaction, &expired, |_, view| view.forgotten()).await?;
    let sign_ins =
        transaction.execute(sign_ins::DELETE_EXPIRED, &[&last_day.date(), &(limit as i64)]).await?;
    let has_more = expired.len() == limit || sign_ins == limit as u64;
    if !has_more {
        transaction.execute(FINISH, &[&caught_up_at]).await?;
    }
    transaction.commit().await?;
    Ok(has_more)
}

/// Erases up to `limit` of a person's sign-ins, and returns their number.
pub(crate) async fn erase_sign_ins(
    transaction: &Connection,
    person: Uuid,
    limit: usize,
    now: OffsetDateTime,
) -> Result<u64, Fault> {
    transaction.script(&Lock::Popularity.exclusive()).await?;
    let Some(calendar) = calendar::stored(transaction).await? else { return Ok(0) };
    let sessions = sign_ins::delete_own(transaction, person, limit).await?;
    let changes = sign_ins::follow(transaction, &sessions, Some(person)).await?;
    figures::update(transaction, &calendar, now, &changes).await?;
    Ok(sessions.len() as u64)
}

/// Erases the viewer of up to `limit` views, and returns their number.
pub(crate) async fn erase_viewer(
    transaction: &Connection,
    person: Uuid,
    limit: usize,
    now: OffsetDateTime,
) -> Result<u64, Fault> {
    transaction.script(&Lock::Popularity.exclusive()).await?;
    let Some(calendar) = calendar::stored(transaction).await? else { return Ok(0) };
    let today = calendar.day_of(now);

    let own =
        views::select(transaction, "viewer_id = $1 LIMIT $2 FOR UPDATE", &[&person, &(limit as i64)]).await?;
    let mut changes = views::change(transaction, &own, |_, view| view.erased(today)).await?;
    // A viewer who is only forgotten stays in the figures.
    changes.retain(|change| change.after.viewer == Viewer::Erased);
    figures::update(transaction, &calendar, now, &changes).await?;
    Ok(own.len() as u64)
}
