//! Turns changes of views into changes of figures.

use std::collections::BTreeMap;

use time::Duration;
use uuid::Uuid;

use crate::{Audience, CountedDay, DatedView, Day, Viewer, WindowFigures};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ViewChange {
    /// It is `None` for a new view.
    pub before: Option<DatedView>,
    pub after: DatedView,
}

/// A view that is taken out of the figures, with -1, or put in, with 1.
pub type SignedView = (DatedView, i32);

impl ViewChange {
    pub fn signed_views(&self) -> impl Iterator<Item = SignedView> + use<> {
        let sides = self.before.map(|view| (view, -1)).into_iter().chain([(self.after, 1)]);
        sides.filter(|(view, _)| view.is_counted)
    }
}

/// A day on which a known viewer's views of an object have changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ViewerLookup {
    pub viewer: Uuid,
    pub object: Uuid,
    pub day: Day,
    /// It is one more than the day has gained, which shows whether the day had a view before.
    pub limit: i64,
}

/// The answer to a [`ViewerLookup`]: the days of the viewer's counted views of that object, after the changes. It
/// has the last `limit` views up to that day, latest first, and then the first view after it.
///
/// Whether a window gains or loses the viewer depends only on these nearest views. So the cost of a change does
/// not grow with the viewer's history.
pub type NearbyDays = Vec<Day>;

/// What [`tally`] must know about the stored views.
pub fn viewer_lookups(changes: &[SignedView]) -> Vec<ViewerLookup> {
    let mut gains = BTreeMap::<_, i64>::new();
    for &(view, sign) in changes {
        if let Viewer::Known(viewer) = view.viewer {
            *gains.entry((viewer, view.counted_day.object, view.counted_day.day)).or_default() +=
                i64::from(sign);
        }
    }
    let changed = gains.into_iter().filter(|&(_, gain)| gain != 0);
    changed
        .map(|((viewer, object, day), gain)| ViewerLookup { viewer, object, day, limit: gain.max(0) + 1 })
        .collect()
}

/// One object's figures on one day, or a change of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DayFigures {
    pub views: i64,
    pub viewers: i64,
    pub duration: Duration,
}

impl DayFigures {
    /// The figures to report. When the views of a day with forgotten viewers are voided, the stored number of
    /// viewers stays, so that an undoing can restore it. So it must be capped here.
    #[must_use]
    pub fn capped(self) -> Self {
        Self { viewers: self.viewers.max(1).min(self.views), ..self }
    }
}

/// The views of one viewer on one day.
#[derive(Clone, Copy, Default)]
struct Presence {
    after: i64,
    change: i64,
}

/// Applies the changes to `windows`, and returns the change of each object's days.
///
/// `windows` must have every object of the changes, and `answers` each of the [`viewer_lookups`].
pub fn tally(
    changes: &[SignedView],
    answers: &[(ViewerLookup, NearbyDays)],
    windows: &mut BTreeMap<Uuid, WindowFigures>,
) -> BTreeMap<(Uuid, Day), DayFigures> {
    let mut days = BTreeMap::<_, DayFigures>::new();
    let mut presences = BTreeMap::<(Uuid, Uuid), BTreeMap<Day, Presence>>::new();
    let mut add_to_windows = |object, days: &[Day], change| {
        windows.get_mut(&object).expect("the caller passes every object").add(days, change);
    };

    for &(view, sign) in changes {
        let CountedDay { object, day, duration } = view.counted_day;
        let viewers = if view.viewer.is_the_view_itself() { sign } else { 0 };
        add_to_windows(object, &[day], Audience { views: sign, viewers });

        let figures = days.entry((object, day)).or_default();
        figures.views += i64::from(sign);
        figures.viewers += i64::from(viewers);
        figures.duration += duration * sign;

        if let Viewer::Known(viewer) = view.viewer {
            presences.entry((object, viewer)).or_default().entry(day).or_default().change += i64::from(sign);
        }
    }
    for (lookup, nearby_days) in answers {
        let by_day = presences.entry((lookup.object, lookup.viewer)).or_default();
        for same_day in nearby_days.chunk_by(|left, right| left == right) {
            // Two lookups may find the same views.
            let presence = by_day.entry(same_day[0]).or_default();
            presence.after = presence.after.max(same_day.len() as i64);
        }
    }

    // A known viewer is taken out with the days that it had before, and put in with those that it has now.
    for ((object, _viewer), by_day) in presences {
        let days_before = days_where(&by_day, |presence| presence.after > presence.change);
        let days_after = days_where(&by_day, |presence| presence.after > 0);
        if days_before == days_after {
            continue;
        }
        add_to_windows(object, &days_before, Audience { views: 0, viewers: -1 });
        add_to_windows(object, &days_after, Audience { views: 0, viewers: 1 });
        for day in by_day.into_keys() {
            let change = i64::from(days_after.contains(&day)) - i64::from(days_before.contains(&day));
            if change != 0 {
                days.entry((object, day)).or_default().viewers += change;
            }
        }
    }
    days
}

fn days_where(by_day: &BTreeMap<Day, Presence>, condition: impl Fn(Presence) -> bool) -> Vec<Day> {
    by_day.iter().filter(|&(_, &presence)| condition(presence)).map(|(&day, _)| day).collect()
}
