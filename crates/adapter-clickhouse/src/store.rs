use async_trait::async_trait;
use clickhouse::{Row, RowWrite};
use domain_dev_stats::{
    ErasedViewer, FactStore, FunnelError, FunnelQuery, ImportedPlacement, ProjectFunnel, Schema, Shipment,
    StoredView, ViewFact,
};
use kernel::{Fault, RowStream, ViewValues};
use uuid::Uuid;

use crate::connection::run;
use crate::rows::{ItemRow, PlacementRow, StatusRow, ViewRow};
use crate::{ClickHouse, erasure, funnel, pages, schema};

/// An amended view is taken from its status, which may outlive its fact.
const COUNTED_VIEWS: &str = "
    SELECT * FROM view_facts FINAL WHERE (property_object_id, last_activity_at, id, duration_microseconds) NOT IN (
        SELECT property_object_id, last_activity_at, id, duration_microseconds FROM view_standings FINAL
        WHERE standing IN ('replaced', 'amended'))
    UNION ALL
    SELECT property_object_id, last_activity_at, id, duration_microseconds, id, id, 0, last_activity_at
    FROM view_standings FINAL WHERE standing = 'amended'";
const PLACEMENTS: &str = "SELECT * FROM placements FINAL ORDER BY UUIDToNum(property_object_id)";

#[async_trait]
impl FactStore for ClickHouse {
    async fn schema(&self) -> Result<Schema, Fault> {
        schema::read(self).await
    }

    async fn create_schema(&self) -> Result<(), Fault> {
        schema::create(self).await
    }

    async fn insert(&self, mut shipment: Shipment) -> Result<(), Fault> {
        shipment.remove_expired();
        // The statuses go first, so that a void view never counts for a moment.
        let statuses = shipment.statuses.iter().map(|view| StatusRow::new(view, shipment.read_at));
        self.insert_rows::<StatusRow>("view_standings", statuses).await?;
        self.insert_rows::<ViewRow>("view_facts", shipment.views.iter().map(Into::into)).await?;
        self.insert_rows::<ItemRow>("item_facts", shipment.items.iter().map(Into::into)).await?;
        self.insert_rows::<PlacementRow>("placements", shipment.placements.iter().map(Into::into)).await
    }

    async fn erase(&self, erasures: &[ErasedViewer]) -> Result<Vec<Uuid>, Fault> {
        erasure::erase(self, erasures).await
    }

    async fn views_of(&self, person_hash: Uuid) -> Result<Vec<ViewFact>, Fault> {
        erasure::views_of(self, person_hash).await
    }

    async fn stored_views(&self) -> Result<RowStream<'static, StoredView>, Fault> {
        pages::open::<StatusRow, _>(self, include_str!("stored_views.sql"), StoredView::from).await
    }

    async fn placements(&self) -> Result<RowStream<'static, ImportedPlacement>, Fault> {
        pages::open::<PlacementRow, _>(self, PLACEMENTS, ImportedPlacement::from).await
    }

    async fn counted_views(&self) -> Result<RowStream<'static, ViewValues>, Fault> {
        pages::open(self, COUNTED_VIEWS, |row: ViewRow| ViewFact::from(row).view).await
    }

    async fn funnel(&self, query: &FunnelQuery) -> Result<ProjectFunnel, FunnelError> {
        funnel::read(self, query).await
    }
}

impl ClickHouse {
    async fn insert_rows<'a, T: Row + RowWrite>(
        &self,
        table: &str,
        rows: impl ExactSizeIterator<Item = T::Value<'a>>,
    ) -> Result<(), Fault> {
        if rows.len() == 0 {
            return Ok(());
        }
        run(async {
            // A replicated table drops a block that it has seen before, even if it has lost those rows since.
            let token = Uuid::new_v4().to_string();
            let mut insert =
                self.client.insert::<T>(table).await?.with_setting("insert_deduplication_token", token);
            for row in rows {
                insert.write(&row).await?;
            }
            insert.end().await
        })
        .await
    }
}
