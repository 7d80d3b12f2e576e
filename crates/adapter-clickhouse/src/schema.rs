//! The tables and views, and the pieces of SQL that they share with the queries.

use clickhouse::sql::Identifier;
use domain_dev_stats::{RETENTION, Schema};
use kernel::Fault;

use crate::ClickHouse;
use crate::connection::run;

const TABLES: [&str; 4] = ["view_facts", "view_standings", "item_facts", "placements"];
const VIEWS: [&str; 3] = ["hierarchy", "selection_items", "views"];
/// The database itself comes with an empty name.
const ENGINES: &str = "
    SELECT name, engine FROM system.tables WHERE database = {database:String}
    UNION ALL SELECT '', engine FROM system.databases WHERE name = {database:String}";
const HAS_DATABASE: &str = "SELECT count() FROM system.databases WHERE name = {database:String}";

/// The first 8 bytes of the viewer's hash. ClickHouse logs statements, so none of ours names a person by their id.
const VIEWER_HASH: &str = "reinterpretAsUInt64(SHA256(UUIDToNum(viewer_id)))";
/// Narrows a table to the rows that an amendment may concern. With `FINAL`, this search could not use its index.
const WAS_AMENDED: &str = "(property_object_id, last_activity_at) IN (
            SELECT property_object_id, last_activity_at FROM view_standings
            WHERE standing = 'amended' AND amended_object_id {is_wanted})";

/// The statements that create whatever is missing.
pub fn schema_sql() -> String {
    fill_in(include_str!("schema.sql"), "IS NOT NULL")
}

/// Puts the shared pieces into a statement. `is_wanted` follows the id of an object, and says whether its views are read.
pub(crate) fn fill_in(sql: &str, is_wanted: &str) -> String {
    sql.replace("{counting_views}", concat!("\n", include_str!("counting_views.sql")))
        .replace("{was_amended}", WAS_AMENDED)
        .replace("{is_wanted}", is_wanted)
        .replace("{viewer_hash}", VIEWER_HASH)
        .replace("{none}", "defaultValueOfTypeName('UUID')")
        .replace("{retention}", &format!("INTERVAL {} DAY", RETENTION.whole_days()))
}

pub(crate) async fn read(clickhouse: &ClickHouse) -> Result<Schema, Fault> {
    let query = clickhouse.server.query_raw(ENGINES).param("database", &clickhouse.database);
    let engines: Vec<(String, String)> = run(query.fetch_all()).await?;
    let exists = |wanted: &str| engines.iter().any(|(name, _)| name == wanted);
    let mut ours = engines.iter().filter(|(name, _)| name.is_empty() || TABLES.contains(&name.as_str()));
    Ok(Schema {
        has_tables: TABLES.into_iter().all(exists),
        has_views: VIEWS.into_iter().all(exists),
        is_replicated: ours.any(|(_, engine)| engine.starts_with("Replicated")),
    })
}

pub(crate) async fn create(ClickHouse { server, client, database, .. }: &ClickHouse) -> Result<(), Fault> {
    // Even with IF NOT EXISTS, the statement needs a grant that most users do not have.
    if run(server.query_raw(HAS_DATABASE).param("database", database).fetch_one::<u64>()).await? == 0 {
        run(server.query("CREATE DATABASE IF NOT EXISTS ?").bind(Identifier(database)).execute()).await?;
    }
    for statement in schema_sql().split(";\n") {
        run(client.query_raw(statement).execute()).await?;
    }
    Ok(())
}
