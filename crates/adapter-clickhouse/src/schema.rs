//! The tables and views, and the pieces of SQL that they share with the queries.

use clickhouse::sql::Identifier;
use domain_dev_stats::RETENTION;
use kernel::Fault;

use crate::ClickHouse;
use crate::connection::run;

/// The first 8 bytes of the viewer's hash. ClickHouse logs statements, so none of ours names a person by their id.
pub(crate) const VIEWER_HASH: &str = "reinterpretAsUInt64(SHA256(UUIDToNum(viewer_id)))";
const NAMES: [&str; 7] =
    ["view_facts", "view_standings", "item_facts", "placements", "hierarchy", "selection_items", "views"];
const LIST_TABLES: &str = "SELECT name FROM system.tables WHERE database = {database:String}";
const HAS_DATABASE: &str = "SELECT name FROM system.databases WHERE name = {database:String}";

/// The statements that create whatever is missing.
pub fn schema_sql() -> String {
    fill_in(include_str!("schema.sql"), "IS NOT NULL")
}

/// Puts the shared pieces into a statement. `is_wanted` follows the id of an object, and says whether its views are read.
pub(crate) fn fill_in(sql: &str, is_wanted: &str) -> String {
    sql.replace("{counting_views}", concat!("\n", include_str!("counting_views.sql")))
        .replace("{is_wanted}", is_wanted)
        .replace("{viewer_hash}", VIEWER_HASH)
        .replace("{retention}", &format!("INTERVAL {} DAY", RETENTION.whole_days()))
}

impl ClickHouse {
    pub(crate) async fn has_schema(&self) -> Result<bool, Fault> {
        let existing = self.names(LIST_TABLES).await?;
        Ok(NAMES.iter().all(|&name| existing.iter().any(|existing| existing == name)))
    }

    pub(crate) async fn create_schema(&self) -> Result<(), Fault> {
        // Even with IF NOT EXISTS, the statement needs a grant that most users do not have.
        if self.names(HAS_DATABASE).await?.is_empty() {
            run(self
                .server
                .query("CREATE DATABASE IF NOT EXISTS ?")
                .bind(Identifier(&self.database))
                .execute())
            .await?;
        }
        for statement in schema_sql().split(";\n") {
            run(self.client.query_raw(statement).execute()).await?;
        }
        Ok(())
    }

    async fn names(&self, sql: &str) -> Result<Vec<String>, Fault> {
        run(self.server.query_raw(sql).param("database", &self.database).fetch_all()).await
    }
}
