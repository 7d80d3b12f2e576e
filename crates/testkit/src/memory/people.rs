//! Erasures. The use case is the real one, and only the storage is ours.

use async_trait::async_trait;
use domain_personal_data::{
    DataCategory, ErasedRows, Erasure, ErasureTime, PersonalDataStore, PersonalRows, Tombstone, TopicEnds,
};
use kernel::Fault;
use time::OffsetDateTime;
use uuid::Uuid;

use super::{MemoryDatabase, State};

impl State {
    fn erase_one_row(&mut self, person: Uuid, category: DataCategory, time: ErasureTime) -> usize {
        match category {
            DataCategory::Actions => {
                self.actions.extract_if(.., |_, action| action.user == person).take(1).count()
            }
            DataCategory::PopularityViews => {
                let own = self.popularity.views.iter().filter(|(_, view)| view.viewer.id() == Some(person));
                let ids = Vec::from_iter(own.map(|(&id, _)| id).take(1));
                self.write_popularity(time.at, async |writer| writer.erase_viewer(person, &ids).await);
                ids.len()
            }
            _ => 0,
        }
    }
}

#[async_trait]
impl PersonalDataStore for MemoryDatabase {
    async fn read(&self, _person: Uuid) -> Result<Box<dyn PersonalRows>, Fault> {
        Err(Fault::unavailable("the simulated database", "it has no export"))
    }

    async fn begin(&self, person: Uuid, now: OffsetDateTime) -> Result<Erasure, Fault> {
        Ok(Erasure { hash: person.into(), person: Some(person), begun_at: Some(now), restored: None })
    }

    /// It erases one row at a time, so that an erasure can be interrupted anywhere.
    async fn erase_some(
        &self,
        person: Uuid,
        categories: &[DataCategory],
        time: ErasureTime,
        _limit: u64,
    ) -> Result<Option<ErasedRows>, Fault> {
        self.transaction(|state| {
            categories.iter().find_map(|&category| {
                let count = state.erase_one_row(person, category, time) as u64;
                (count > 0).then_some(ErasedRows { category, count })
            })
        })
        .await
    }

    async fn mark(&self, person: Uuid, erased_at: OffsetDateTime) -> Result<(), Fault> {
        self.transaction(|state| {
            _ = state.tombstones.insert(person, Tombstone { erased_at, topic_ends: None })
        })
        .await
    }

    async fn finish(&self, erasure: &Erasure, topic_ends: Option<&TopicEnds>) -> Result<(), Fault> {
        self.transaction(|state| {
            state
                .tombstones
                .entry(erasure.hash.uuid())
                .and_modify(|tombstone| tombstone.topic_ends = topic_ends.cloned());
        })
        .await
    }
}
