//! Each transaction takes its lock, and gives the use case its tables.

use async_trait::async_trait;
use contracts::{DecisionCopy, Timestamp};
use domain_popularity::{Calendar, Forgetting, PopularityStore};
use kernel::Fault;
use time::OffsetDateTime;
use usecases::popularity::{PopularityWriter, ViewerOfView};

use super::{calendar, ranking, sign_ins};
use crate::Database;
use crate::changes::{ChangeQueue, POPULARITY_SESSIONS, POPULARITY_VIEWS};
use crate::connection::{Connection, USE_INDEXES, Workload};
use crate::inbox::Apply;
use crate::locks::Lock;
use crate::tombstones::Tombstones;

const ADOPT: &str =
    "INSERT INTO popularity.state (time_zone) VALUES ($1) ON CONFLICT (is_only_row) DO NOTHING";
const FORGETTING: &str = "SELECT old_viewer_added_at, viewers_forgotten_at FROM popularity.state";
const FINISH_FORGETTING: &str = "UPDATE popularity.state SET viewers_forgotten_at = $1";
const MANY_SESSIONS: usize = 200;

/// It is `None` until the role has first run.
async fn writer(
    tables: &Connection,
    now: OffsetDateTime,
) -> Result<Option<PopularityWriter<'_, Connection>>, Fault> {
    Ok(calendar::stored(tables).await?.map(|calendar| PopularityWriter { tables, calendar, now }))
}

/// It first waits for the consumer's batches, and holds up the next ones.
pub(crate) async fn exclusive_writer(
    tables: &Connection,
    now: OffsetDateTime,
) -> Result<Option<PopularityWriter<'_, Connection>>, Fault> {
    tables.script(&Lock::Popularity.exclusive()).await?;
    writer(tables, now).await
}

#[async_trait]
impl Apply for ViewerOfView {
    async fn apply(transaction: &Connection, events: &[Self]) -> Result<usize, Fault> {
        transaction.script(&Lock::Popularity.shared()).await?;
        // A `dlq retry` may come before the role has ever run. The role will then find the record on the topic.
        let Some(writer) = writer(transaction, events[0].read_at).await? else { return Ok(0) };
        let Tombstones(tombstones) =
            Tombstones::of(transaction, events.iter().filter_map(|event| event.viewer.id())).await?;
        writer.add_events(events, &tombstones).await
    }
}

#[async_trait]
impl PopularityStore for Database {
    async fn adopt_calendar(&self, wanted: &Calendar) -> Result<Calendar, Fault> {
        let mut transaction = self.transaction(Workload::Step).await?;
        transaction.execute(ADOPT, &[&wanted.zone.to_string()]).await?;
        let stored = calendar::stored(&transaction).await?;
        transaction.commit().await?;
        Ok(stored.unwrap_or_else(|| wanted.clone()))
    }

    async fn change_calendar(&self, calendar: &Calendar, now: OffsetDateTime) -> Result<(), Fault> {
        let mut transaction =
            self.transaction_with(Workload::Maintenance, &Lock::Popularity.exclusive()).await?;
        // The latest zone wins after a restore, so the time must not depend on the operator's clock.
        let at = Timestamp(transaction.one("SELECT clock_timestamp()", &[]).await?.get(0));
        transaction.record_decision(DecisionCopy::TimeZone { zone: calendar.zone.to_string(), at }).await?;
        calendar::set_calendar(&transaction, calendar, now).await?;
        transaction.commit().await
    }

    async fn follow_queue(&self, now: OffsetDateTime, limit: usize) -> Result<bool, Fault> {
        // The lock makes the consumer wait, so we take it only if there is work.
        let mut transaction = self.transaction_with(Workload::Step, USE_INDEXES).await?;
        let has_work =
            async |queue: ChangeQueue| Ok::<_, Fault>(!queue.peek(&transaction, 1).await?.rows.is_empty());
        if !has_work(POPULARITY_VIEWS).await? && !has_work(POPULARITY_SESSIONS).await? {
            return Ok(false);
        }
        let Some(writer) = exclusive_writer(&transaction, now).await? else { return Ok(false) };
        let ids = POPULARITY_VIEWS.take(&transaction, limit).await?;
        let sessions = POPULARITY_SESSIONS.take(&transaction, limit).await?;
        let is_cut_short = writer.follow(&ids, &sessions, limit).await?;
        if is_cut_short {
            POPULARITY_SESSIONS.add_ids(&transaction, &sessions).await?;
        }
        transaction.commit().await?;
        // A few sessions keep arriving. They can wait for the next step, so that the consumer has the lock meanwhile.
        Ok(!ids.is_empty() || is_cut_short || sessions.len() >= limit.min(MANY_SESSIONS))
    }

    async fn rank(&self, now: OffsetDateTime, limit: usize) -> Result<bool, Fault> {
        ranking::step(self, now, limit).await
    }

    async fn forget_viewers(&self, caught_up_at: OffsetDateTime, limit: usize) -> Result<bool, Fault> {
        let mut transaction = self.transaction_with(Workload::Step, USE_INDEXES).await?;
        let Some(writer) = writer(&transaction, caught_up_at).await? else { return Ok(false) };
        let state = transaction.one(FORGETTING, &[]).await?;
        let forgetting = Forgetting {
            old_viewer_added_at: state.get("old_viewer_added_at"),
            finished_at: state.get("viewers_forgotten_at"),
        };
        let Some(last_day) = forgetting.last_day(caught_up_at, &writer.calendar) else { return Ok(false) };

        let views = writer.forget_viewers(last_day, limit).await?;
        let sign_ins =
            transaction.execute(sign_ins::DELETE_EXPIRED, &[&last_day.date(), &(limit as i64)]).await?;
        let has_more = views == limit || sign_ins == limit as u64;
        if !has_more {
            transaction.execute(FINISH_FORGETTING, &[&caught_up_at]).await?;
        }
        transaction.commit().await?;
        Ok(has_more)
    }
}
