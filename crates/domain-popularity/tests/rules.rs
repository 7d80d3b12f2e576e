//! The figures that are kept step by step equal a plain count of the views.
#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};

use domain_popularity::{
    Audience, BadRange, Calendar, CountedDay, DatedView, Day, DayFigures, DayRange, Forgetting, NearbyDays,
    RankingRun, SessionUsers, SignIn, StatedId, ViewChange, Viewer, ViewerLookup, Window, WindowFigures,
    tally, viewer_lookups,
};
use kernel::{AdjustedView, ViewValues};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use time::macros::{date, datetime};
use time::{Duration, OffsetDateTime};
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
        for (view, _) in changes.iter().flat_map(ViewChange::signed_views) {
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
fn a_day_follows_the_zone_through_midnight_and_a_change_of_clocks() {
    let auckland = Calendar { zone: "pacific/auckland".parse().unwrap() };
    assert_eq!(auckland.zone.to_string(), "Pacific/Auckland");
    // On 5 April 2026 the clocks go back from UTC+13 to UTC+12, so that day has 25 hours.
    for (time, date) in [
        (datetime!(2026-04-04 10:59:59 UTC), date!(2026 - 04 - 04)),
        (datetime!(2026-04-04 11:00:00 UTC), date!(2026 - 04 - 05)),
        (datetime!(2026-04-05 11:59:59 UTC), date!(2026 - 04 - 05)),
        (datetime!(2026-04-05 12:00:00 UTC), date!(2026 - 04 - 06)),
    ] {
        assert_eq!(auckland.day_of(time).date(), date, "{time}");
    }
}

#[test]
fn a_range_has_30_days_by_default_and_366_at_most() {
    let today = Day::from(date!(2026 - 03 - 01));
    assert_eq!(DayRange::new(None, None, today), Ok(DayRange { first: today + -29, last: today }));
    assert_eq!(DayRange::new(Some(today + -365), None, today).unwrap().days().count(), 366);
    assert_eq!(DayRange::new(Some(today + -366), None, today), Err(BadRange::TooLong(367)));
    assert_eq!(DayRange::new(Some(today), Some(today + -1), today), Err(BadRange::Backwards));
}

const NOW: OffsetDateTime = datetime!(2026-03-01 12:00 UTC);

/// Something that can happen to a stored view.
#[derive(Clone, Copy, Debug)]
enum Change {
    /// Its event is read again, and names this viewer.
    Repeat(u128),
    /// The ledger now has it so many days ago, or has lost it.
    Ledger(Option<i64>, bool),
}

fn changes() -> impl Strategy<Value = Vec<Change>> {
    let ledger = (proptest::option::of(0..60_i64), any::<bool>())
        .prop_map(|(age, is_void)| Change::Ledger(age, is_void));
    vec(prop_oneof![(100..103_u128).prop_map(Change::Repeat), ledger], 0..8)
}

fn in_ledger(age: i64, is_void: bool, viewer: Viewer) -> DatedView {
    let counted = ViewValues {
        id: Uuid::max().into(),
        object: OBJECTS[0].into(),
        duration: Duration::SECOND,
        last_activity_at: NOW,
    };
    let amended = ViewValues { last_activity_at: NOW - Duration::days(age), ..counted };
    let view = AdjustedView { counted, adjusted: (!is_void).then_some(amended) };
    DatedView::new(view, viewer, &Calendar::default())
}

fn apply(view: DatedView, change: Change) -> DatedView {
    match change {
        Change::Repeat(viewer) => {
            view.after_event(in_ledger(0, false, Viewer::Known(Uuid::from_u128(viewer))), false)
        }
        Change::Ledger(age, is_void) => {
            view.after_ledger_change(age.map(|age| in_ledger(age, is_void, Viewer::Awaited)))
        }
    }
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn a_session_belongs_to_its_earliest_user_in_any_order(seconds in vec(0..1000_i64, 0..4)) {
        let session = Uuid::max();
        let sign_in = |&second: &i64| SignIn { viewed_at: NOW + Duration::seconds(second), user: Uuid::from_u128(second as u128), session };
        let view = DatedView { session: Some(session), ..in_ledger(0, false, Viewer::Known(session)) };
        let after = SessionUsers::of(seconds.iter().map(sign_in)).apply(view);
        prop_assert_eq!(after.viewer, Viewer::Known(seconds.iter().min().map_or(session, |second| sign_in(second).user)));
        prop_assert_eq!(SessionUsers::default().apply(after), view);
        prop_assert_eq!(after.forgotten().session, None);
    }

    #[test]
    fn no_repeat_or_adjustment_changes_the_viewer(changes in changes()) {
        let viewer = Viewer::Known(Uuid::max());
        prop_assert_eq!(changes.into_iter().fold(in_ledger(0, false, viewer), apply).viewer, viewer);
    }

    #[test]
    fn an_erased_view_never_counts_again_whatever_came_before(before in changes(), after in changes()) {
        let view = before.into_iter().fold(in_ledger(0, false, Viewer::Known(Uuid::max())), apply);
        let view = after.into_iter().fold(view.erased(Calendar::default().day_of(NOW)), apply);
        prop_assert_eq!((view.is_counted, view.viewer), (false, Viewer::Erased));
    }

    #[test]
    fn viewers_are_forgotten_only_for_days_that_no_window_had_when_the_consumer_caught_up(
        added_ago in proptest::option::of(-100..100_i64),
        finished_hours_ago in 0..48_i64,
    ) {
        let forgetting = Forgetting {
            old_viewer_added_at: added_ago.map(|seconds| NOW - Duration::seconds(seconds)),
            finished_at: NOW - Duration::hours(finished_hours_ago),
        };
        let may_forget = added_ago.is_none_or(|seconds| seconds > 30) || finished_hours_ago > 24;
        let last_day = forgetting.last_day(NOW, &Calendar::default()).map(Day::date);
        prop_assert_eq!(last_day, may_forget.then_some(date!(2026 - 01 - 30)));
    }

    #[test]
    fn a_ranking_is_later_than_the_last_one_and_whole_on_a_new_day(seconds in -99_999..99_999_i64) {
        let calendar = Calendar::default();
        let first = RankingRun::due(None, NOW, calendar.day_of(NOW)).unwrap();
        let now = NOW + Duration::seconds(seconds);
        prop_assert_eq!(RankingRun::due(Some(first), now, calendar.day_of(now)), Some(first));

        let next = RankingRun::due(Some(RankingRun { is_published: true, ..first }), now, calendar.day_of(now));
        prop_assert_eq!(next.is_some(), seconds.abs() >= 15);
        prop_assert!(next.is_none_or(|run| run.computed_at > NOW && run.ranks_all_objects == (now.date() != NOW.date())));
    }
}

#[test]
fn the_viewer_is_the_user_or_else_the_session() {
    let [user, session] = [1, 2].map(Uuid::from_u128);
    assert_eq!(Viewer::of(StatedId::Id(user), StatedId::Id(session)), Viewer::Known(user));
    assert_eq!(Viewer::of(StatedId::Missing, StatedId::Id(session)), Viewer::Known(session));
    assert_eq!(Viewer::of(StatedId::Unreadable, StatedId::Id(session)), Viewer::Anonymous);
    assert_eq!(Viewer::of(StatedId::Missing, StatedId::Missing), Viewer::Anonymous);
}
