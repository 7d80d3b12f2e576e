//! The views whose row in the adjusted ledger has changed.

use domain_popularity::{DatedView, ViewChange, Viewer};
use kernel::Fault;
use time::OffsetDateTime;

use super::views::{self, Views};
use super::{calendar, figures};
use crate::Database;
use crate::connection::{USE_INDEXES, Workload};
use crate::ledger_queue::POPULARITY;

pub(super) async fn follow(database: &Database, now: OffsetDateTime, limit: usize) -> Result<bool, Fault> {
    // The lock makes the consumer wait, so we take it only if there is work.
    let mut transaction = database.transaction_with(Workload::Step, USE_INDEXES).await?;
    if !POPULARITY.has_work(&transaction).await? {
        return Ok(false);
    }
    transaction.script(views::EXCLUSIVE_LOCK).await?;
    let Some(calendar) = calendar::stored(&transaction).await? else { return Ok(false) };
    let ids = POPULARITY.take(&transaction, limit).await?;

    let stored = views::select(&transaction, "id = ANY($1) ORDER BY id FOR UPDATE", &[&ids]).await?;
    let ledger = views::from_ledger(&transaction, &ids).await?;
    let dated = |(&id, view)| {
        (id, DatedView::new(usecases::popularity::ledger_view(view), Viewer::Awaited, &calendar))
    };
    let mut from_ledger = Views::from_iter(ledger.iter().map(dated));
    let after_change = |id, view: DatedView| view.after_ledger_change(from_ledger.get(&id).copied());
    let mut changes = views::change(&transaction, &stored, after_change).await?;

    from_ledger.retain(|id, _| !stored.contains_key(id));
    views::write(&transaction, views::INSERT_NEW, &from_ledger).await?;
    changes.extend(from_ledger.into_values().map(|after| ViewChange { before: None, after }));
    figures::update(&transaction, &calendar, now, &changes).await?;
    transaction.commit().await?;
    Ok(true)
}
