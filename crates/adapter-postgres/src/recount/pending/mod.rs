//! Writes corrections to the counters, one page in each transaction, so that a live view never waits for long.
//!
//! The transaction that decides a change stores all its corrections, and writes the first page. From then on a
//! counter and its pending correction together equal the adjusted ledger, so any process can write the rest.

use std::time::Duration;

use async_trait::async_trait;
use kernel::{Fault, explain};
use messaging::worker::{Next, Worker};
use uuid::Uuid;

use super::{catch_up, recompute_last_views};
use crate::Database;
use crate::connection::errors::SERVICE;
use crate::connection::{Connection, Workload};
use crate::locks::Lock;

const TABLE: &str = "user_activity.pending_corrections";
const CHECK_INTERVAL: Duration = Duration::from_secs(2);

const STORE: &str = "
    INSERT INTO user_activity.pending_corrections
    SELECT id, old_views, old_micros, old_last_view, new_views, new_micros, new_last_view FROM corrections
    WHERE (old_views, old_micros, old_last_view) IS DISTINCT FROM (new_views, new_micros, new_last_view) ORDER BY id";
const ANY_EXISTS: &str = "SELECT EXISTS (SELECT FROM user_activity.pending_corrections)";
/// The table is empty one moment and huge the next, so its statistics are of no use.
const LOOK_UP_EACH_ROW: &str = "
    SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_hashjoin = off;
    SET LOCAL enable_mergejoin = off; SET LOCAL enable_nestloop = on";
/// Pages go from the last id to the first. A live batch locks its counters in the other direction, so it passes
/// us once, and does not wait for one page after another.
const NEXT_PAGE: &str = "
    SELECT id FROM user_activity.pending_corrections WHERE NOT recompute_last_view ORDER BY id DESC LIMIT 5000";
/// The duration is converted through text, because multiplying an interval uses floating point.
const CORRECTED_COUNTERS: &str = "
    SELECT id, greatest(new_views, 0) AS views_count,
        (greatest(new_micros, 0) || ' microseconds')::interval AS total_duration,
        coalesce(new_last_view, 'epoch') AS last_viewed_at
    FROM user_activity.pending_corrections correction WHERE {page}";

/// Commits a transaction together with its temporary table `corrections`, and returns once the counters have them.
pub(super) async fn commit_and_write(transaction: &mut Connection) -> Result<(), Fault> {
    transaction.script(STORE).await?;
    write_page(transaction).await?;
    transaction.commit().await?;
    write_all(transaction).await.map_err(|fault| {
        let reason = "the change is stored, but not yet in every counter; the role `views` writes the rest";
        Fault::failed(SERVICE, reason, explain(&fault))
    })
}

pub(super) async fn any_exists(connection: &Connection) -> Result<bool, Fault> {
    Ok(connection.one(ANY_EXISTS, &[]).await?.get(0))
}

/// The connection must be outside a transaction.
pub(super) async fn write_all(connection: &mut Connection) -> Result<(), Fault> {
    loop {
        connection.begin("").await?;
        let has_written = write_page(connection).await?;
        let has_more = has_written || any_exists(connection).await?;
        connection.commit().await?;
        if !has_more {
            return Ok(());
        }
        if !has_written {
            find_last_views(connection).await?;
        }
    }
}

/// Gives the marked corrections their last views, so that they are written again.
async fn find_last_views(connection: &mut Connection) -> Result<(), Fault> {
    connection.begin(&Lock::Corrections.exclusive()).await?;
    connection.script(&recompute_last_views(TABLE)).await?;
    connection.commit().await
}

/// Returns whether there was a page.
async fn write_page(transaction: &Connection) -> Result<bool, Fault> {
    transaction.script(&(Lock::Corrections.exclusive() + LOOK_UP_EACH_ROW)).await?;
    let rows = transaction.query(NEXT_PAGE, &[]).await?;
    let Some((highest, lowest)) = rows.first().zip(rows.last()) else { return Ok(false) };
    let page =
        format!("correction.id BETWEEN '{}' AND '{}'", lowest.get::<_, Uuid>(0), highest.get::<_, Uuid>(0));
    let script = include_str!("write_page.sql")
        .replace("{corrected_counters}", CORRECTED_COUNTERS)
        .replace("{catch_up}", &catch_up(TABLE, &page))
        .replace("{page}", &page);
    transaction.script(&script).await?;
    Ok(true)
}

/// Writes the pending corrections whenever nobody else does, as after a command was killed.
pub struct CorrectionWriter(pub Database);

#[async_trait]
impl Worker for CorrectionWriter {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let Self(database) = self;
        let mut transaction = database.transaction(Workload::Step).await?;
        if !any_exists(&transaction).await? || !Lock::Corrections.try_take(&transaction).await? {
            return Ok(Next::After(CHECK_INTERVAL));
        }
        let has_written = write_page(&transaction).await?;
        transaction.commit().await?;
        drop(transaction);
        if !has_written {
            find_last_views(&mut database.connection(Workload::Maintenance).await?).await?;
        }
        Ok(Next::Now)
    }
}
