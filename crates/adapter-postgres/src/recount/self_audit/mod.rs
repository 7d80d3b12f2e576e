//! Stores the findings of audits, and begins the parts of the self-audit.

mod scan;

use async_trait::async_trait;
use domain_views::{Counter, CounterPart, Fault, Finding, GrossSize, ObjectId, Proof, ProofStore};
use time::{Duration, OffsetDateTime};
use tokio_postgres::Row;
use uuid::Uuid;

use self::scan::{LedgerScan, Moment};
use super::adjusted_sums::{OPENING_TOTALS, read_opening_total};
use super::{COUNTERS, pending, totals};
use crate::Database;
use crate::columns::group_by_id;
use crate::connection::{Connection, Workload};
use crate::cursor::Cursor;

/// It limits the memory. The ledger has no index by object, so each part reads all of it.
const OBJECTS_PER_PART: i64 = 100_000;

/// The audit is in no hurry, so it takes no second core from the consumers.
const ONE_CORE: &str = "SET LOCAL max_parallel_workers_per_gather = 0;";
const ONE_SNAPSHOT: &str = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;";

const PROOF: &str =
    "SELECT expected_since, proved_at, drifted_at, lost_at, now() FROM user_activity.counter_proof";

const TAKE_TURN: &str = "
    UPDATE user_activity.counter_proof SET auditor = $1, turn_ends_at = now() + make_interval(secs => $2)
    WHERE auditor = $1 OR turn_ends_at < now()";

const GROSS_SIZE: &str = "
    UPDATE user_activity.counter_proof new
    SET views = (SELECT coalesce(sum(views_count::float8), 0) FROM user_activity.property_object_view_stats),
        ledger_bytes = pg_relation_size('user_activity.property_object_view_ledger')
    FROM user_activity.counter_proof old
    RETURNING old.views, old.ledger_bytes, new.views, new.ledger_bytes";

const FORGET_LOSS: &str =
    "UPDATE user_activity.counter_proof SET lost_at = NULL, views = 0, ledger_bytes = 0";

const LAST_OBJECT: &str = "
    SELECT property_object_id FROM (
        SELECT id AS property_object_id FROM user_activity.property_object_view_stats
        UNION ALL SELECT property_object_id FROM user_activity.live_opening_totals
    ) objects
    WHERE property_object_id > $1 ORDER BY property_object_id OFFSET $2 LIMIT 1";

#[async_trait]
impl ProofStore for Database {
    async fn proof(&self) -> Result<Proof, Fault> {
        let row = self.reader(Workload::ReadRequest).await?.one(PROOF, &[]).await?;
        Ok(Proof {
            expected_since: row.get("expected_since"),
            proved_at: row.get("proved_at"),
            drifted_at: row.get("drifted_at"),
            has_loss: row.get::<_, Option<OffsetDateTime>>("lost_at").is_some(),
            read_at: row.get("now"),
        })
    }

    async fn record_finding(&self, finding: Finding, at: Option<OffsetDateTime>) -> Result<(), Fault> {
        let column = match finding {
            Finding::Right => "proved_at",
            Finding::Drift => "drifted_at",
            Finding::Loss => "lost_at",
        };
        let sql = format!(
            "UPDATE user_activity.counter_proof SET {column} = greatest({column}, coalesce($1, now()))"
        );
        self.write(Workload::Step, &sql, &[&at]).await.map(drop)
    }

    async fn take_turn(&self, auditor: Uuid, duration: Duration) -> Result<bool, Fault> {
        Ok(self.write(Workload::Step, TAKE_TURN, &[&auditor, &duration.as_seconds_f64()]).await? > 0)
    }

    async fn forget_loss(&self) -> Result<(), Fault> {
        self.write(Workload::Step, FORGET_LOSS, &[]).await.map(drop)
    }

    async fn measure_gross_size(&self) -> Result<(GrossSize, GrossSize), Fault> {
        let mut transaction = self.transaction_with(Workload::Step, ONE_CORE).await?;
        let row = transaction.one(GROSS_SIZE, &[]).await?;
        transaction.commit().await?;
        let size = |column: usize| GrossSize { views: row.get(column), ledger_bytes: row.get(column + 1) };
        Ok((size(0), size(2)))
    }

    async fn begin_part(&self, after: Option<ObjectId>) -> Result<Option<CounterPart>, Fault> {
        let transaction =
            self.transaction_with(Workload::Step, &format!("{ONE_SNAPSHOT} {ONE_CORE}")).await?;
        let Some(moment) = Moment::of(&transaction).await? else { return Ok(None) };
        if pending::any_exists(&transaction).await? {
            return Ok(None);
        }

        let after = after.map(ObjectId::uuid);
        let last_row =
            transaction.query(LAST_OBJECT, &[&after.unwrap_or_default(), &OBJECTS_PER_PART]).await?;
        let last: Option<Uuid> = last_row.first().map(|row| row.get(0));
        let lower_bound = after.map_or("true".into(), |after| format!("property_object_id > '{after}'"));
        let objects = format!("{lower_bound} AND property_object_id <= '{}'", last.unwrap_or(Uuid::max()));

        let counters = format!("SELECT * FROM ({COUNTERS}) counters WHERE {objects}");
        let counters = read_all(&transaction, "part_counters", &counters, read_counter).await?;
        let opening_totals = OPENING_TOTALS.replace("{objects}", &objects);
        let opening_totals =
            read_all(&transaction, "part_totals", &opening_totals, read_opening_total).await?;

        Ok(Some(CounterPart {
            at: moment.at,
            last_object: last.map(Into::into),
            counters,
            summands: Box::new(LedgerScan::new(self.clone(), moment, (after, last), opening_totals)),
        }))
    }
}

/// `read` gets the rows of one object.
async fn read_all(
    transaction: &Connection,
    cursor_name: &'static str,
    sql: &str,
    read: fn(&[Row]) -> Counter,
) -> Result<Vec<Counter>, Fault> {
    let mut cursor = Cursor::open(transaction, cursor_name, sql).await?;
    let mut counters = Vec::new();
    while let Some(rows) = cursor.next().await? {
        counters.extend(group_by_id(&rows).map(read));
    }
    Ok(counters)
}

fn read_counter(rows: &[Row]) -> Counter {
    let row = &rows[0];
    Counter {
        object: row.get::<_, Uuid>("property_object_id").into(),
        totals: totals(row.get("views"), row.get("micros"), row.get("last_view")),
    }
}
