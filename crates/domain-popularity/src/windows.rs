//! The figures of the windows that end today.

use std::collections::BTreeMap;

use crate::{Day, Viewer};

/// A window includes today.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Window {
    Today,
    Last7Days,
    Last30Days,
}

impl Window {
    pub const ALL: [Self; 3] = [Self::Today, Self::Last7Days, Self::Last30Days];

    pub const fn days(self) -> i32 {
        match self {
            Self::Today => 1,
            Self::Last7Days => 7,
            Self::Last30Days => 30,
        }
    }

    /// How many end days [`WindowFigures`] keeps. They begin with yesterday, for an instance whose clock is
    /// behind. The last one is the last whose window includes tomorrow, since a producer's clock may be ahead.
    const fn end_days(self) -> usize {
        self.days() as usize + 2
    }

    /// Where its figures begin in [`WindowFigures::audiences`].
    const fn first_index(self) -> usize {
        match self {
            Self::Today => 0,
            Self::Last7Days => Self::Today.end_days(),
            Self::Last30Days => Self::Today.end_days() + Self::Last7Days.end_days(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Audience {
    pub views: i32,
    /// The number of distinct viewers.
    pub viewers: i32,
}

/// One object's figures in each window, for every day on which that window will end.
///
/// A view is added to the windows of the coming days in advance. So nothing has to be recomputed at midnight,
/// and reading a window costs the same for any number of viewers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WindowFigures {
    /// The earliest end day.
    pub first_day: Day,
    /// For each window, one entry for each end day. This layout is stored.
    pub audiences: [Audience; Self::LENGTH],
}

impl WindowFigures {
    pub const LENGTH: usize = Window::Last30Days.first_index() + Window::Last30Days.end_days();

    pub fn empty(today: Day) -> Self {
        Self { first_day: today + -1, audiences: [Audience::default(); Self::LENGTH] }
    }

    /// Counts one object's views afresh. Figures cannot go back by more than a day, but a new time zone can.
    pub fn count(today: Day, views: impl Iterator<Item = (Day, Viewer)>) -> Self {
        let mut figures = Self::empty(today);
        let mut days_by_viewer = BTreeMap::<_, Vec<Day>>::new();
        for (day, viewer) in views {
            figures.add(&[day], Audience { views: 1, viewers: viewer.is_the_view_itself().into() });
            if let Viewer::Known(id) = viewer {
                days_by_viewer.entry(id).or_default().push(day);
            }
        }
        days_by_viewer.values().for_each(|days| figures.add(days, Audience { views: 0, viewers: 1 }));
        figures
    }

    pub fn on(&self, today: Day, window: Window) -> Audience {
        match usize::try_from(today - self.first_day) {
            Ok(offset) if offset < window.end_days() => self.audiences[window.first_index() + offset],
            _ => Audience::default(),
        }
    }

    /// Drops the end days before yesterday, which makes room for later ones.
    #[must_use]
    pub fn advanced_to(&self, today: Day) -> Self {
        let mut advanced = Self::empty(today.max(self.first_day + 1));
        advanced.for_each(|window, end_day, audience| *audience = self.on(end_day, window));
        advanced
    }

    pub fn is_empty(&self) -> bool {
        self.audiences.iter().all(|audience| audience.views == 0)
    }

    /// Adds `change` to each window that includes any of `days`, once.
    pub(crate) fn add(&mut self, days: &[Day], change: Audience) {
        self.for_each(|window, end_day, audience| {
            if days.iter().any(|&day| (0..window.days()).contains(&(end_day - day))) {
                audience.views += change.views;
                audience.viewers += change.viewers;
            }
        });
    }

    fn for_each(&mut self, mut visit: impl FnMut(Window, Day, &mut Audience)) {
        for window in Window::ALL {
            for offset in 0..window.end_days() {
                visit(
                    window,
                    self.first_day + offset as i32,
                    &mut self.audiences[window.first_index() + offset],
                );
            }
        }
    }
}
