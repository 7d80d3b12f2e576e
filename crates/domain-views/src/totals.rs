//! The values of a counter, and how they are added up.

use time::{Duration, OffsetDateTime};

use crate::{ObjectId, View};

/// The sum of some views. The default value stands for no views.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// The number of views.
    pub views: u64,
    /// The sum of their durations.
    pub duration: Duration,
    /// The time of the latest activity in any of the views.
    pub last_viewed_at: Option<OffsetDateTime>,
}

/// One object's totals, or what a batch adds to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counter {
    /// The object that was viewed.
    pub object: ObjectId,
    /// The sum of its views.
    pub totals: Totals,
}

impl Totals {
    /// Restores totals that were read from a store.
    pub fn new(views: u64, duration: Duration, last_viewed_at: OffsetDateTime) -> Self {
        Self { views, duration, last_viewed_at: Some(last_viewed_at) }
    }

    /// The totals of one view.
    pub fn of(view: &View) -> Self {
        Self::new(1, view.duration(), view.last_activity_at())
    }

    /// Adds two totals. This is associative and commutative, which is why neither the order of
    /// views nor the boundaries of batches matter.
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        Self {
            // INV-LVS-002: nothing subtracts, and `View::admit` rejects a negative duration.
            views: self.views + other.views,
            duration: self.duration + other.duration,
            // INV-LVS-004
            last_viewed_at: self.last_viewed_at.max(other.last_viewed_at),
        }
    }

    /// The mean duration of a view in seconds, or zero without views (INV-LVS-005).
    pub fn average_seconds(&self) -> f64 {
        match self.views {
            0 => 0.0,
            views => self.duration.as_seconds_f64() / views as f64,
        }
    }
}
