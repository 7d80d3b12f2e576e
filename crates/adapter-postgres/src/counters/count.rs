//! Counts the views of a consumer's batch.
//!
//! The only other writer of counters is `recount/pending`, which applies the operator's corrections.

use async_trait::async_trait;
use domain_views::{Counter, Fault, View, distinct, fold};

use super::MAX_STATEMENT_SIZE;
use super::claim::claim;
use crate::columns::column;
use crate::connection::{Connection, Parameters};
use crate::inbox::Apply;
use crate::interval::Interval;

#[async_trait]
impl Apply for View {
    async fn apply(transaction: &Connection, views: &[View]) -> Result<usize, Fault> {
        let new_views = claim(transaction, distinct(views)).await?;
        let count = new_views.len();
        // The deltas are sorted by object, so all batches lock their counters in the same order.
        for deltas in fold(new_views).chunks(MAX_STATEMENT_SIZE) {
            add(transaction, deltas).await?;
        }
        Ok(count)
    }
}

async fn add(transaction: &Connection, deltas: &[Counter]) -> Result<(), Fault> {
    let columns: Parameters = &[
        &column(deltas, |delta| delta.object.uuid()),
        &column(deltas, |delta| delta.totals.views.cast_signed()),
        &column(deltas, |delta| Interval(delta.totals.duration)),
        &column(deltas, |delta| delta.totals.last_viewed_at),
    ];
    transaction.execute(include_str!("add.sql"), columns).await?;
    Ok(())
}
