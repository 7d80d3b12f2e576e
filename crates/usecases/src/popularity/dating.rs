//! Joins what the events, the ledger and the tombstones of erased people say about some views.

use std::collections::{BTreeMap, HashMap, HashSet};

use domain_personal_data::Tombstone;
use domain_popularity::{Calendar, DatedView, LedgerView, SignIn, Viewer};
use domain_views::AdjustedView;
use uuid::Uuid;

use crate::popularity::ViewerOfView;

#[derive(Default)]
pub struct DatedViews {
    /// What would be stored if the views were new.
    pub views: BTreeMap<Uuid, DatedView>,
    /// Those of them that a person has made after being erased.
    pub after_erasure: HashSet<Uuid>,
    pub sign_ins: Vec<SignIn>,
}

/// `ledger` is sorted by id.
pub fn date_views(
    events: &[ViewerOfView],
    ledger: &[AdjustedView],
    tombstones: &HashMap<Uuid, Tombstone>,
    calendar: &Calendar,
) -> DatedViews {
    let mut dated = DatedViews::default();
    for event in events {
        let id = event.view.id().uuid();
        let Some(in_ledger) = event.row_in(ledger) else { continue };
        if dated.views.get(&id).is_some_and(|view| view.viewer != Viewer::Awaited) {
            continue;
        }
        let tombstone = event.viewer.id().and_then(|person| tombstones.get(&person));
        let viewer = match tombstone {
            _ if !in_ledger.was_counted_from(event.view) => Viewer::Awaited,
            Some(tombstone) if tombstone.covers(&event.origin) => Viewer::Erased,
            _ => event.viewer,
        };
        if viewer.id().is_some() && tombstone.is_some() {
            dated.after_erasure.insert(id);
        }
        let mut view = DatedView::new(ledger_view(in_ledger), viewer, calendar);
        match viewer.id().zip(event.session) {
            Some((viewer, session)) if viewer == session => view.session = Some(session),
            Some((user, session)) => {
                dated.sign_ins.push(SignIn { viewed_at: event.view.last_activity_at(), user, session })
            }
            None => {}
        }
        dated.views.insert(id, view);
    }
    dated
}

pub fn ledger_view(&AdjustedView { counted, adjusted }: &AdjustedView) -> LedgerView {
    let view = adjusted.unwrap_or(counted);
    LedgerView {
        object: view.object.uuid(),
        duration: view.duration,
        last_activity_at: view.last_activity_at,
        original_time: counted.last_activity_at,
        is_void: adjusted.is_none(),
    }
}
