//! Reads what waits, and deletes it once ClickHouse has it. No transaction is open in between.

use async_trait::async_trait;
use domain_dev_stats::{CountedView, ItemFact, Placement, Receipt, Shipment, ViewFact, ViewValues};
use itertools::izip;
use kernel::Fault;
use time::{Duration, OffsetDateTime};
use tokio_postgres::Row;
use tokio_postgres::types::FromSql;
use uuid::Uuid;

use super::ledger;
use crate::Database;
use crate::columns::column;
use crate::connection::{Connection, Parameters, Workload};

/// A table is read in this many parts at most, so that the driver never holds all of its rows.
const MAX_PARTS: usize = 10;
const PLACEMENTS: &str = "SELECT * FROM dev_stats.placements WHERE NOT is_shipped LIMIT $1";
/// A placement or a queued view takes several times the memory and the work of a staged fact.
const COSTLY_SHARE: usize = 4;
/// An import holds its rows for long. A placement that is left out here is only shipped again.
const CONFIRM: &str = "
    WITH views AS (DELETE FROM dev_stats.staged_views WHERE id = ANY($1)),
         items AS (DELETE FROM dev_stats.staged_items WHERE id = ANY($2)),
         queued AS (DELETE FROM dev_stats.queued_views WHERE id = ANY($3))
    UPDATE dev_stats.placements SET is_shipped = true WHERE property_object_id = ANY (ARRAY (
        SELECT property_object_id FROM dev_stats.placements
        JOIN unnest($4::uuid[], $5::timestamptz[]) AS shipped (property_object_id, imported_at)
            USING (property_object_id, imported_at)
        FOR UPDATE OF placements SKIP LOCKED))";

struct ShippedRows {
    database: Database,
    views: Vec<i64>,
    items: Vec<i64>,
    queued: Vec<i64>,
    placements: Vec<(Uuid, OffsetDateTime)>,
    is_full: bool,
}

pub(super) async fn read(database: &Database, limit: usize) -> Result<(Shipment, Box<dyn Receipt>), Fault> {
    let mut shipment = Shipment::default();
    let mut queued_ids = Vec::new();
    let costly_limit = limit / COSTLY_SHARE;
    let reader = database.reader(Workload::Step).await?;
    shipment.placements = column(&reader.query(PLACEMENTS, &[&(costly_limit as i64)]).await?, read_placement);
    let add_queued = |row: &Row| queued_ids.extend(array::<Uuid>(row, "view_ids"));
    let receipt = ShippedRows {
        database: database.clone(),
        views: read_oldest(&reader, "staged_views", "size", limit, |row| {
            shipment.views.extend(read_views(row))
        })
        .await?,
        items: read_oldest(&reader, "staged_items", "size", limit, |row| {
            shipment.items.extend(read_items(row))
        })
        .await?,
        queued: read_oldest(&reader, "queued_views", "cardinality(view_ids)", costly_limit, add_queued)
            .await?,
        placements: column(&shipment.placements, |(placement, imported_at)| (placement.object, *imported_at)),
        is_full: shipment.views.len().max(shipment.items.len()) >= limit
            || shipment.placements.len().max(queued_ids.len()) >= costly_limit,
    };
    drop(reader);
    shipment.standings = ledger::with_ids(database, &queued_ids).await?;
    Ok((shipment, Box::new(receipt)))
}

/// Gives `read` the oldest rows of a table, until their sizes add up to `limit`. Returns their ids.
async fn read_oldest(
    reader: &Connection,
    table: &str,
    size: &str,
    limit: usize,
    mut read: impl FnMut(&Row),
) -> Result<Vec<i64>, Fault> {
    let oldest = format!(
        "SELECT id FROM (SELECT id, sum({size}) OVER (ORDER BY id) - {size} AS before FROM dev_stats.{table}) sized
         WHERE before < $1::bigint"
    );
    let ids: Vec<i64> = column(&reader.query(&oldest, &[&(limit as i64)]).await?, |row| row.get("id"));
    let by_ids = format!("SELECT * FROM dev_stats.{table} WHERE id = ANY($1)");
    for part in ids.chunks(ids.len().div_ceil(MAX_PARTS).max(1)) {
        reader.query(&by_ids, &[&part]).await?.iter().for_each(&mut read);
    }
    Ok(ids)
}

#[async_trait]
impl Receipt for ShippedRows {
    fn is_full(&self) -> bool {
        self.is_full
    }
    async fn confirm(self: Box<Self>) -> Result<(), Fault> {
        let (objects, times): (Vec<Uuid>, Vec<OffsetDateTime>) = self.placements.into_iter().unzip();
        let values: Parameters = &[&self.views, &self.items, &self.queued, &objects, &times];
        self.database.write(Workload::Step, CONFIRM, values).await.map(drop)
    }
}

fn array<'a, T: FromSql<'a>>(row: &'a Row, name: &str) -> Vec<T> {
    row.get(name)
}

fn read_views(row: &Row) -> impl Iterator<Item = ViewFact> {
    let columns = izip!(
        array(row, "view_ids"),
        array(row, "property_object_ids"),
        array(row, "last_activity_times"),
        array(row, "duration_microseconds"),
        array(row, "viewer_ids"),
        array(row, "session_ids"),
        array(row, "precedences"),
        array(row, "known_erasure_times"),
    );
    columns.map(|(id, object, last_activity_at, microseconds, viewer, session, precedence, known_erasure)| {
        let values = ViewValues { object, last_activity_at, duration: Duration::microseconds(microseconds) };
        ViewFact { view: CountedView { id, values }, viewer, session, precedence, known_erasure }
    })
}

fn read_items(row: &Row) -> impl Iterator<Item = ItemFact> {
    let columns = izip!(array(row, "item_ids"), array(row, "property_object_ids"), array(row, "added_times"));
    columns.map(|(item, object, added_at)| ItemFact { item, object, added_at })
}

fn read_placement(row: &Row) -> (Placement, OffsetDateTime) {
    let placement = Placement {
        object: row.get("property_object_id"),
        project: row.get("project_id"),
        building: row.get("building_id"),
        layout: row.get("layout_id"),
    };
    (placement, row.get("imported_at"))
}
