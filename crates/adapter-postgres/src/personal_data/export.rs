//! Reads a person's rows as JSON.

use async_stream::try_stream;
use domain_personal_data::{DataCategory, ExportRow, PersonalRows};
use kernel::{Fault, RowStream};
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
}

impl Export {
    pub(super) async fn begin(database: &Database, person: Uuid) -> Result<Self, Fault> {
        let transaction =
            database.transaction_with(Workload::Export, &format!("{SETTINGS} {USE_INDEXES}")).await?;
        Ok(Self { transaction, person })
    }
}

impl PersonalRows for Export {
    fn of(&mut self, category: DataCategory) -> RowStream<'_, ExportRow> {
        let Self { transaction, person } = self;
        let Some(Rows { table, condition, is_own, json, .. }) = rows::of(category) else {
            return letters::export(transaction, *person);
        };
        let declare = format!(
            "DECLARE personal_rows NO SCROLL CURSOR FOR
             SELECT {is_own} AS is_own, json_build_object({json})::text AS json FROM {table} WHERE {condition}"
        );
        Box::pin(try_stream! {
            transaction.query(&declare, &[person]).await?;
            loop {
                transaction.restart_deadline();
                let rows = transaction.query(FETCH, &[]).await?;
                if rows.is_empty() {
                    break;
                }
                yield column(&rows, |row| ExportRow { is_own: row.get("is_own"), json: row.get("json") });
            }
            transaction.script("CLOSE personal_rows").await?;
        })
    }
}
