use std::collections::HashMap;

use async_trait::async_trait;
use domain_feeds::{AddedToSelection, SelectionCounts};
use kernel::Fault;
use uuid::Uuid;

use crate::Database;
use crate::columns::{column, sorted};
use crate::connection::{Connection, Parameters};
use crate::inbox::Apply;

const INSERT: &str = "
    INSERT INTO dev_stats.selection_additions (source_message_id, selection_item_id, property_object_id)
    SELECT unnest($1::uuid[]), unnest($2::uuid[]), unnest($3::uuid[])
    ON CONFLICT (source_message_id) DO NOTHING";
const COUNT: &str = "
    SELECT property_object_id, count(DISTINCT selection_item_id) AS items FROM dev_stats.selection_additions
    WHERE property_object_id = ANY($1) GROUP BY property_object_id";

#[async_trait]
impl Apply for AddedToSelection {
    async fn apply(transaction: &Connection, additions: &[Self]) -> Result<usize, Fault> {
        let rows = sorted(additions, |addition| addition.message_id);
        let columns: Parameters = &[
            &column(&rows, |addition| addition.message_id),
            &column(&rows, |addition| addition.item),
            &column(&rows, |addition| addition.object),
        ];
        let inserted = transaction.execute(INSERT, columns).await?;
        Ok(inserted as usize)
    }
}

#[async_trait]
impl SelectionCounts for Database {
    async fn count_selection_items(&self, objects: &[Uuid]) -> Result<HashMap<Uuid, i64>, Fault> {
        let rows = self.read(COUNT, &[&objects]).await?;
        Ok(rows.iter().map(|row| (row.get("property_object_id"), row.get("items"))).collect())
    }
}
