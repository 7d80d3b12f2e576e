//! What waits for its shipment to ClickHouse, and the state of that work.

mod ledger;
mod shipment;
mod stage;

use async_trait::async_trait;
use domain_dev_stats::{Erasure, FactSource, LedgerRead, Placement, Receipt, Shipment, SyncPosition};
use kernel::Fault;
use time::{Duration, OffsetDateTime};
use usecases::consumers::{DEV_STATS, DEV_STATS_ITEMS, VIEWS};
use uuid::Uuid;

pub(crate) use self::stage::forget_staged_viewer;
use crate::Database;
use crate::columns::column;
use crate::connection::{Connection, Parameters, Workload};

/// The work that waits, as rows of a consumer, a count and a time.
pub(crate) const WAITING_WORK: &str = include_str!("waiting_work.sql");

const MUST_START_OVER: &str = "SELECT must_start_over FROM dev_stats.state";
/// An adjustment that is being made has not seen the state, so it queues nothing. It must end before the first sync.
const WAIT_FOR_ADJUSTMENTS: &str = "LOCK user_activity.view_adjustments IN SHARE MODE";
const REQUEST_START_OVER: &str = "INSERT INTO dev_stats.state DEFAULT VALUES ON CONFLICT (is_only_row) DO UPDATE SET must_start_over = true";
/// Without the lock, a batch that is being committed would overwrite the lowered offset. Every consumer waits while we
/// wait for it, so we soon give up and try again.
const LOCK_OFFSETS: &str =
    "SET LOCAL lock_timeout = '900ms'; LOCK engagement.consumer_offsets IN EXCLUSIVE MODE";
const REWIND: &str = "
    WITH rewound AS (UPDATE engagement.consumer_offsets SET next_offset = 0 WHERE consumer IN ($1, $2))
    UPDATE dev_stats.state SET must_start_over = false, sync_requested_at = now(), synced_until = NULL";
const SHIP_AGAIN: [&str; 3] = [
    "UPDATE dev_stats.placements SET is_shipped = false WHERE is_shipped",
    "UPDATE engagement.erasures SET shipped_erased_at = NULL WHERE shipped_erased_at IS NOT NULL",
    "UPDATE dev_stats.state SET started_at = now(), sync_requested_at = now(), synced_until = NULL",
];
const REQUEST_SYNC: &str =
    "UPDATE dev_stats.state SET sync_requested_at = clock_timestamp(), synced_until = NULL";
const SYNC_POSITION: &str =
    "SELECT sync_requested_at, synced_until FROM dev_stats.state WHERE sync_requested_at IS NOT NULL";
const ADVANCE_SYNC: &str = "
    UPDATE dev_stats.state SET synced_until = $2, sync_requested_at = CASE WHEN $2::uuid IS NOT NULL THEN $1::timestamptz END
    WHERE sync_requested_at = $1";

const HAS_UNREAD_VIEWS: &str = "
    SELECT FROM engagement.consumer_offsets upstream
    LEFT JOIN engagement.consumer_offsets own ON (own.consumer, own.topic, own.partition) = ($2, upstream.topic, upstream.partition)
    WHERE upstream.consumer = $1 AND upstream.next_offset > coalesce(own.next_offset, 0)";
const STAGED_COUNT: &str = "
    SELECT coalesce(sum(greatest(size, 100)), 0)
    FROM (SELECT size FROM dev_stats.staged_views UNION ALL SELECT size FROM dev_stats.staged_items) batches";
const TAKE_TURN: &str =
    "UPDATE dev_stats.state SET next_turn_at = now() + make_interval(secs => $1) WHERE next_turn_at <= now()";
const END_TURN: &str = "UPDATE dev_stats.state SET next_turn_at = now() + make_interval(secs => $1)";

/// A marker that was restored waits until the staged views have lost the person again.
const ERASURES: &str = "
    (SELECT person_hash, erased_at FROM engagement.erasures
     WHERE shipped_erased_at IS DISTINCT FROM erased_at AND restored_at IS NULL ORDER BY erased_at DESC LIMIT 500)
    UNION
    (SELECT person_hash, erased_at FROM engagement.erasures
     WHERE $1::timestamptz IS NOT NULL AND shipped_at > $1 ORDER BY erased_at DESC LIMIT 500)";
const NOTE_ERASURES: &str = "
    UPDATE engagement.erasures marker SET shipped_erased_at = done.erased_at, shipped_at = now()
    FROM unnest($1::uuid[], $2::timestamptz[]) AS done (person_hash, erased_at)
    WHERE marker.person_hash = done.person_hash AND shipped_erased_at IS DISTINCT FROM done.erased_at";

const PLACEMENTS_PER_STATEMENT: usize = 20_000;
/// Imports take turns, so that the later one has the later time.
const LOCK_IMPORTS: &str = "SELECT pg_advisory_xact_lock(hashtextextended('pin-engagement hierarchy', 0))";
const IMPORT_PLACEMENTS: &str = "
    INSERT INTO dev_stats.placements
    SELECT unnest($1::uuid[]), unnest($2::uuid[]), unnest($3::uuid[]), unnest($4::uuid[]), statement_timestamp()
    ON CONFLICT (property_object_id) DO UPDATE SET (project_id, building_id, layout_id, imported_at, is_shipped)
        = (excluded.project_id, excluded.building_id, excluded.layout_id, excluded.imported_at, false)";

