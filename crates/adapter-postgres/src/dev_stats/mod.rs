//! What the database holds for ClickHouse: the hierarchy, the changes that wait, and the result of the latest audit.

mod inbox;
mod placements;
mod queued_facts;
mod shipment;
mod snapshot;

use async_trait::async_trait;
use domain_dev_stats::{
    ErasedViewer, FactDifference, FactSource, ImportedPlacement, LedgerSnapshot, Placement, Receipt,
    Shipment, StoreState,
};
use kernel::{AdjustedView, Fault};
use time::Duration;
use usecases::consumers::{DEV_STATS, DEV_STATS_ITEMS};
use uuid::Uuid;

pub use self::inbox::FactInbox;
pub(crate) use self::queued_facts::FORGET_VIEWER;
use crate::Database;
use crate::changes::{self, ERASURES, PLACEMENTS, SECOND_LOOKS};
use crate::columns::column;
use crate::connection::{Connection, USE_INDEXES, Workload};
use crate::ledger::adjusted_views;

/// It changes when the server starts, as after a failover or a restore of its files, and when a dump replaces the ledger.
const DATABASE_FINGERPRINT: &str = "concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()),
    pg_relation_filepath('user_activity.property_object_view_ledger'))";
const RECORD_AUDIT: &str = "UPDATE dev_stats.state SET differences = $1, next_audit_at = now() + make_interval(secs => $2), audited_database =";

/// A transaction that has seen no state queues nothing, so it must end first. And a batch that is being committed would
/// overwrite a lowered offset. Others wait while we wait for these locks, so we soon give up and try again.
const LOCK_WRITERS: &str = "SET LOCAL lock_timeout = '900ms'; LOCK engagement.consumer_offsets, engagement.changes IN EXCLUSIVE MODE";
const ATTACH: &str = "
    WITH rewound AS (UPDATE engagement.consumer_offsets SET next_offset = 0 WHERE consumer IN ($1, $2)),
         fill AS (INSERT INTO engagement.changes (consumer, subject, ids) VALUES ($1, 'fills', '{}'))
    INSERT INTO dev_stats.state (is_replicated) VALUES ($3) ON CONFLICT (is_only_row) DO UPDATE SET is_replicated = $3";
const DETACH: &str = "
    DELETE FROM dev_stats.state; DELETE FROM dev_stats.queued_facts;
    DELETE FROM engagement.changes WHERE consumer = 'dev-stats'";

const ALL_ERASURES: &str = "SELECT person_hash FROM engagement.erasures";
const FIND_ERASURES: &str =
    "SELECT person_hash, erased_at FROM engagement.erasures WHERE person_hash = ANY($1)";
const CONFIRM_ERASURES: &str = "
    WITH done AS (DELETE FROM engagement.changes WHERE id = ANY($1) AND NOT ids && $2 RETURNING *)
    INSERT INTO engagement.changes (consumer, subject, ids, queued_at)
    SELECT consumer, 'second-looks', ids, now() + interval '5s' * 2 ^ look
    FROM done, generate_series(0, 9) look WHERE subject = 'erasures'";
const IS_ERASURE_WAITING: &str =
    "SELECT FROM engagement.changes WHERE consumer = 'dev-stats' AND subject = 'erasures' AND $1 = ANY (ids)";

async fn read_store_state(connection: &Connection) -> Result<Option<StoreState>, Fault> {
    let sql = include_str!("store_state.sql").replace("{fingerprint}", DATABASE_FINGERPRINT);
    Ok(connection.query(&sql, &[]).await?.first().map(|row| StoreState {
        is_replicated: row.get("is_replicated"),
        must_fill: row.get("must_fill"),
        is_audit_due: row.get("is_audit_due"),
        next_audit_at: row.get("next_audit_at"),
        differences: row.get("differences"),
        waiting_erasures: row.get("waiting_erasures"),
    }))
}

// An instance that only serves the API has no connections for background work, and it erases people and shows the
// status too. So the statements for those count as requests.
#[async_trait]
impl FactSource for Database {
    async fn store_state(&self) -> Result<Option<StoreState>, Fault> {
        read_store_state(&self.reader(Workload::ReadRequest).await?).await
    }

