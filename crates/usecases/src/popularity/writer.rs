//! Every way in which the figures change. Each first changes some views, and then tallies those changes.

use std::collections::HashMap;

use domain_personal_data::Tombstone;
use domain_popularity::{
    Calendar, DatedView, DatedViewFilter, DatedViews, Day, FigureTables, Forgetting, SessionUsers,
    SignInTable, SignedView, ViewChange, ViewTable, Viewer, tally, viewer_lookups,
};
use itertools::Itertools;
use kernel::Fault;
use time::OffsetDateTime;
use uuid::Uuid;

use super::ViewerOfView;
use super::dating::{DatedEvents, date_views};

/// The figures of an object take far more memory than a view, so a batch is tallied in parts of about this size.
const VIEWS_PER_TALLY: usize = 2000;

/// The store makes one for a transaction, in which it calls one of the methods.
pub struct PopularityWriter<'a, Tables> {
    pub tables: &'a Tables,
    pub calendar: Calendar,
    pub now: OffsetDateTime,
}

impl<Tables: ViewTable + SignInTable + FigureTables> PopularityWriter<'_, Tables> {
    /// A batch of the consumer. `tombstones` must have those of its viewers. Returns how many views have changed.
    pub async fn add_events(
        &self,
        events: &[ViewerOfView],
        tombstones: &HashMap<Uuid, Tombstone>,
    ) -> Result<usize, Fault> {
        let ids = Vec::from_iter(events.iter().map(|event| event.view.id().uuid()));
        let ledger = self.tables.ledger(&ids).await?;
        let DatedEvents { mut views, after_erasure, mut sign_ins } =
            date_views(events, &ledger, tombstones, &self.calendar);

        let session_users = self.session_users(&views).await?;
        views.values_mut().for_each(|view| *view = session_users.apply(*view));
        let mut changes = self.insert(&mut views).await?;

        // The queue may have brought a view in before its event, or taken out a view that the ledger had lost.
        if !views.is_empty() {
            let ids = Vec::from_iter(views.keys().copied());
            let stored = self.tables.lock_views(DatedViewFilter::Unsettled(&ids)).await?;
            let after_event = |id, view: DatedView| view.after_event(views[&id], after_erasure.contains(&id));
            changes.extend(self.update(&stored, after_event).await?);
            // A repeat does not name the viewer, so it ties no session to a user.
            sign_ins.retain(|id, _| {
                let is_new = !views.contains_key(id);
                is_new || stored.get(id).is_some_and(|view| view.takes_viewer(after_erasure.contains(id)))
            });
        }
        self.tables.add_sign_ins(&Vec::from_iter(sign_ins.into_values()), &self.calendar).await?;
        self.tally(&changes).await?;
        Ok(changes.len())
    }

    /// Makes these views agree with the adjusted ledger, and up to `limit` anonymous views of these sessions with their
    /// users. Returns whether the sessions may have more.
    pub async fn follow(&self, ids: &[Uuid], sessions: &[Uuid], limit: usize) -> Result<bool, Fault> {
        let stored = self.tables.lock_views(DatedViewFilter::Ids(ids)).await?;
        let mut from_ledger = DatedViews::new();
        for view in self.tables.ledger(ids).await? {
            from_ledger.insert(view.counted.id.uuid(), DatedView::new(view, Viewer::Awaited, &self.calendar));
        }
        let mut changes =
            self.update(&stored, |id, view| view.after_ledger_change(from_ledger.get(&id).copied())).await?;

        from_ledger.retain(|id, _| !stored.contains_key(id));
        changes.extend(self.insert(&mut from_ledger).await?);

        let session_users = SessionUsers::of(self.tables.sign_ins_of(sessions).await?);
        let viewers = Vec::from_iter(sessions.iter().map(|&session| session_users.viewer_of(session)));
        let misplaced =
            self.tables.lock_views(DatedViewFilter::Misplaced { sessions, viewers: &viewers, limit }).await?;
        changes.extend(self.update(&misplaced, |_, view| session_users.apply(view)).await?);
        self.tally(&changes).await?;
        Ok(misplaced.len() == limit)
    }

    /// Takes these views away from a person, whose sign-ins have been deleted. Returns how many were the person's own.
    pub async fn erase_viewer(&self, person: Uuid, ids: &[Uuid]) -> Result<usize, Fault> {
        let stored = self.tables.lock_views(DatedViewFilter::Ids(ids)).await?;
        let session_users = self.session_users(&stored).await?;
        let today = self.calendar.day_of(self.now);
        let mut changes = self.update(&stored, |_, view| view.without(person, &session_users, today)).await?;
        let own = changes.iter().filter(|change| change.after.viewer.id().is_none()).count();
        // A viewer who is only forgotten stays in the figures.
        changes.retain(|change| change.after.viewer != Viewer::Forgotten);
        self.tally(&changes).await?;
        Ok(own)
    }

    /// Forgets the viewer of up to `limit` old views, and returns their number. No figure changes.
    pub async fn forget_viewers(&self, last_day: Day, limit: usize) -> Result<usize, Fault> {
        let expired = self.tables.lock_views(DatedViewFilter::Expired { last_day, limit }).await?;
        self.update(&expired, |_, view| view.forgotten()).await?;
        Ok(expired.len())
    }

    async fn session_users(&self, views: &DatedViews) -> Result<SessionUsers, Fault> {
        let sessions = Vec::from_iter(views.values().filter_map(|view| view.session).unique());
        Ok(SessionUsers::of(self.tables.sign_ins_of(&sessions).await?))
    }

    /// Stores those of the views that are new, and takes them out of `views`.
    async fn insert(&self, views: &mut DatedViews) -> Result<Vec<ViewChange>, Fault> {
        let new_ids = self.tables.insert_views(views).await?;
        Ok(new_ids
            .iter()
            .filter_map(|id| views.remove(id))
            .map(|after| ViewChange { before: None, after })
            .collect())
    }

    /// Applies `change` to locked views, and writes those that it has changed.
    async fn update(
        &self,
        stored: &DatedViews,
        change: impl Fn(Uuid, DatedView) -> DatedView,
    ) -> Result<Vec<ViewChange>, Fault> {
        let mut changed = DatedViews::from_iter(stored.iter().map(|(&id, &view)| (id, change(id, view))));
        changed.retain(|id, view| *view != stored[id]);
        self.tables.update_views(&changed).await?;
        Ok(changed.into_iter().map(|(id, after)| ViewChange { before: Some(stored[&id]), after }).collect())
    }

    async fn tally(&self, changes: &[ViewChange]) -> Result<(), Fault> {
        let today = self.calendar.day_of(self.now);
        let mut views = Vec::from_iter(changes.iter().flat_map(ViewChange::signed_views));
        views.sort_unstable_by_key(|(view, _)| view.counted_day.object);
        let mut rest = &views[..];
        while let Some((last, _)) = rest.get(VIEWS_PER_TALLY).or(rest.last()) {
            let size = rest.partition_point(|(view, _)| view.counted_day.object <= last.counted_day.object);
            self.tally_objects(&rest[..size], today).await?;
            rest = &rest[size..];
        }
        if Forgetting::adds_old_viewer(changes, today) {
            self.tables.note_old_viewer(self.now).await?;
        }
        Ok(())
    }

    /// `views` has all changes of its objects, and is sorted by object.
    async fn tally_objects(&self, views: &[SignedView], today: Day) -> Result<(), Fault> {
        let objects = Vec::from_iter(views.iter().map(|(view, _)| view.counted_day.object).dedup());
        let mut windows = self.tables.lock_windows(&objects, today).await?;
        windows.values_mut().for_each(|figures| *figures = figures.advanced_to(today));

        // This must come after the lock. Only then does it see the views of every writer that had the lock before.
        let lookups = viewer_lookups(views);
        let nearby_days = self.tables.nearby_days(&lookups).await?;
        let days = tally(views, &Vec::from_iter(lookups.into_iter().zip(nearby_days)), &mut windows);
        self.tables.write_figures(&windows, &days).await
    }
}
