//! Popularity and erasure. The rules are the real ones, and only the storage is ours.

use std::collections::BTreeMap;

use async_trait::async_trait;
use domain_personal_data::{
    DataCategory, ErasedRows, Erasure, ErasureTime, PersonalDataStore, PersonalRows, Tombstone, TopicEnds,
};
use domain_popularity::{
    Calendar, DatedView, Day, ViewChange, Viewer, ViewerLookup, WindowFigures, tally, viewer_lookups,
};
use domain_views::{AdjustedView, View};
use kernel::Fault;
use time::OffsetDateTime;
use usecases::popularity::{ViewerOfView, date_views};
use uuid::Uuid;

use super::database::Apply;
use super::{MemoryDatabase, State};

impl Apply for ViewerOfView {
    fn apply(state: &mut State, events: &[Self]) -> usize {
        let unadjusted = |&view: &View| AdjustedView { counted: view.into(), adjusted: Some(view.into()) };
        let ledger = Vec::from_iter(state.ledger.values().map(unadjusted));
        let dated = date_views(events, &ledger, &state.tombstones, &Calendar::default());
        let after_event = |(id, view): (Uuid, DatedView)| match state.dated_views.get(&id) {
            Some(stored) => (id, stored.after_event(view, dated.after_erasure.contains(&id))),
            None => (id, view),
        };
        let views = dated.views.into_iter().map(after_event).collect();
        state.store_dated_views(views)
    }
}

impl State {
    fn store_dated_views(&mut self, views: Vec<(Uuid, DatedView)>) -> usize {
        let store = |(id, after)| ViewChange { before: self.dated_views.insert(id, after), after };
        let changes =
            Vec::from_iter(views.into_iter().map(store).filter(|change| change.before != Some(change.after)));
        let answers = Vec::from_iter(
            viewer_lookups(&changes).into_iter().map(|lookup| (lookup, self.nearby_days(lookup))),
        );
        let empty = |view: &DatedView| (view.counted_day.object, WindowFigures::empty(view.counted_day.day));
        for (key, change) in
            tally(&changes, &answers, &mut BTreeMap::from_iter(self.dated_views.values().map(empty)))
        {
            let figures = self.days.entry(key).or_default();
            figures.views += change.views;
            figures.viewers += change.viewers;
        }
        changes.len()
    }

    fn erase_one_row(&mut self, person: Uuid, category: DataCategory, time: ErasureTime) -> usize {
        match category {
            DataCategory::Actions => {
                self.actions.extract_if(.., |_, action| action.user == person).take(1).count()
            }
            DataCategory::PopularityViews => {
                let today = Calendar::default().day_of(time.at);
                let own = self.dated_views.iter().find(|(_, view)| view.viewer == Viewer::Known(person));
                self.store_dated_views(Vec::from_iter(own.map(|(&id, view)| (id, view.erased(today)))))
            }
            _ => 0,
        }
    }

    fn nearby_days(&self, lookup: ViewerLookup) -> Vec<Day> {
        let own = self
            .dated_views
            .values()
            .filter(|view| view.is_counted && view.viewer == Viewer::Known(lookup.viewer));
        let mut days = Vec::from_iter(
            own.filter(|view| view.counted_day.object == lookup.object).map(|view| view.counted_day.day),
        );
        days.sort();
        let (until, after) = days.split_at(days.partition_point(|&day| day <= lookup.day));
        until.iter().rev().take(lookup.limit as usize).chain(after.first()).copied().collect()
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
    ) -> Result<Option<ErasedRows>, Fault> {
        self.transaction(|state| {
            categories.iter().find_map(|&category| {
                let count = state.erase_one_row(person, category, time) as u64;
                (count > 0).then_some(ErasedRows { category, count, has_more: true })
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
