use std::cmp::Reverse;

use async_trait::async_trait;
use domain_views::{
    Counter, CounterExport, CounterOrder, CounterReader, Cursor, ExportedCounter, Fault, ObjectId, Page,
    PageRequest, View, distinct, fold,
};
use time::OffsetDateTime;

use super::database::Apply;
use super::{MemoryDatabase, State};

impl Apply for View {
    fn apply(state: &mut State, views: &[View]) -> usize {
        state.arrived.extend(views);
        let mut views = distinct(views);
        views.retain(|view| !state.ledger.contains_key(&view.id()));
        state.ledger.extend(views.iter().map(|view| (view.id(), *view)));
        let new = views.len();
        for delta in fold(views) {
            let totals = state.counters.entry(delta.object).or_default();
            *totals = totals.plus(delta.totals);
        }
        new
    }
}

impl State {
    pub fn all_counters(&self) -> impl Iterator<Item = Counter> {
        self.counters.iter().map(|(&object, &totals)| Counter { object, totals })
    }
}

#[async_trait]
impl CounterReader for MemoryDatabase {
    async fn find(&self, objects: &[ObjectId]) -> Result<Vec<Counter>, Fault> {
        self.transaction(|state| {
            state.all_counters().filter(|counter| objects.contains(&counter.object)).collect()
        })
        .await
    }

    async fn rank(&self, order: CounterOrder, page: PageRequest) -> Result<Page<Counter>, Fault> {
        let key = |Cursor { at, number, id }| match order {
            CounterOrder::Recent => (Reverse(at.unix_timestamp_nanos()), id),
            CounterOrder::Views => (Reverse(number.into()), id),
        };
        let mut counters: Vec<_> = self.transaction(|state| state.all_counters().collect()).await?;
        counters
            .retain(|counter| counter.totals.views > 0 && Some(key(cursor(counter))) > page.after.map(key));
        counters.sort_by_key(|counter| key(cursor(counter)));
        Ok(page.cut(counters, cursor))
    }

    /// This store does not record when a counter changed, so every pass is a complete one.
    async fn export(
        &self,
        _since: Option<OffsetDateTime>,
        page: PageRequest,
    ) -> Result<CounterExport, Fault> {
        let updated_at = OffsetDateTime::UNIX_EPOCH;
        let mut counters: Vec<_> = self.transaction(|state| state.all_counters().collect()).await?;
        counters.retain(|counter| Some(counter.object.uuid()) > page.after.map(|after| after.id));
        let exported = counters.into_iter().map(|counter| ExportedCounter { counter, updated_at }).collect();
        let page = page.cut(exported, |exported| cursor(&exported.counter));
        Ok(CounterExport { page, next_updated_since: updated_at })
    }
}

fn cursor(Counter { object, totals }: &Counter) -> Cursor {
    let at = totals.last_viewed_at.unwrap_or(OffsetDateTime::UNIX_EPOCH);
    Cursor { at, number: totals.views.cast_signed(), id: object.uuid() }
}
