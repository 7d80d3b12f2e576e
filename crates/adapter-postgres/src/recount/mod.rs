//! Compares the counters with the adjusted ledger, and corrects them. [`ledger`] has the steps that only an audit and a
//! rebuild take, [`adjustments`] those of an adjustment, and [`pending`] writes the counters.
//! The long statements are in the `.sql` files.

mod adjusted_sums;
mod adjustments;
pub(crate) mod copies;
mod findings;
mod ledger;
mod log;
mod pending;

use std::pin::pin;

use async_stream::try_stream;
use async_trait::async_trait;
use domain_views::{
    AdjustmentDraft, AdjustmentEffect, AdjustmentRequest, Correction, Fault, RecountError, RecountKind,
    RecountRun, RecountStore, RowStream, Selected, StagedView, Totals, ViewSource,
};
use time::{Duration, OffsetDateTime};
use tokio_postgres::Row;
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::Type;
use uuid::Uuid;

pub use self::pending::CorrectionWriter;
use crate::Database;
use crate::connection::{Connection, Parameters, Workload};
use crate::locks::Lock;

const COUNTERS: &str = include_str!("counters.sql");

const ONE_SNAPSHOT: &str = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;";

const COPY_STAGED: &str = "COPY staged FROM STDIN (FORMAT binary)";
const STAGED_TYPES: &[Type] = &[
    Type::UUID,
    Type::UUID,
    Type::INT8,
    Type::TIMESTAMPTZ,
    Type::INT8,
    Type::INT8,
    Type::BOOL,
    Type::BOOL,
    Type::BOOL,
];

/// The lock lasts as long as the connection. If it is taken, this waits briefly and tries once more. The holder
/// may be a run that was just killed, and the server needs a moment to notice that.
const TRY_LOCK: &str = "
    SELECT CASE
        WHEN pg_try_advisory_lock(key) THEN true
        WHEN pg_sleep(0.25) IS NOT NULL THEN pg_try_advisory_lock(key)
    END AS locked
    FROM {key} AS key";
/// One page of corrections, after the id in `$1`. If `$1` is NULL, it is the first page.
const CORRECTIONS: &str = "
    SELECT id, old_views, old_micros, old_last_view, new_views, new_micros, new_last_view FROM corrections
    WHERE id >= coalesce($1, '00000000-0000-0000-0000-000000000000'::uuid) AND id IS DISTINCT FROM $1
      AND (old_views, old_micros, old_last_view) IS DISTINCT FROM (new_views, new_micros, new_last_view)
    ORDER BY id LIMIT 20000";

/// What to recount, as pieces of SQL.
#[derive(Clone, Copy)]
struct Scope {
    /// A subquery with the ledger's columns and `changed`, which is true for a row that is still to be written.
    pub(crate) views: &'static str,
    /// A condition on `property_object_id`.
    pub(crate) objects: &'static str,
    /// A condition on `view_id`. It must hold for every amended view that may count for one of the objects.
    pub(crate) adjusted_views: &'static str,
}

impl Scope {
    /// It reads no temporary table, so PostgreSQL can scan it in parallel.
    pub(crate) const WHOLE_LEDGER: Self = Self {
        views: "(SELECT *, false AS changed FROM user_activity.property_object_view_ledger)",
        objects: "true",
        adjusted_views: "true",
    };

    pub(crate) fn fill_in(self, sql: &str) -> String {
        sql.replace("{views}", self.views)
            .replace("{objects}", self.objects)
            .replace("{adjusted_views}", self.adjusted_views)
    }
}

/// A connection of its own, whose temporary table `corrections` holds the counters that differ.
struct Recount {
    connection: Connection,
    /// How many views were copied into the temporary table `staged`.
    staged_count: i64,
    kind: RecountKind,
}

#[async_trait]
impl RecountStore for Database {
    async fn begin_recount(&self, kind: RecountKind) -> Result<Box<dyn RecountRun>, RecountError> {
        Ok(Box::new(Recount::begin(self, kind, ledger::BEGIN).await?))
    }

