//! The hierarchy. It is kept here too, so that a ClickHouse that has lost its data can be filled again.

use domain_dev_stats::{ImportedPlacement, Placement};
use kernel::Fault;
use time::OffsetDateTime;
use tokio_postgres::Row;
use uuid::Uuid;

use crate::Database;
use crate::changes::PLACEMENTS;
use crate::columns::column;
use crate::connection::{Connection, Parameters, Workload};
use crate::locks::Lock;

const PLACEMENTS_PER_STATEMENT: usize = 20_000;
/// A row without a time is being imported. It replaces even a row from a clock that was ahead.
const WRITE: &str = "
    INSERT INTO dev_stats.placements AS old
    SELECT object, project, building, layout, coalesce(new.imported_at,
        greatest(statement_timestamp(), stored.imported_at + interval '1 microsecond'))
    FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::uuid[], $5::timestamptz[])
        AS new (object, project, building, layout, imported_at)
    LEFT JOIN dev_stats.placements stored ON property_object_id = object
    ON CONFLICT (property_object_id) DO UPDATE SET (project_id, building_id, layout_id, imported_at)
        = (excluded.project_id, excluded.building_id, excluded.layout_id, excluded.imported_at)
    WHERE old.imported_at < excluded.imported_at";
const FIND: &str = "SELECT * FROM dev_stats.placements WHERE property_object_id = ANY($1)";

pub(super) async fn import(database: &Database, placements: &[Placement]) -> Result<(), Fault> {
    let mut transaction =
        database.transaction_with(Workload::Maintenance, &Lock::Hierarchy.exclusive()).await?;
    for part in placements.chunks(PLACEMENTS_PER_STATEMENT) {
        write(&transaction, part, &[]).await?;
    }
    transaction.commit().await
}

/// Stores those that are later than the stored ones, and queues all. An import gives no `times`.
pub(super) async fn write(
    transaction: &Connection,
    placements: &[Placement],
    times: &[OffsetDateTime],
) -> Result<(), Fault> {
    let objects = column(placements, |placement| placement.object);
    let columns: Parameters = &[
        &objects,
        &column(placements, |placement| placement.project),
        &column(placements, |placement| placement.building),
        &column(placements, |placement| placement.layout),
        &times,
    ];
    transaction.execute(WRITE, columns).await?;
    PLACEMENTS.add_ids(transaction, &objects).await
}

pub(super) async fn find(connection: &Connection, objects: &[Uuid]) -> Result<Vec<ImportedPlacement>, Fault> {
    Ok(column(&connection.query(FIND, &[&objects]).await?, read))
}

pub(super) fn read(row: &Row) -> ImportedPlacement {
    let placement = Placement {
        object: row.get("property_object_id"),
        project: row.get("project_id"),
        building: row.get("building_id"),
        layout: row.get("layout_id"),
    };
    ImportedPlacement { placement, imported_at: row.get("imported_at") }
}
