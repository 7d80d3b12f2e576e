//! Stores decisions, copies them to Kafka, and applies those again that the database has lost.

use async_trait::async_trait;
use contracts::{DecisionCopy, DecisionKey, Timestamp};
use domain_personal_data::Tombstone;
use kernel::Fault;
use messaging::clock::{Clock, SystemClock};
use messaging::publishing::{DeliveryMode, Message};
use time::OffsetDateTime;
use tokio_postgres::Row;
use usecases::decisions::DecisionStore;

use crate::columns::column;
use crate::connection::errors::SERVICE;
use crate::connection::{Connection, Parameters, WALK_INDEXES, Workload};
use crate::inbox::Apply;
use crate::locks::Lock;
use crate::recount::copies;
use crate::{Database, personal_data, popularity, selections};

const INSERT: &str = "
    INSERT INTO engagement.decisions
    SELECT unnest($1::text[]), unnest($2::uuid[]), unnest($3::timestamptz[]), unnest($4::int[]), unnest($5::text[])::json,
        true, CASE WHEN $6 THEN now() END
    ON CONFLICT (kind, subject, made_at, part) DO NOTHING";

const COPYING: &str = "
    SELECT EXISTS (SELECT FROM engagement.consumer_offsets WHERE consumer = 'decisions' AND log_has_changed) AS has_lost_copies,
        EXISTS (SELECT FROM engagement.decisions WHERE NOT is_copied) AS has_uncopied";
const FORGET_COPIES: &str = "
    UPDATE engagement.consumer_offsets SET log_has_changed = false WHERE consumer = 'decisions';
    UPDATE engagement.decisions SET is_copied = false WHERE is_copied";
const COPY_SOME: &str = "
    WITH copied AS (
        UPDATE engagement.decisions SET is_copied = true WHERE ctid = ANY (ARRAY (
            SELECT ctid FROM engagement.decisions WHERE NOT is_copied ORDER BY made_at, part LIMIT $1 FOR UPDATE))
        RETURNING *
    )
    SELECT copy::text FROM copied ORDER BY made_at, kind, part";

/// The kinds that can wait for long come last, so that they hold up no link and no erasure.
const LOST: &str = "
    SELECT copy::text FROM engagement.decisions WHERE lost_since IS NOT NULL AND part = 1
    ORDER BY kind IN ('Adjustment', 'Undoing', 'TimeZone'), made_at, kind LIMIT $1";
const LOCK_LOST: &str = "
    SELECT FROM engagement.decisions
    WHERE (kind, subject, made_at, part) = ($1, $2, $3, 1) AND lost_since IS NOT NULL FOR UPDATE SKIP LOCKED";
const NOTE_APPLIED: &str =
    "UPDATE engagement.decisions SET lost_since = NULL WHERE (kind, subject, made_at) = ($1, $2, $3)";
const IS_LATEST: &str =
    "SELECT WHERE NOT EXISTS (SELECT FROM engagement.decisions WHERE kind = $1 AND made_at > $2)";

const COUNT_LOST_ADJUSTMENTS: &str = "
    SELECT (SELECT count(*) FROM user_activity.view_adjustments WHERE awaits_recount) + count(*) FROM (
        SELECT kind, made_at FROM engagement.decisions WHERE lost_since IS NOT NULL AND part = 1
        UNION
        SELECT * FROM unnest($1::text[], $2::timestamptz[]) AS unread (kind, made_at) WHERE NOT EXISTS (
            SELECT FROM engagement.decisions stored WHERE (stored.kind, stored.made_at) = (unread.kind, unread.made_at))
    ) lost WHERE kind IN ('Adjustment', 'Undoing')";

impl Connection {
    /// Call it in the transaction that decides. A repeat makes no second copy.
    pub(crate) async fn record_decision(&self, decision: DecisionCopy) -> Result<(), Fault> {
        if insert(self, std::slice::from_ref(&decision), false).await? == 0 {
            return Ok(());
        }
        append_copies(self, vec![decision]).await
    }
}

/// Returns how many were new.
async fn insert(transaction: &Connection, copies: &[DecisionCopy], are_lost: bool) -> Result<u64, Fault> {
    let keys = column(copies, DecisionCopy::key);
    let values: Parameters = &[
        &column(&keys, |key| key.kind),
        &column(&keys, |key| key.subject),
        &column(&keys, |key| key.made_at),
        &column(&keys, |key| key.part),
        &column(copies, |copy| serde_json::to_string(copy).ok()),
        &are_lost,
    ];
    transaction.execute(INSERT, values).await
}

async fn append_copies(transaction: &Connection, copies: Vec<DecisionCopy>) -> Result<(), Fault> {
    let now = SystemClock.now();
    let message = |copy| {
        Message::event(transaction.prefix(), DecisionCopy::RECORD_KEY, now, copy, DeliveryMode::Ordered)
    };
    transaction.append(&Vec::from_iter(copies.into_iter().map(message))).await
}