    async fn begin_adjustment(
        &self,
        request: AdjustmentRequest<'_>,
    ) -> Result<(Selected, Box<dyn AdjustmentDraft>), RecountError> {
        let recount =
            Recount::begin(self, RecountKind::Repair, include_str!("adjustments/begin.sql")).await?;
        adjustments::select(recount, request).await
    }
}

impl Recount {
    async fn begin(database: &Database, kind: RecountKind, own_tables: &str) -> Result<Self, RecountError> {
        let mut connection = database.with_own_pool().connection(Workload::Maintenance).await?;
        // An audit's transaction is never committed, so it leaves neither a table nor a setting behind in a pooler.
        if kind == RecountKind::Audit {
            connection.begin(&[ONE_SNAPSHOT, database.audit_lock_timeout()].concat()).await?;
        }
        connection.script(include_str!("begin.sql")).await?;
        connection.script(own_tables).await?;
        if kind != RecountKind::Audit {
            let lock = connection.one(&TRY_LOCK.replace("{key}", &Lock::Recount.key()), &[]).await?;
            if !lock.get::<_, bool>("locked") {
                return Err(RecountError::Busy);
            }
            pending::write_all(&mut connection).await?;
        }
        Ok(Self { connection, staged_count: 0, kind })
    }

    async fn copy_to_staged(&mut self, views: &[StagedView]) -> Result<(), Fault> {
        let copy = async {
            let sink = self.connection.client().copy_in(COPY_STAGED).await?;
            let mut writer = pin!(BinaryCopyInWriter::new(sink, STAGED_TYPES));
            for (read_order, StagedView { view, source, sent_order, is_unread }) in
                (self.staged_count..).zip(views)
            {
                let values: Parameters = &[
                    &view.id().uuid(),
                    &view.object().uuid(),
                    &(view.duration().whole_microseconds() as i64),
                    &view.last_activity_at(),
                    sent_order,
                    &read_order,
                    &(*source != ViewSource::File),
                    &(*source == ViewSource::Viewer),
                    is_unread,
                ];
                writer.as_mut().write(values).await?;
            }
            writer.finish().await
        };
        self.staged_count += self.connection.run(copy).await?.cast_signed();
        Ok(())
    }

    /// The rows of the table `corrections`.
    fn read_corrections(&self) -> RowStream<'_, Correction> {
        Box::pin(try_stream! {
            let mut after: Option<Uuid> = None;
            loop {
                let rows = self.connection.query(CORRECTIONS, &[&after]).await?;
                let Some(last) = rows.last() else { break };
                after = Some(last.get("id"));
                yield rows.iter().map(read_correction).collect();
            }
        })
    }

    /// Fills the table `corrections`. Call it inside a transaction.
    async fn find_corrections(&self, scope: Scope) -> Result<AdjustmentEffect, Fault> {
        let effect = adjusted_sums::fill(&self.connection, scope).await?;
        self.connection
            .script(&scope.fill_in(include_str!("compare.sql")).replace("{counters}", COUNTERS))
            .await?;
        Ok(effect)
    }
}

/// `table` holds corrections, and `page` is a condition on `correction.id`.
fn catch_up(table: &str, page: &str) -> String {
    include_str!("catch_up.sql")
        .replace("{corrections}", table)
        .replace("{page}", page)
        .replace("{counters}", COUNTERS)
}

/// Without the setting, the planner may read the ledger once for each correction.
fn recompute_last_views(table: &str) -> String {
    let statement = include_str!("recompute_last_views.sql").replace("{corrections}", table);
    format!("SET LOCAL enable_nestloop = off; {statement} SET LOCAL enable_nestloop = on;")
}

pub(crate) fn read_correction(row: &Row) -> Correction {
    Correction {
        object: row.get::<_, Uuid>("id").into(),
        stored: totals(row.get("old_views"), row.get("old_micros"), row.get("old_last_view")),
        recounted: totals(row.get("new_views"), row.get("new_micros"), row.get("new_last_view")),
    }
}

/// Without a `last_viewed_at` there are no views.
pub(crate) fn totals(views: i64, microseconds: i64, last_viewed_at: Option<OffsetDateTime>) -> Totals {
    match last_viewed_at {
        Some(time) => Totals::new(views.unsigned_abs(), Duration::microseconds(microseconds), time),
        None => Totals::default(),
    }
}
