use async_trait::async_trait;
use clickhouse::query::{Query, RowCursor};
use clickhouse::{Row, RowWrite};
use domain_dev_stats::{
    CountedView, Erasure, FactStore, Funnel, FunnelError, FunnelQuery, Shipment, StoredView, ViewFact,
    ViewStream,
};
use kernel::Fault;
use uuid::Uuid;

use crate::ClickHouse;
use crate::connection::{run, to_fault};
use crate::rows::{ItemRow, PlacementRow, StandingRow, ViewRow};

const VIEWS_PER_BATCH: usize = 20_000;

const ID_AT: &str = "
    SELECT toString(id) FROM (
        SELECT id FROM view_facts WHERE UUIDToNum(id) > UUIDToNum({after:UUID}) AND UUIDToNum(id) <= UUIDToNum({until:UUID})
        ORDER BY UUIDToNum(id) LIMIT 1 OFFSET {position:UInt64})";
/// An amended view is taken from its standing, which may outlive its fact.
const COUNTED_VIEWS: &str = "
    SELECT * FROM view_facts FINAL WHERE (property_object_id, last_activity_at, id, duration_microseconds) NOT IN (
        SELECT property_object_id, last_activity_at, id, duration_microseconds FROM view_standings FINAL
        WHERE standing IN ('replaced', 'amended'))
    UNION ALL
    SELECT property_object_id, last_activity_at, id, duration_microseconds, id, id, 0, last_activity_at
    FROM view_standings FINAL WHERE standing = 'amended'
    ";

#[async_trait]
impl FactStore for ClickHouse {
    async fn has_tables(&self) -> Result<bool, Fault> {
        self.has_schema().await
    }

    async fn create_tables(&self) -> Result<(), Fault> {
        self.create_schema().await
    }

    async fn insert(&self, Shipment { views, standings, items, placements }: &Shipment) -> Result<(), Fault> {
        // The standings go first, so that a void view never counts for a moment.
        let standing_rows = standings.views.iter().map(|view| StandingRow::new(view, standings.version));
        self.insert_rows::<StandingRow<'_>>("view_standings", standing_rows).await?;
        self.insert_rows::<ViewRow>("view_facts", views.iter().map(Into::into)).await?;
        self.insert_rows::<ItemRow>("item_facts", items.iter().map(Into::into)).await?;
        self.insert_rows::<PlacementRow>("placements", placements.iter().map(Into::into)).await
    }

    async fn erase(&self, erasures: &[Erasure]) -> Result<Vec<Erasure>, Fault> {
        self.erase_viewers(erasures).await
    }

    async fn views_of(&self, person_hash: Uuid) -> Result<Vec<ViewFact>, Fault> {
        self.find_views(person_hash).await
    }

    async fn id_at(
        &self,
        after: Option<Uuid>,
        until: Option<Uuid>,
        position: usize,
    ) -> Result<Option<Uuid>, Fault> {
        let query = self.query_range(ID_AT, after, until).param("position", position);
        Ok(run(query.fetch_optional::<String>()).await?.and_then(|id| id.parse().ok()))
    }

    async fn stored_views(&self, after: Option<Uuid>, until: Option<Uuid>) -> Result<Vec<StoredView>, Fault> {
        let query = self.query_range(include_str!("stored_views.sql"), after, until);
        run(async {
            let mut rows = query.fetch::<StandingRow<'_>>()?;
            let mut views = Vec::new();
            while let Some(row) = rows.next().await? {
                views.push(row.into());
            }
            Ok(views)
        })
        .await
    }

    fn counted_views(&self) -> Result<Box<dyn ViewStream>, Fault> {
        let query = self.client.query_raw(COUNTED_VIEWS).with_setting("max_execution_time", "0");
        Ok(Box::new(CountedViews(query.fetch().map_err(to_fault)?)))
    }

    async fn funnel(&self, query: &FunnelQuery) -> Result<Funnel, FunnelError> {
        self.query_funnel(query).await
    }
}

impl ClickHouse {
    fn query_range(&self, sql: &str, after: Option<Uuid>, until: Option<Uuid>) -> Query {
        let query = self.client.query_raw(sql).param("after", after.unwrap_or_default().to_string());
        query.param("until", until.unwrap_or(Uuid::max()).to_string())
    }
    async fn insert_rows<'a, T: Row + RowWrite>(
        &self,
        table: &str,
        rows: impl ExactSizeIterator<Item = T::Value<'a>>,
    ) -> Result<(), Fault> {
        if rows.len() == 0 {
            return Ok(());
        }
        run(async {
            let mut insert = self.client.insert::<T>(table).await?;
            for row in rows {
                insert.write(&row).await?;
            }
            insert.end().await
        })
        .await
    }
}

struct CountedViews(RowCursor<ViewRow>);

#[async_trait]
impl ViewStream for CountedViews {
    async fn next(&mut self) -> Result<Vec<CountedView>, Fault> {
        let Self(rows) = self;
        run(async {
            let mut views = Vec::new();
            while views.len() < VIEWS_PER_BATCH
                && let Some(row) = rows.next().await?
            {
                views.push(ViewFact::from(row).view);
            }
            Ok(views)
        })
        .await
    }
}