fn read_copies(rows: &[Row]) -> Result<Vec<DecisionCopy>, Fault> {
    let copies: Result<_, _> = rows.iter().map(|row| serde_json::from_str(row.get("copy"))).collect();
    copies.map_err(|error| {
        Fault::failed(SERVICE, "it holds a decision that only a newer release can read", error)
    })
}

#[async_trait]
impl Apply for DecisionCopy {
    async fn apply(transaction: &Connection, copies: &[Self]) -> Result<usize, Fault> {
        Ok(insert(transaction, copies, true).await? as usize)
    }
}

#[async_trait]
impl DecisionStore for Database {
    async fn copy_decisions(&self, limit: usize) -> Result<usize, Fault> {
        let state = self.reader(Workload::Step).await?.one(COPYING, &[]).await?;
        if state.get("has_lost_copies") {
            let mut transaction = self.transaction(Workload::Maintenance).await?;
            transaction.script(FORGET_COPIES).await?;
            transaction.commit().await?;
        } else if !state.get::<_, bool>("has_uncopied") {
            return Ok(0);
        }
        let mut transaction = self.transaction(Workload::Step).await?;
        let rows = transaction.query(COPY_SOME, &[&(limit as i64)]).await?;
        append_copies(&transaction, read_copies(&rows)?).await?;
        transaction.commit().await?;
        Ok(rows.len())
    }

    async fn lost_decisions(&self, limit: usize) -> Result<Vec<DecisionCopy>, Fault> {
        read_copies(
            &self
                .transaction_with(Workload::Step, WALK_INDEXES)
                .await?
                .query(LOST, &[&(limit as i64)])
                .await?,
        )
    }

    async fn restore(
        &self,
        lost: &[DecisionCopy],
        caught_up_at: Option<OffsetDateTime>,
    ) -> Result<usize, Fault> {
        let mut transaction = self.connection(Workload::Maintenance).await?;
        let mut count = 0;
        for decision in lost {
            let DecisionKey { kind, subject, made_at, .. } = decision.key();
            let key: Parameters = &[&kind, &subject, &made_at];
            transaction.begin("").await?;
            let is_ours = !transaction.query(LOCK_LOST, key).await?.is_empty();
            if is_ours && apply_again(&transaction, decision, caught_up_at).await? {
                transaction.execute(NOTE_APPLIED, key).await?;
                tracing::warn!(kind, %made_at, "a decision that the database had lost has returned from its copy");
                count += 1;
            }
            transaction.commit().await?;
        }
        Ok(count)
    }

    async fn count_lost_adjustments(&self, unread: &[DecisionKey]) -> Result<i64, Fault> {
        let values: Parameters = &[&column(unread, |key| key.kind), &column(unread, |key| key.made_at)];
        Ok(self.read(COUNT_LOST_ADJUSTMENTS, values).await?[0].get(0))
    }
}

/// Returns `false` if the decision has to wait.
async fn apply_again(
    transaction: &Connection,
    decision: &DecisionCopy,
    caught_up_at: Option<OffsetDateTime>,
) -> Result<bool, Fault> {
    match decision {
        DecisionCopy::Erasure { person_hash, erased_at: Timestamp(erased_at), topic_ends } => {
            let tombstone = Tombstone { erased_at: *erased_at, topic_ends: topic_ends.clone() };
            personal_data::restore_tombstone(transaction, *person_hash, &tombstone).await?;
        }
        DecisionCopy::Adjustment { made_at, body, .. } => {
            return copies::restore_adjustment(transaction, *made_at, body, caught_up_at).await;
        }
        DecisionCopy::Undoing { made_at, undone_at, undone_by, reason } => {
            return copies::restore_undoing(transaction, *made_at, *undone_at, undone_by, reason).await;
        }
        DecisionCopy::WithdrawnLink { selection_id, share_id, at: Timestamp(at) } => {
            selections::withdraw_link_again(transaction, *selection_id, *share_id, *at).await?;
        }
        DecisionCopy::ReplacedCode { selection_id, .. } => {
            selections::replace_code_again(transaction, *selection_id).await?;
        }
        DecisionCopy::DeletedSelection { selection_id, version, at: Timestamp(at) } => {
            selections::delete_again(transaction, *selection_id, *version, *at).await?;
        }
        DecisionCopy::TimeZone { zone, at: Timestamp(at) } => {
            transaction.script(&Lock::Popularity.exclusive()).await?;
            if !transaction.query(IS_LATEST, &[&decision.key().kind, at]).await?.is_empty() {
                popularity::set_calendar(transaction, &popularity::parse_calendar(zone)?, SystemClock.now())
                    .await?;
            }
        }
    }
    Ok(true)
}
