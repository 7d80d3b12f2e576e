use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use domain_personal_data::{DataCategory, Erasure, ErasureStep, ErasureTime, erasure_plan};
use futures_util::TryStreamExt;
use kernel::Fault;
use uuid::Uuid;

use super::PersonalData;

/// An erasure does not depend on Kafka or ClickHouse, and waits no longer for either. A worker does what is left.
const MAX_WAIT: Duration = Duration::from_secs(2);
const MIN_ROWS_PER_SEARCH: u64 = 2000;
const MAX_ROWS_PER_SEARCH: u64 = 200_000;

/// The number of rows in each category. It leaves out what an earlier, interrupted erasure has removed.
pub type ErasureReport = BTreeMap<DataCategory, u64>;

pub struct Erased {
    pub removed: ErasureReport,
    /// Whether ClickHouse may still hold the person. The erasure is queued for it then.
    pub is_pending: bool,
}

/// Each wait takes at most half of the time that is left, so that no service which hangs can use it up.
pub(super) fn patience(deadline: Option<Instant>) -> Duration {
    deadline.map_or(MAX_WAIT, |deadline| MAX_WAIT.min(deadline.saturating_duration_since(Instant::now()) / 2))
}

impl PersonalData {
    /// It can be interrupted at any point. A repeat or the [`erasure_finisher`](super::erasure_finisher) then goes on
    /// with the rows that are left. `deadline` is when the caller will give up.
    pub async fn erase(&self, person: Uuid, deadline: Option<Instant>) -> Result<Erased, Fault> {
        let erasure = self.store.begin(person, self.clock.now()).await?;
        let count_in_clickhouse = async {
            match &self.dev_stats {
                Some(dev_stats) => dev_stats.count_views_of(person, patience(deadline)).await,
                None => Some(0),
            }
        };
        let (removed, in_clickhouse) = tokio::join!(self.remove_rows(&erasure), count_in_clickhouse);
        let mut removed = removed?;
        *removed.entry(DataCategory::DevStatsViews).or_default() += in_clickhouse.unwrap_or(0);

        self.store.finish(&erasure, self.topic_ends(patience(deadline)).await.as_ref()).await?;
        let is_pending = match &self.dev_stats {
            Some(dev_stats) => !dev_stats.hurry_erasure(person, patience(deadline)).await,
            None => false,
        };
        Ok(Erased { removed, is_pending })
    }

    /// Every erasure takes this path, whether a caller waits for it, has gone, or a restore has brought the person back.
    pub(super) async fn remove_rows(&self, erasure: &Erasure) -> Result<ErasureReport, Fault> {
        let mut removed = ErasureReport::from_iter(DataCategory::ALL.iter().map(|&category| (category, 0)));
        let Some(person) = erasure.person else { return Ok(removed) };
        let first_time = erasure.restored.as_ref().map(|tombstone| tombstone.erased_at);
        for step in erasure_plan(first_time.is_some()) {
            let ErasureStep::Erase(mut categories) = step else {
                self.store.mark(person, self.clock.now()).await?;
                continue;
            };
            let time = ErasureTime {
                at: first_time.unwrap_or_else(|| self.clock.now()),
                is_repeat: first_time.is_some(),
            };
            // A search may pass over all rows that are gone, so each takes more than the one before. The first is small
            // enough to end in time on any disk.
            let mut limit = MIN_ROWS_PER_SEARCH;
            while let Some(erased) = self.store.erase_some(person, &categories, time, limit).await? {
                limit = MAX_ROWS_PER_SEARCH.min(limit + erased.count);
                *removed.entry(erased.category).or_default() += erased.count;
                categories.retain(|&later| later >= erased.category);
            }
        }
        Ok(removed)
    }

    /// What [`erase`](Self::erase) would remove.
    pub async fn preview_erasure(&self, person: Uuid) -> Result<ErasureReport, Fault> {
        let mut rows = self.store.read(person).await?;
        let mut removed = ErasureReport::new();
        for &category in DataCategory::ALL {
            let count = removed.entry(category).or_default();
            let mut pages = rows.of(category);
            while let Some(page) = pages.try_next().await? {
                *count += page.len() as u64;
            }
        }
        drop(rows);
        *removed.entry(DataCategory::DevStatsViews).or_default() +=
            self.shipped_views(person).await?.len() as u64;
        Ok(removed)
    }
}