    async fn attach(&self, is_replicated: bool) -> Result<(), Fault> {
        let mut transaction = self.transaction_with(Workload::Step, LOCK_WRITERS).await?;
        transaction.execute(ATTACH, &[&DEV_STATS, &DEV_STATS_ITEMS, &is_replicated]).await?;
        SECOND_LOOKS.add(&transaction, ALL_ERASURES).await?;
        PLACEMENTS.add(&transaction, "SELECT property_object_id FROM dev_stats.placements").await?;
        transaction.commit().await
    }

    async fn detach(&self) -> Result<(), Fault> {
        let mut transaction = self.transaction_with(Workload::Maintenance, LOCK_WRITERS).await?;
        transaction.script(DETACH).await?;
        transaction.commit().await
    }

    async fn next_shipment(&self, limit: usize) -> Result<(Shipment, Receipt), Fault> {
        shipment::read(&self.transaction_with(Workload::Step, USE_INDEXES).await?, limit).await
    }

    async fn confirm(&self, receipt: &Receipt) -> Result<(), Fault> {
        let mut transaction = self.transaction_with(Workload::Step, USE_INDEXES).await?;
        changes::remove(&transaction, &receipt.changes).await?;
        transaction.execute(queued_facts::DELETE, &[&receipt.facts]).await?;
        transaction.commit().await
    }

    async fn queue_all_erasures(&self) -> Result<(), Fault> {
        self.write(Workload::Step, &SECOND_LOOKS.insert(ALL_ERASURES), &[]).await.map(drop)
    }

    async fn next_erasures(&self, limit: usize) -> Result<(Vec<ErasedViewer>, Receipt), Fault> {
        let reader = self.reader(Workload::ReadRequest).await?;
        let mut changes = ERASURES.peek(&reader, limit).await?;
        if changes.rows.is_empty() {
            changes = SECOND_LOOKS.peek(&reader, limit).await?;
        }
        let erasures = column(&reader.query(FIND_ERASURES, &[&changes.ids]).await?, |row| ErasedViewer {
            person_hash: row.get("person_hash"),
            erased_at: row.get("erased_at"),
        });
        Ok((erasures, Receipt { changes: changes.rows, facts: Vec::new(), is_full: changes.is_full }))
    }

    async fn confirm_erasures(&self, receipt: &Receipt, unfinished: &[Uuid]) -> Result<(), Fault> {
        self.write(Workload::WriteRequest, CONFIRM_ERASURES, &[&receipt.changes, &unfinished]).await.map(drop)
    }

    async fn is_erasure_waiting(&self, person_hash: Uuid) -> Result<bool, Fault> {
        Ok(!self.read(IS_ERASURE_WAITING, &[&person_hash]).await?.is_empty())
    }

    async fn snapshot(&self, patience: Duration, only_if_due: bool) -> Result<Option<LedgerSnapshot>, Fault> {
        snapshot::open(self, patience, only_if_due).await
    }

    async fn ledger_views(&self, ids: &[Uuid]) -> Result<Vec<AdjustedView>, Fault> {
        adjusted_views(&self.transaction_with(Workload::Step, USE_INDEXES).await?, ids).await
    }

    async fn placements(&self, objects: &[Uuid]) -> Result<Vec<ImportedPlacement>, Fault> {
        placements::find(&self.reader(Workload::Step).await?, objects).await
    }

    async fn mend(&self, differences: &[FactDifference]) -> Result<(), Fault> {
        let mut transaction = self.transaction_with(Workload::Step, USE_INDEXES).await?;
        shipment::queue_differences(&transaction, differences).await?;
        transaction.commit().await
    }

    async fn record_audit(&self, differences: usize, time_until_next: Duration) -> Result<(), Fault> {
        let sql = format!("{RECORD_AUDIT} {DATABASE_FINGERPRINT}");
        self.write(Workload::Step, &sql, &[&(differences as i64), &time_until_next.as_seconds_f64()])
            .await
            .map(drop)
    }

    async fn import_placements(&self, placements: &[Placement]) -> Result<(), Fault> {
        placements::import(self, placements).await
    }
}
