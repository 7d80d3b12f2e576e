//! When the ranking is computed. A *run* goes through the objects in the order of their ids, in several steps.

use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::Day;

/// We promise a ranking that is at most a minute old.
const INTERVAL: Duration = Duration::seconds(15);

/// For how long a reader can go on paging through a ranking.
pub const RANKING_LIFETIME: Duration = Duration::minutes(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RankingRun {
    /// It identifies the run.
    pub computed_at: OffsetDateTime,
    /// The day with which its windows end.
    pub day: Day,
    /// On a new day every object is ranked again. Otherwise only those that have changed are.
    pub ranks_all_objects: bool,
    /// The run has handled the objects up to this one.
    pub last_object: Uuid,
    pub is_published: bool,
}

impl RankingRun {
    /// The run that is unfinished, or else a new one if it is time for it.
    pub fn due(latest: Option<Self>, now: OffsetDateTime, today: Day) -> Option<Self> {
        let first = Self {
            computed_at: now,
            day: today,
            ranks_all_objects: true,
            last_object: Uuid::nil(),
            is_published: false,
        };
        match latest {
            None => Some(first),
            Some(latest) if !latest.is_published => Some(latest),
            Some(latest) if (now - latest.computed_at).abs() < INTERVAL => None,
            Some(latest) => Some(Self {
                // The times of the runs must grow, even if the clock was set back.
                computed_at: now.max(latest.computed_at + Duration::MICROSECOND),
                ranks_all_objects: latest.day != today,
                ..first
            }),
        }
    }
}
