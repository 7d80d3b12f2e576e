//! A batch of the popularity consumer.

use async_trait::async_trait;
use domain_popularity::{DatedView, SessionUsers, ViewChange};
use kernel::Fault;
use usecases::popularity::{DatedViews, ViewerOfView, date_views};

use super::views;
use super::{calendar, figures, sign_ins};
use crate::columns::column;
use crate::connection::Connection;
use crate::inbox::Apply;
use crate::ledger::adjusted_views;
use crate::locks::Lock;
use crate::tombstones::Tombstones;

#[async_trait]
impl Apply for ViewerOfView {
    async fn apply(transaction: &Connection, events: &[Self]) -> Result<usize, Fault> {
        transaction.script(&Lock::Popularity.shared()).await?;
        // A `dlq retry` may come before the role has ever run. The role will then find the record on the topic.
        let Some(calendar) = calendar::stored(transaction).await? else { return Ok(0) };
        let tombstones =
            Tombstones::of(transaction, events.iter().filter_map(|event| event.viewer.id())).await?;
        let ledger = adjusted_views(transaction, &column(events, |event| event.view.id().uuid())).await?;

        let DatedViews { views: mut unstored, after_erasure, sign_ins } =
            date_views(events, &ledger, &tombstones.0, &calendar);
        sign_ins::store(transaction, &sign_ins, &calendar).await?;
        let sessions = Vec::from_iter(unstored.values().filter_map(|view| view.session));
        let session_users = SessionUsers::of(sign_ins::find(transaction, &sessions).await?);
        unstored.values_mut().for_each(|view| *view = session_users.apply(*view));
        let new_ids = views::write(transaction, views::INSERT_NEW, &unstored).await?;
        let new_views = new_ids.iter().filter_map(|id| unstored.remove(id));
        let mut changes: Vec<_> = new_views.map(|after| ViewChange { before: None, after }).collect();

        // The queue may have brought a view in before its event, or taken out a view that the ledger had lost.
        if !unstored.is_empty() {
            let stored =
                views::lock_unsettled(transaction, &Vec::from_iter(unstored.keys().copied())).await?;
            let after_event =
                |id, view: DatedView| view.after_event(unstored[&id], after_erasure.contains(&id));
            changes.extend(views::change(transaction, &stored, after_event).await?);
        }
        figures::update(transaction, &calendar, events[0].read_at, &changes).await?;
        Ok(changes.len())
    }
}
