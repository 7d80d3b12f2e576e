//! Every way in which the figures change. Each first changes some views, and then tallies those changes.

use std::collections::{BTreeSet, HashMap};

use domain_personal_data::Tombstone;
use domain_popularity::{
    Calendar, DatedView, DatedViewFilter, DatedViews, Day, FigureTables, Forgetting, SessionUsers,
    SignInTable, ViewChange, ViewTable, Viewer, tally, viewer_lookups,
};
use kernel::Fault;
use time::OffsetDateTime;
use uuid::Uuid;

use super::ViewerOfView;
use super::dating::{DatedEvents, date_views};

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
        let DatedEvents { mut views, after_erasure, sign_ins } =
            date_views(events, &ledger, tombstones, &self.calendar);

        self.tables.add_sign_ins(&sign_ins, &self.calendar).await?;
        let sessions = Vec::from_iter(views.values().filter_map(|view| view.session));
        let session_users = SessionUsers::of(self.tables.sign_ins_of(&sessions).await?);
        views.values_mut().for_each(|view| *view = session_users.apply(*view));
        let mut changes = self.insert(&mut views).await?;

        // The queue may have brought a view in before its event, or taken out a view that the ledger had lost.
        if !views.is_empty() {
            let ids = Vec::from_iter(views.keys().copied());
            let stored = self.tables.lock_views(DatedViewFilter::Unsettled(&ids)).await?;
            let after_event = |id, view: DatedView| view.after_event(views[&id], after_erasure.contains(&id));
            changes.extend(self.update(&stored, after_event).await?);
        }
        self.tally(&changes).await?;
        Ok(changes.len())
    }

    /// Makes these views agree with the adjusted ledger, and the anonymous views of these sessions with their users.
    pub async fn follow(&self, ids: &[Uuid], sessions: &[Uuid]) -> Result<(), Fault> {
        let stored = self.tables.lock_views(DatedViewFilter::Ids(ids)).await?;
        let mut from_ledger = DatedViews::new();
        for view in self.tables.ledger(ids).await? {
            from_ledger.insert(view.counted.id.uuid(), DatedView::new(view, Viewer::Awaited, &self.calendar));
        }
        let mut changes =
            self.update(&stored, |id, view| view.after_ledger_change(from_ledger.get(&id).copied())).await?;

        from_ledger.retain(|id, _| !stored.contains_key(id));
        changes.extend(self.insert(&mut from_ledger).await?);
        changes.extend(self.give_views_to_users(sessions, None).await?);
        self.tally(&changes).await
    }

    /// Takes the anonymous views of these sessions away from a person, whose sign-ins in them have been deleted.
    pub async fn untie(&self, sessions: &[Uuid], person: Uuid) -> Result<(), Fault> {
        self.tally(&self.give_views_to_users(sessions, Some(person)).await?).await
    }

    /// Erases the viewer of up to `limit` views, and returns their number.
    pub async fn erase_viewer(&self, viewer: Uuid, limit: usize) -> Result<usize, Fault> {
        let own = self.tables.lock_views(DatedViewFilter::OfViewer { viewer, limit }).await?;
        let today = self.calendar.day_of(self.now);
        let mut changes = self.update(&own, |_, view| view.erased(today)).await?;
        // A viewer who is only forgotten stays in the figures.
        changes.retain(|change| change.after.viewer == Viewer::Erased);
        self.tally(&changes).await?;
        Ok(own.len())
    }

    /// Forgets the viewer of up to `limit` old views, and returns their number. No figure changes.
    pub async fn forget_viewers(&self, last_day: Day, limit: usize) -> Result<usize, Fault> {
        let expired = self.tables.lock_views(DatedViewFilter::Expired { last_day, limit }).await?;
        self.update(&expired, |_, view| view.forgotten()).await?;
        Ok(expired.len())
    }

    /// Some of the anonymous views of these sessions may still count for `former_user`.
    async fn give_views_to_users(
        &self,
        sessions: &[Uuid],
        former_user: Option<Uuid>,
    ) -> Result<Vec<ViewChange>, Fault> {
        let sign_ins = self.tables.sign_ins_of(sessions).await?;
        let viewers = [sessions, &SessionUsers::rivals(&sign_ins), former_user.as_slice()].concat();
        let stored =
            self.tables.lock_views(DatedViewFilter::InSessions { sessions, viewers: &viewers }).await?;
        let session_users = SessionUsers::of(sign_ins);
        self.update(&stored, |_, view| session_users.apply(view)).await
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
        let counting = changes.iter().flat_map(ViewChange::signed_views);
        let objects = Vec::from_iter(BTreeSet::from_iter(counting.map(|(view, _)| view.counted_day.object)));
        if objects.is_empty() {
            return Ok(());
        }
        let today = self.calendar.day_of(self.now);
        let mut windows = self.tables.lock_windows(&objects, today).await?;
        windows.values_mut().for_each(|figures| *figures = figures.advanced_to(today));

        // This must come after the lock. Only then does it see the views of every writer that had the lock before.
        let lookups = viewer_lookups(changes);
        let nearby_days = self.tables.nearby_days(&lookups).await?;
        let days = tally(changes, &Vec::from_iter(lookups.into_iter().zip(nearby_days)), &mut windows);
        self.tables.write_figures(&windows, &days).await?;
        if Forgetting::adds_old_viewer(changes, today) {
            self.tables.note_old_viewer(self.now).await?;
        }
        Ok(())
    }
}