/// Call it in a transaction that may change rows of the ledger, or accept that some are lost.
pub(crate) async fn request_sync(transaction: &Connection) -> Result<(), Fault> {
    transaction.script(REQUEST_SYNC).await
}

impl Database {
    pub(crate) async fn has_dev_stats_started(&self) -> Result<bool, Fault> {
        Ok(!self.read(MUST_START_OVER, &[]).await?.is_empty())
    }
}

// An instance that only serves the API has no connections for background work, and it erases people too. So the
// statements about erasures count as requests.
#[async_trait]
impl FactSource for Database {
    async fn must_start_over(&self) -> Result<bool, Fault> {
        let state = self.reader(Workload::Step).await?.query(MUST_START_OVER, &[]).await?.pop();
        Ok(state.is_none_or(|state| state.get("must_start_over")))
    }

    async fn request_start_over(&self) -> Result<(), Fault> {
        let mut transaction = self.transaction_with(Workload::Step, WAIT_FOR_ADJUSTMENTS).await?;
        transaction.script(REQUEST_START_OVER).await?;
        transaction.commit().await
    }

    async fn start_over(&self) -> Result<(), Fault> {
        self.ship_again().await?;
        let mut transaction = self.transaction_with(Workload::Step, LOCK_OFFSETS).await?;
        transaction.execute(REWIND, &[&DEV_STATS, &DEV_STATS_ITEMS]).await?;
        transaction.commit().await
    }

    async fn ship_again(&self) -> Result<(), Fault> {
        for statement in SHIP_AGAIN {
            self.write(Workload::Step, statement, &[]).await?;
        }
        Ok(())
    }

    async fn has_work(&self) -> Result<bool, Fault> {
        let sql = format!("SELECT FROM ({WAITING_WORK}) work WHERE count > 0");
        Ok(!self.reader(Workload::Step).await?.query(&sql, &[]).await?.is_empty())
    }

    async fn has_unread_views(&self) -> Result<bool, Fault> {
        Ok(!self
            .reader(Workload::Step)
            .await?
            .query(HAS_UNREAD_VIEWS, &[&VIEWS, &DEV_STATS])
            .await?
            .is_empty())
    }

    async fn staged_count(&self) -> Result<usize, Fault> {
        Ok(self.reader(Workload::Step).await?.one(STAGED_COUNT, &[]).await?.get::<_, i64>(0) as usize)
    }

    async fn take_turn(&self, duration: Duration) -> Result<bool, Fault> {
        Ok(self.write(Workload::Step, TAKE_TURN, &[&duration.as_seconds_f64()]).await? > 0)
    }

    async fn end_turn(&self, pause: Duration) -> Result<(), Fault> {
        self.write(Workload::Step, END_TURN, &[&pause.as_seconds_f64()]).await.map(drop)
    }

    async fn next_shipment(&self, limit: usize) -> Result<(Shipment, Box<dyn Receipt>), Fault> {
        shipment::read(self, limit).await
    }

    async fn erasures(&self, since: Option<OffsetDateTime>) -> Result<Vec<Erasure>, Fault> {
        let rows = self.read(ERASURES, &[&since]).await?;
        Ok(column(&rows, |row| Erasure {
            person_hash: row.get("person_hash"),
            erased_at: row.get("erased_at"),
        }))
    }

    async fn confirm_erasures(&self, erasures: &[Erasure]) -> Result<(), Fault> {
        let columns: Parameters = &[
            &column(erasures, |erasure| erasure.person_hash),
            &column(erasures, |erasure| erasure.erased_at),
        ];
        self.write(Workload::WriteRequest, NOTE_ERASURES, columns).await.map(drop)
    }

    async fn sync_position(&self) -> Result<Option<SyncPosition>, Fault> {
        let row = self.reader(Workload::Step).await?.query(SYNC_POSITION, &[]).await?.pop();
        Ok(row.map(|row| SyncPosition {
            requested_at: row.get("sync_requested_at"),
            after: row.get("synced_until"),
        }))
    }

    async fn advance_sync(&self, from: SyncPosition, until: Option<Uuid>) -> Result<(), Fault> {
        self.write(Workload::Step, ADVANCE_SYNC, &[&from.requested_at, &until]).await.map(drop)
    }

    async fn ledger_after(&self, after: Option<Uuid>, limit: usize) -> Result<LedgerRead, Fault> {
        ledger::after(self, after, limit).await
    }

    async fn ledger_views(&self, ids: &[Uuid]) -> Result<LedgerRead, Fault> {
        ledger::with_ids(self, ids).await
    }

    async fn import_placements(&self, placements: &[Placement]) -> Result<(), Fault> {
        let mut transaction = self.transaction_with(Workload::Maintenance, LOCK_IMPORTS).await?;
        for part in placements.chunks(PLACEMENTS_PER_STATEMENT) {
            let columns: Parameters = &[
                &column(part, |placement| placement.object),
                &column(part, |placement| placement.project),
                &column(part, |placement| placement.building),
                &column(part, |placement| placement.layout),
            ];
            transaction.execute(IMPORT_PLACEMENTS, columns).await?;
        }
        transaction.commit().await
    }
}
