//! The ports through which a use case changes the figures. All their calls belong to one transaction, which the store
//! begins and commits around that use case.

use std::collections::BTreeMap;

use async_trait::async_trait;
use kernel::{AdjustedView, Fault};
use time::OffsetDateTime;
use uuid::Uuid;

use crate::{Calendar, DatedView, Day, DayFigures, NearbyDays, SignIn, ViewerLookup, WindowFigures};

/// Views by their ids.
pub type DatedViews = BTreeMap<Uuid, DatedView>;

#[derive(Clone, Copy, Debug)]
pub enum DatedViewFilter<'a> {
    Ids(&'a [Uuid]),
    /// Those of these ids that do not count, or whose viewer is awaited. For any other view, an event is a repeat.
    Unsettled(&'a [Uuid]),
    /// The anonymous views of each session that do not count for the viewer at the same position.
    Misplaced {
        sessions: &'a [Uuid],
        viewers: &'a [Uuid],
        limit: usize,
    },
    /// Those with a known viewer whose latest day is not after this one. It skips the locked ones.
    Expired {
        last_day: Day,
        limit: usize,
    },
}

#[async_trait]
pub trait ViewTable: Sync {
    /// Those of the views that the ledger holds, in the order of their ids.
    async fn ledger(&self, ids: &[Uuid]) -> Result<Vec<AdjustedView>, Fault>;

    async fn lock_views(&self, filter: DatedViewFilter<'_>) -> Result<DatedViews, Fault>;

    /// Stores those that are new, and returns their ids.
    async fn insert_views(&self, views: &DatedViews) -> Result<Vec<Uuid>, Fault>;

    async fn update_views(&self, views: &DatedViews) -> Result<(), Fault>;
}

#[async_trait]
pub trait SignInTable: Sync {
    /// It also queues each session that gets a user, so that its anonymous views follow.
    async fn add_sign_ins(&self, sign_ins: &[SignIn], calendar: &Calendar) -> Result<(), Fault>;

    /// It may leave out all but the one that [`SessionUsers`](crate::SessionUsers) would choose.
    async fn sign_ins_of(&self, sessions: &[Uuid]) -> Result<Vec<SignIn>, Fault>;
}

#[async_trait]
pub trait FigureTables: Sync {
    /// `objects` are sorted. One that has no figures yet gets empty ones.
    async fn lock_windows(
        &self,
        objects: &[Uuid],
        today: Day,
    ) -> Result<BTreeMap<Uuid, WindowFigures>, Fault>;

    /// The answer to each lookup, in their order.
    async fn nearby_days(&self, lookups: &[ViewerLookup]) -> Result<Vec<NearbyDays>, Fault>;

    /// Replaces windows that are locked, and adds to the days.
    async fn write_figures(
        &self,
        windows: &BTreeMap<Uuid, WindowFigures>,
        days: &BTreeMap<(Uuid, Day), DayFigures>,
    ) -> Result<(), Fault>;

    /// Sets [`Forgetting::old_viewer_added_at`](crate::Forgetting::old_viewer_added_at).
    async fn note_old_viewer(&self, now: OffsetDateTime) -> Result<(), Fault>;
}
