//! The one path by which a view reaches a counter.

use async_trait::async_trait;
use domain_views::{Counter, Fault, View, distinct, fold};
use uuid::Uuid;

use crate::inbox::Apply;
use crate::interval::Interval;
use crate::session::Session;

#[async_trait]
impl Apply for View {
    async fn apply(transaction: &Session, views: &[View]) -> Result<usize, Fault> {
        let mut views = distinct(views);
        let claimed = claim(transaction, &views).await?;
        views.retain(|view| claimed.binary_search(&view.id().uuid()).is_ok());
        add(transaction, &fold(views)).await?;
        Ok(claimed.len())
    }
}

/// The ids that the ledger did not hold, sorted.
async fn claim(transaction: &Session, views: &[View]) -> Result<Vec<Uuid>, Fault> {
    let ids: Vec<_> = views.iter().map(|view| view.id().uuid()).collect();
    let objects: Vec<_> = views.iter().map(|view| view.object().uuid()).collect();
    let micros: Vec<_> = views.iter().map(|view| view.duration().whole_microseconds() as i64).collect();
    let times: Vec<_> = views.iter().map(View::last_activity_at).collect();
    let mut claimed: Vec<Uuid> =
        transaction.one(include_str!("claim.sql"), &[&ids, &objects, &micros, &times]).await?.get(0);
    claimed.sort_unstable();
    Ok(claimed)
}

async fn add(transaction: &Session, deltas: &[Counter]) -> Result<(), Fault> {
    let objects: Vec<_> = deltas.iter().map(|delta| delta.object.uuid()).collect();
    let views: Vec<_> = deltas.iter().map(|delta| delta.totals.views.cast_signed()).collect();
    let durations: Vec<_> = deltas.iter().map(|delta| Interval(delta.totals.duration)).collect();
    let times: Vec<_> = deltas.iter().map(|delta| delta.totals.last_viewed_at).collect();
    transaction.execute(include_str!("add.sql"), &[&objects, &views, &durations, &times]).await?;
    Ok(())
}
