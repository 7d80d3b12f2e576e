//! Joins what the events, the ledger and the tombstones of erased people say about some views.

use std::collections::{HashMap, HashSet};

use domain_personal_data::Tombstone;
use domain_popularity::{Calendar, DatedView, DatedViews, SignIn, Viewer};
use domain_views::AdjustedView;
use uuid::Uuid;

use crate::popularity::ViewerOfView;

#[derive(Default)]
pub(super) struct DatedEvents {
    /// What would be stored if the views were new.
    pub(super) views: DatedViews,
    /// Those of them that a person has made after being erased.
    pub(super) after_erasure: HashSet<Uuid>,
    /// By the id of the view.
    pub(super) sign_ins: HashMap<Uuid, SignIn>,
}

/// `ledger` is sorted by id.
pub(super) fn date_views(
    events: &[ViewerOfView],
    ledger: &[AdjustedView],
    tombstones: &HashMap<Uuid, Tombstone>,
    calendar: &Calendar,
) -> DatedEvents {
    let mut dated = DatedEvents::default();
    for event in events {
        let id = event.view.id().uuid();
        let Some(in_ledger) = event.row_in(ledger) else { continue };
        if dated.views.get(&id).is_some_and(|view| view.viewer != Viewer::Awaited) {
            continue;
        }
        let tombstone = event.viewer.id().and_then(|person| tombstones.get(&person));
        let viewer = match tombstone {
            _ if !event.view.has_counted_as(in_ledger.counted) => Viewer::Awaited,
            Some(tombstone) if tombstone.covers(&event.origin) => Viewer::Erased,
            _ => event.viewer,
        };
        if viewer.id().is_some() && tombstone.is_some() {
            dated.after_erasure.insert(id);
        }
        let mut view = DatedView::new(*in_ledger, viewer, calendar);
        match viewer.id().zip(event.session) {
            Some((viewer, session)) if viewer == session => view.session = Some(session),
            Some((user, session)) => {
                dated.sign_ins.insert(id, SignIn { viewed_at: event.view.last_activity_at(), user, session });
            }
            None => {}
        }
        dated.views.insert(id, view);
    }
    dated
}
