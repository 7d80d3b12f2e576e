use std::collections::BTreeMap;

use domain_personal_data::{DataCategory, ErasureStep, ErasureTime, erasure_plan};
use kernel::Fault;
use uuid::Uuid;

use super::PersonalData;

/// The number of rows in each category. It leaves out what an earlier, interrupted erasure has removed.
pub type ErasureReport = BTreeMap<DataCategory, u64>;

pub struct Erased {
    pub removed: ErasureReport,
    /// Whether ClickHouse may still hold the person. The erasure is queued for it then.
    pub is_pending: bool,
}

impl PersonalData {
    /// It can be interrupted at any point. A repeat then goes on where it stopped.
    pub async fn erase(&self, person: Uuid) -> Result<Erased, Fault> {
        let mut removed = ErasureReport::new();
        if let Some(dev_stats) = &self.dev_stats {
            removed.extend(
                dev_stats.count_views_of(person).await.map(|count| (DataCategory::DevStatsViews, count)),
            );
        }
        for step in erasure_plan() {
            match step {
                ErasureStep::Mark => self.store.mark(person, self.clock.now()).await?,
                ErasureStep::Erase(category) => {
                    let time = ErasureTime { at: self.clock.now(), is_repeat: false };
                    *removed.entry(category).or_default() +=
                        self.erase_category(person, category, time).await?;
                }
            }
        }
        self.store.finish(person, self.topic_ends().await.as_ref()).await?;
        let is_pending = match &self.dev_stats {
            Some(dev_stats) => !dev_stats.hurry_erasure(person).await,
            None => false,
        };
        Ok(Erased { removed, is_pending })
    }

    pub(super) async fn erase_category(
        &self,
        person: Uuid,
        category: DataCategory,
        time: ErasureTime,
    ) -> Result<u64, Fault> {
        let mut count = 0;
        loop {
            let erased = self.store.erase_some(person, category, time).await?;
            count += erased.count;
            if !erased.has_more {
                return Ok(count);
            }
        }
    }

    /// What [`erase`](Self::erase) would remove.
    pub async fn preview_erasure(&self, person: Uuid) -> Result<ErasureReport, Fault> {
        let mut rows = self.store.read(person).await?;
        let mut removed = ErasureReport::new();
        for &category in DataCategory::ALL {
            let count = removed.entry(category).or_default();
            while let Some(page) = rows.next(category).await? {
                *count += page.len() as u64;
            }
        }
        drop(rows);
        *removed.entry(DataCategory::DevStatsViews).or_default() +=
            self.shipped_views(person).await?.len() as u64;
        Ok(removed)
    }
}
