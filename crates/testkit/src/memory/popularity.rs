//! The tables of popularity.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use async_trait::async_trait;
use domain_popularity::{
    Calendar, DatedView, DatedViewFilter, DatedViews, Day, DayFigures, FigureTables, NearbyDays, SignIn,
    SignInTable, ViewTable, Viewer, ViewerLookup, WindowFigures,
};
use futures_util::FutureExt;
use kernel::{AdjustedView, Fault};
use time::OffsetDateTime;
use usecases::popularity::{PopularityWriter, ViewerOfView};
use uuid::Uuid;

use super::State;
use super::database::Apply;

#[derive(Clone, Debug, Default)]
pub struct PopularityState {
    pub(super) views: DatedViews,
    sign_ins: Vec<SignIn>,
    windows: BTreeMap<Uuid, WindowFigures>,
    pub days: BTreeMap<(Uuid, Day), DayFigures>,
}

pub(super) struct Tables<'a>(Mutex<&'a mut State>);

impl<'a> Tables<'a> {
    fn state(&self) -> MutexGuard<'_, &'a mut State> {
        self.0.lock().unwrap()
    }
}

impl State {
    pub(super) fn write_popularity<T>(
        &mut self,
        now: OffsetDateTime,
        write: impl AsyncFnOnce(PopularityWriter<'_, Tables<'_>>) -> Result<T, Fault>,
    ) -> T {
        let writer =
            PopularityWriter { tables: &Tables(Mutex::new(self)), calendar: Calendar::default(), now };
        write(writer).now_or_never().expect("these tables never wait").unwrap()
    }
}

impl Apply for ViewerOfView {
    fn apply(state: &mut State, events: &[Self]) -> usize {
        let Some(first) = events.first() else { return 0 };
        let tombstones = state.tombstones.clone();
        state.write_popularity(first.read_at, async |writer| writer.add_events(events, &tombstones).await)
    }
}

#[async_trait]
impl ViewTable for Tables<'_> {
    async fn ledger(&self, ids: &[Uuid]) -> Result<Vec<AdjustedView>, Fault> {
        let state = self.state();
        let wanted = state.ledger.values().filter(|view| ids.contains(&view.id().uuid()));
        Ok(wanted.map(|&view| AdjustedView { counted: view.into(), adjusted: Some(view.into()) }).collect())
    }

    async fn lock_views(&self, filter: DatedViewFilter<'_>) -> Result<DatedViews, Fault> {
        let matches = |(id, view): &(Uuid, DatedView)| match filter {
            DatedViewFilter::Ids(ids) => ids.contains(id),
            DatedViewFilter::Unsettled(ids) => {
                ids.contains(id) && (view.viewer == Viewer::Awaited || !view.is_counted)
            }
            DatedViewFilter::Misplaced { sessions, viewers, .. } => {
                std::iter::zip(sessions, viewers).any(|(&session, &viewer)| {
                    view.session == Some(session) && view.viewer != Viewer::Known(viewer)
                })
            }
            DatedViewFilter::Expired { last_day, .. } => {
                view.viewer.id().is_some() && view.latest_day <= last_day
            }
        };
        let limit = match filter {
            DatedViewFilter::Misplaced { limit, .. } | DatedViewFilter::Expired { limit, .. } => limit,
            _ => usize::MAX,
        };
        Ok(self.state().popularity.views.clone().into_iter().filter(matches).take(limit).collect())
    }

    async fn insert_views(&self, views: &DatedViews) -> Result<Vec<Uuid>, Fault> {
        let stored = &mut self.state().popularity.views;
        let new_ids = Vec::from_iter(views.keys().copied().filter(|id| !stored.contains_key(id)));
        stored.extend(new_ids.iter().map(|id| (id, &views[id])));
        Ok(new_ids)
    }

    async fn update_views(&self, views: &DatedViews) -> Result<(), Fault> {
        self.state().popularity.views.extend(views);
        Ok(())
    }
}

#[async_trait]
impl SignInTable for Tables<'_> {
    async fn add_sign_ins(&self, sign_ins: &[SignIn], _: &Calendar) -> Result<(), Fault> {
        self.state().popularity.sign_ins.extend(sign_ins);
        Ok(())
    }

    async fn sign_ins_of(&self, sessions: &[Uuid]) -> Result<Vec<SignIn>, Fault> {
        let state = self.state();
        Ok(state
            .popularity
            .sign_ins
            .iter()
            .copied()
            .filter(|sign_in| sessions.contains(&sign_in.session))
            .collect())
    }
}

#[async_trait]
impl FigureTables for Tables<'_> {
    async fn lock_windows(
        &self,
        objects: &[Uuid],
        today: Day,
    ) -> Result<BTreeMap<Uuid, WindowFigures>, Fault> {
        let stored = &self.state().popularity.windows;
        let figures_of = |object| stored.get(object).cloned().unwrap_or(WindowFigures::empty(today));
        Ok(objects.iter().map(|object| (*object, figures_of(object))).collect())
    }

    async fn nearby_days(&self, lookups: &[ViewerLookup]) -> Result<Vec<NearbyDays>, Fault> {
        let views = &self.state().popularity.views;
        let answer = |lookup: &ViewerLookup| {
            let own =
                views.values().filter(|view| view.is_counted && view.viewer == Viewer::Known(lookup.viewer));
            let of_object =
                own.map(|view| view.counted_day).filter(|counted| counted.object == lookup.object);
            let mut days = Vec::from_iter(of_object.map(|counted| counted.day));
            days.sort();
            let (until, after) = days.split_at(days.partition_point(|&day| day <= lookup.day));
            until.iter().rev().take(lookup.limit as usize).chain(after.first()).copied().collect()
        };
        Ok(lookups.iter().map(answer).collect())
    }

    async fn write_figures(
        &self,
        windows: &BTreeMap<Uuid, WindowFigures>,
        days: &BTreeMap<(Uuid, Day), DayFigures>,
    ) -> Result<(), Fault> {
        let stored = &mut self.state().popularity;
        stored.windows.extend(windows.clone());
        for (&key, change) in days {
            let figures = stored.days.entry(key).or_default();
            figures.views += change.views;
            figures.viewers += change.viewers;
        }
        Ok(())
    }

    /// This store forgets no viewer, so it has no use for the time.
    async fn note_old_viewer(&self, _: OffsetDateTime) -> Result<(), Fault> {
        Ok(())
    }
}
