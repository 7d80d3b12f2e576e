//! Turns queued ids into a shipment, and differences into queued ids.

use domain_dev_stats::{FactDifference, Receipt, Shipment, ViewFact};
use kernel::Fault;
use uuid::Uuid;

use super::{placements, queued_facts};
use crate::changes::{DEV_STATS_VIEWS, PLACEMENTS};
use crate::columns::column;
use crate::connection::Connection;
use crate::ledger::adjusted_views;

const EVER_ADJUSTED: &str = "SELECT view_id FROM user_activity.adjusted_views WHERE view_id = ANY($1)";

/// Call it before the ledger is read. A change that the read misses is queued, and is read again at a later time.
pub(super) async fn begin(transaction: &Connection) -> Result<Shipment, Fault> {
    Ok(Shipment::new(transaction.one("SELECT clock_timestamp() AS now", &[]).await?.get("now")))
}

pub(super) async fn read(transaction: &Connection, limit: usize) -> Result<(Shipment, Receipt), Fault> {
    let views = DEV_STATS_VIEWS.peek(transaction, limit).await?;
    let objects = PLACEMENTS.peek(transaction, limit).await?;
    let mut shipment = begin(transaction).await?;
    if views.rows.is_empty() && objects.rows.is_empty() {
        return Ok((shipment, Receipt::default()));
    }
    shipment.placements = placements::find(transaction, &objects.ids).await?;
    let mut facts = queued_facts::read(transaction, &views.ids, &mut shipment).await?;
    let ledger = adjusted_views(transaction, &views.ids).await?;
    let adjusted = transaction.query(EVER_ADJUSTED, &[&views.ids]).await?;
    shipment.add_changed_views(
        &ledger,
        adjusted.iter().map(|row| row.get::<_, Uuid>("view_id").into()).collect(),
    );

    // The fact of a lost view stays. When the view returns, that tells us that its status must be written again.
    facts.retain(|(_, view)| {
        view.is_none_or(|id| ledger.binary_search_by_key(&id, |view| view.counted.id.uuid()).is_ok())
    });
    let receipt = Receipt {
        changes: [views.rows, objects.rows].concat(),
        facts: column(&facts, |&(row, _)| row),
        is_full: views.is_full || objects.is_full,
    };
    Ok((shipment, receipt))
}

pub(super) async fn queue_differences(
    transaction: &Connection,
    differences: &[FactDifference],
) -> Result<(), Fault> {
    let mut missing = Vec::new();
    let mut facts = Vec::new();
    let mut placements = Vec::new();
    for &difference in differences {
        match difference {
            FactDifference::MissingFact(view) => missing.push(view.id.uuid()),
            FactDifference::WrongStatus(view) => facts.push(ViewFact::from_ledger(view.counted)),
            FactDifference::WrongPlacement(imported) => placements.push(imported),
        }
    }
    DEV_STATS_VIEWS.add_ids(transaction, &missing).await?;
    queued_facts::add(transaction, &facts, &[]).await?;
    let times = column(&placements, |imported| imported.imported_at);
    placements::write(transaction, &column(&placements, |imported| imported.placement), &times).await
}
