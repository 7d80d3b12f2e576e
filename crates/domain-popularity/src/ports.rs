mod tables;

use async_trait::async_trait;
use kernel::{Fault, Page, PageRequest};
use time::OffsetDateTime;
use uuid::Uuid;

pub use self::tables::*;
use crate::{Audience, Calendar, Day, DayFigures, DayRange, Window, WindowFigures};

/// The background work. Each method is one transaction, and any number of instances may call it. Those with a
/// `limit` do nothing until a calendar is stored, and return whether more work is waiting.
#[async_trait]
pub trait PopularityStore: Send + Sync {
    /// Stores the calendar unless one is stored already, and returns the stored one.
    async fn adopt_calendar(&self, calendar: &Calendar) -> Result<Calendar, Fault>;

    /// Replaces the calendar, and queues every view so that it moves to its new day.
    async fn change_calendar(&self, calendar: &Calendar, now: OffsetDateTime) -> Result<(), Fault>;

    /// Makes some queued views agree with the adjusted ledger, and the anonymous views of some queued sessions with
    /// their users.
    async fn follow_queue(&self, now: OffsetDateTime, limit: usize) -> Result<bool, Fault>;

    /// Works on the ranking that is due, and publishes it when it is complete.
    async fn rank(&self, now: OffsetDateTime, limit: usize) -> Result<bool, Fault>;

    /// Forgets some of the viewers that [`Forgetting`](crate::Forgetting) lets go.
    async fn forget_viewers(&self, caught_up_at: OffsetDateTime, limit: usize) -> Result<bool, Fault>;
}

pub struct ObjectWindows {
    pub object: Uuid,
    pub figures: Option<WindowFigures>,
    pub viewing_now: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RankedObject {
    pub object: Uuid,
    pub audience: Audience,
}

/// It is sorted by viewers, then views, then id.
pub struct RankingPage {
    pub computed_at: OffsetDateTime,
    pub page: Page<RankedObject>,
}

#[async_trait]
pub trait PopularityReader: Send + Sync {
    /// It is `None` until the consumer has first run.
    async fn calendar(&self) -> Result<Option<Calendar>, Fault>;

    /// Those of `objects` that have figures or viewers, in any order. An open view counts as viewing if it was
    /// active at or after `active_since`. The calendar comes along, to save a round trip.
    async fn windows(
        &self,
        objects: &[Uuid],
        active_since: OffsetDateTime,
    ) -> Result<(Option<Calendar>, Vec<ObjectWindows>), Fault>;

    /// The days of the range that have figures.
    async fn days(&self, object: Uuid, range: DayRange) -> Result<Vec<(Day, DayFigures)>, Fault>;

    /// The first page comes from the latest ranking, and each later page from the same one. Returns `None` if
    /// there is no ranking yet, or if the page's ranking has been deleted.
    async fn ranking(
        &self,
        window: Window,
        by: RankedBy,
        page: PageRequest,
    ) -> Result<Option<RankingPage>, Fault>;
}

/// The figure that a ranking is sorted by. The other one breaks ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RankedBy {
    Viewers,
    Views,
}
