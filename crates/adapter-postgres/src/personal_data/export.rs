//! Reads a person's rows as JSON.

use async_trait::async_trait;
use domain_personal_data::{DataCategory, ExportRow, PersonalRows};
use kernel::Fault;
use uuid::Uuid;

use super::letters;
use super::rows::{self, Rows};
use crate::Database;
use crate::columns::column;
use crate::connection::{Connection, USE_INDEXES, Workload};

const SETTINGS: &str = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL TimeZone = 'UTC';";
const FETCH: &str = "FETCH 200 FROM personal_rows";

pub(super) struct Export {
    transaction: Connection,
    person: Uuid,
    has_open_cursor: bool,
    last_letter_id: i64,
}

impl Export {
    pub(super) async fn begin(database: &Database, person: Uuid) -> Result<Self, Fault> {
        let transaction =
            database.transaction_with(Workload::Export, &format!("{SETTINGS} {USE_INDEXES}")).await?;
        Ok(Self { transaction, person, has_open_cursor: false, last_letter_id: 0 })
    }
}

#[async_trait]
impl PersonalRows for Export {
    async fn next(&mut self, category: DataCategory) -> Result<Option<Vec<ExportRow>>, Fault> {
        self.transaction.restart_deadline();
        let Some(Rows { table, condition, is_own, json, .. }) = rows::of(category) else {
            return letters::export_some(&self.transaction, self.person, &mut self.last_letter_id).await;
        };
        if !self.has_open_cursor {
            let declare = format!(
                "DECLARE personal_rows NO SCROLL CURSOR FOR
                 SELECT {is_own} AS is_own, json_build_object({json})::text AS json FROM {table} WHERE {condition}"
            );
            self.transaction.query(&declare, &[&self.person]).await?;
        }

        let rows = self.transaction.query(FETCH, &[]).await?;
        self.has_open_cursor = !rows.is_empty();
        if rows.is_empty() {
            self.transaction.script("CLOSE personal_rows").await?;
            return Ok(None);
        }
        Ok(Some(column(&rows, |row| ExportRow { is_own: row.get("is_own"), json: row.get("json") })))
    }
}
