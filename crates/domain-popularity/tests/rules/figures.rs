//! The figures that are kept step by step equal a plain count of the views.

use std::collections::{BTreeMap, BTreeSet};

use domain_popularity::{
    Audience, CountedDay, DatedView, Day, DayFigures, NearbyDays, ViewChange, Viewer, ViewerLookup, Window,
    WindowFigures, tally, viewer_lookups,
};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use time::Duration;
use time::macros::date;
use uuid::Uuid;

const OBJECTS: [Uuid; 2] = [Uuid::from_u128(1), Uuid::from_u128(2)];

/// A view whose day is given as its age. An age of -1 is tomorrow.
#[derive(Clone, Copy, Debug)]
struct Sample {
    object: usize,
    age: i32,
    viewer: Option<u128>,
    is_counted: bool,
}

/// Some days pass, and then some views are added or replaced.
type Step = (i32, BTreeMap<u128, Sample>);

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let ages = prop_oneof![-1..3, -1..40];
    let sample = (0..OBJECTS.len(), ages, proptest::option::of(100..103_u128), prop::bool::weighted(0.8))
        .prop_map(|(object, age, viewer, is_counted)| Sample { object, age, viewer, is_counted });
    vec((prop_oneof![0..2, 0..35], btree_map(0..12_u128, sample, 0..6)), 1..8)
}

#[derive(Default)]
struct Store {
    views: BTreeMap<u128, DatedView>,
    windows: BTreeMap<Uuid, WindowFigures>,
    days: BTreeMap<(Uuid, Day), DayFigures>,
}

impl Store {
    fn write(&mut self, views: impl IntoIterator<Item = (u128, DatedView)>, today: Day) {
        let changes: Vec<_> = views
            .into_iter()
            .map(|(id, after)| ViewChange { before: self.views.insert(id, after), after })
            .collect();
        let changes = Vec::from_iter(changes.iter().flat_map(ViewChange::signed_views));
        for (view, _) in &changes {
            let figures = self.windows.entry(view.counted_day.object).or_insert(WindowFigures::empty(today));
            *figures = figures.advanced_to(today);
        }
        let answers = viewer_lookups(&changes).into_iter().map(|lookup| (lookup, self.nearby_days(lookup)));
        for (key, change) in tally(&changes, &Vec::from_iter(answers), &mut self.windows) {
            let figures = self.days.entry(key).or_default();
            figures.views += change.views;
            figures.viewers += change.viewers;
            figures.duration += change.duration;
        }
    }

    fn nearby_days(&self, lookup: ViewerLookup) -> NearbyDays {
        let own = self.views.values().filter(|view| {
            view.is_counted
                && view.viewer == Viewer::Known(lookup.viewer)
                && view.counted_day.object == lookup.object
        });
        let mut days = Vec::from_iter(own.map(|view| view.counted_day.day));
        days.sort();
        let (earlier, later) = days.split_at(days.partition_point(|&day| day <= lookup.day));
        earlier.iter().rev().take(lookup.limit as usize).chain(later.first()).copied().collect()
    }

    fn count(&self, object: Uuid, last_day: Day, days: i32) -> Audience {
        let mut views = self.views.clone();
        views.retain(|_, view| view.is_counted && view.counted_day.object == object);
        views.retain(|_, view| view.counted_day.day <= last_day && view.counted_day.day > last_day + -days);
        let viewers = BTreeSet::from_iter(views.iter().map(|(&id, view)| match view.viewer {
            Viewer::Known(viewer) => viewer.as_u128(),
            _ => id,
        }));
        Audience { views: views.len() as i32, viewers: viewers.len() as i32 }
    }
}

fn dated(sample: Sample, today: Day) -> DatedView {
    let counted_day =
        CountedDay { object: OBJECTS[sample.object], day: today + -sample.age, duration: Duration::SECOND };
    let viewer = sample.viewer.map_or(Viewer::Anonymous, |number| Viewer::Known(Uuid::from_u128(number)));
    DatedView {
        counted_day,
        is_counted: sample.is_counted,
        viewer,
        session: None,
        latest_day: counted_day.day,
    }
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn every_window_and_day_equals_a_count_while_views_change_and_days_pass(steps in steps()) {
        let mut store = Store::default();
        let mut today = Day::from(date!(2026-03-01));
        for (days_passed, samples) in steps {
            today = today + days_passed;
            store.write(samples.into_iter().map(|(id, sample)| (id, dated(sample, today))), today);
            for (object, window) in OBJECTS.into_iter().flat_map(|object| Window::ALL.map(|window| (object, window))) {
                let kept = store.windows.get(&object).map(|figures| figures.on(today, window)).unwrap_or_default();
                prop_assert_eq!(kept, store.count(object, today, window.days()), "{:?}", window);

                let own = store.views.values().filter(|view| view.is_counted && view.counted_day.object == object);
                let afresh = WindowFigures::count(today + -2, own.map(|view| (view.counted_day.day, view.viewer)));
                prop_assert_eq!(afresh.on(today + -2, window), store.count(object, today + -2, window.days()));
            }
        }
        for (&(object, day), &figures) in &store.days {
            let Audience { views, viewers } = store.count(object, day, 1);
            let expected = DayFigures { views: views.into(), viewers: viewers.into(), duration: Duration::SECOND * views };
            prop_assert_eq!(figures, expected);
        }
    }
}

#[test]
fn a_void_on_a_day_with_forgotten_viewers_caps_them_and_its_undoing_restores_them() {
    let today = Day::from(date!(2026 - 03 - 01));
    let view_by =
        |viewer| dated(Sample { object: 0, age: 35, viewer: Some(viewer), is_counted: true }, today);
    let mut store = Store::default();
    store.write([(1, view_by(100)), (2, view_by(101)), (3, view_by(101))], today);
    store.views.values_mut().for_each(|view| view.viewer = Viewer::Forgotten);

    let mut place = |from_ledger| {
        store.write([2, 3].map(|id| (id, store.views[&id].after_ledger_change(from_ledger))), today);
        let figures = store.days[&(OBJECTS[0], today + -35)].capped();
        (figures.views, figures.viewers)
    };
    assert_eq!(place(None), (1, 1));
    assert_eq!(place(Some(view_by(101))), (3, 2));
}

#[test]
fn a_view_leaves_the_figures_with_its_thirtieth_day() {
    let today = crate::today();
    let figures = WindowFigures::count(today, [(today, Viewer::Anonymous)].into_iter());
    // The figures begin with yesterday, for an instance whose clock is behind.
    let is_empty_after = |days| figures.advanced_to(today + days).is_empty();
    assert_eq!([0, 30, 31].map(is_empty_after), [false, false, true]);
}

#[test]
fn the_stored_layout_has_the_three_windows_one_after_the_other() {
    let today = crate::today();
    let figures = WindowFigures::count(today, [(today, Viewer::Anonymous)].into_iter());
    let views = String::from_iter(figures.audiences.map(|audience| audience.views.to_string()));
    assert_eq!(views, ["010", "011111110", "01111111111111111111111111111110"].concat());
}
