//! Follows the views whose row in the adjusted ledger has changed, and the sessions that have got a user.

use domain_popularity::{DatedView, ViewChange, Viewer};
use domain_views::AdjustedView;
use kernel::Fault;
use time::OffsetDateTime;

use super::views::{self, Views};
use super::{calendar, figures, sign_ins};
use crate::Database;
use crate::changes::{ChangeQueue, POPULARITY_SESSIONS, POPULARITY_VIEWS};
use crate::connection::{USE_INDEXES, Workload};
use crate::ledger::adjusted_views;
use crate::locks::Lock;

const MANY_SESSIONS: usize = 200;

pub(super) async fn follow(database: &Database, now: OffsetDateTime, limit: usize) -> Result<bool, Fault> {
    // The lock makes the consumer wait, so we take it only if there is work.
    let mut transaction = database.transaction_with(Workload::Step, USE_INDEXES).await?;
    let has_work =
        async |queue: ChangeQueue| Ok::<_, Fault>(!queue.peek(&transaction, 1).await?.rows.is_empty());
    if !has_work(POPULARITY_VIEWS).await? && !has_work(POPULARITY_SESSIONS).await? {
        return Ok(false);
    }
    transaction.script(&Lock::Popularity.exclusive()).await?;
    let Some(calendar) = calendar::stored(&transaction).await? else { return Ok(false) };
    let ids = POPULARITY_VIEWS.take(&transaction, limit).await?;

    let stored = views::select(&transaction, "id = ANY($1) ORDER BY id FOR UPDATE", &[&ids]).await?;
    let ledger = adjusted_views(&transaction, &ids).await?;
    let dated = |view: &AdjustedView| {
        let in_ledger = usecases::popularity::ledger_view(view);
        (view.counted.id.uuid(), DatedView::new(in_ledger, Viewer::Awaited, &calendar))
    };
    let mut from_ledger = Views::from_iter(ledger.iter().map(dated));
    let after_change = |id, view: DatedView| view.after_ledger_change(from_ledger.get(&id).copied());
    let mut changes = views::change(&transaction, &stored, after_change).await?;

    from_ledger.retain(|id, _| !stored.contains_key(id));
    views::write(&transaction, views::INSERT_NEW, &from_ledger).await?;
    changes.extend(from_ledger.into_values().map(|after| ViewChange { before: None, after }));
    let sessions = POPULARITY_SESSIONS.take(&transaction, limit).await?;
    changes.extend(sign_ins::follow(&transaction, &sessions, None).await?);
    figures::update(&transaction, &calendar, now, &changes).await?;
    transaction.commit().await?;
    // A few sessions keep arriving. They can wait for the next step, so that the consumer has the lock meanwhile.
    Ok(!ids.is_empty() || sessions.len() >= limit.min(MANY_SESSIONS))
}
