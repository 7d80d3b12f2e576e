//! Finds, exports and erases the rows that name a person. [`rows`] says where each category is stored.
//!
//! A new column must be declared in `tests/personal-data.txt`, as handled here or as not personal.

mod erase;
mod export;
mod letters;
mod restore;
mod rows;

use async_trait::async_trait;
use contracts::{DecisionCopy, Timestamp};
use domain_personal_data::{
    DataCategory, ErasedRows, Erasure, ErasureTime, PersonalDataStore, PersonalRows, TopicEnds,
};
use kernel::Fault;
use time::OffsetDateTime;
use usecases::erased::person_hash;
use uuid::Uuid;

pub(crate) use self::restore::restore_tombstone;
use crate::changes::ERASURES;
use crate::connection::{Connection, Durability, LIFT_TIMEOUT, Parameters, Workload};
use crate::locks::Lock;
use crate::{Database, tombstones};

/// An adjustment is kept for ever, and an operator may have named the person in it. `$1` is a regular expression.
const REMOVE_FROM_NOTES: &str = "
    UPDATE user_activity.view_adjustments
    SET reason = regexp_replace(reason, $1, '(erased)', 'gi'), undo_reason = regexp_replace(undo_reason, $1, '(erased)', 'gi'),
        made_by = regexp_replace(made_by, $1, '(erased)', 'gi'), undone_by = regexp_replace(undone_by, $1, '(erased)', 'gi')
    WHERE concat_ws(' ', reason, undo_reason, made_by, undone_by) ~* $1";

const BEGIN: &str = "
    INSERT INTO engagement.erasures AS old (person_hash, erased_at, person_id, begun_at) VALUES ($1, $2, $3, now())
    ON CONFLICT (person_hash) DO UPDATE SET erased_at = greatest(old.erased_at, $2), person_id = $3,
        begun_at = CASE WHEN old.person_id IS NULL THEN now() ELSE old.begun_at END
    RETURNING begun_at";
const MARK: &str = "UPDATE engagement.erasures SET erased_at = greatest(erased_at, $2), topic_ends = NULL WHERE person_hash = $1";
/// The time also serves as the tombstone's version. So a backup from the middle of an erasure is older than the copy
/// from its end.
const FINISH: &str = "
    UPDATE engagement.erasures SET person_id = NULL, begun_at = NULL, topic_ends = coalesce($3::text::jsonb, topic_ends),
        erased_at = erased_at + (person_id IS NOT NULL OR topic_ends IS NULL)::int * interval '1 microsecond'
    WHERE person_hash = $1 AND begun_at IS NOT DISTINCT FROM $2
    RETURNING erased_at, topic_ends::text";

#[async_trait]
impl PersonalDataStore for Database {
    async fn read(&self, person: Uuid) -> Result<Box<dyn PersonalRows>, Fault> {
        Ok(Box::new(export::Export::begin(self, person).await?))
    }

    async fn begin(&self, person: Uuid, now: OffsetDateTime) -> Result<Erasure, Fault> {
        let hash = person_hash(person);
        let settings = &[LIFT_TIMEOUT, "SET LOCAL lock_timeout = '3s'"].concat();
        let values: Parameters = &[&hash, &now, &person];
        let rows = self
            .query_and_commit(self.erasure_workload(), Durability::Durable, settings, BEGIN, values)
            .await?;
        Ok(Erasure {
            hash: hash.into(),
            person: Some(person),
            begun_at: rows[0].get("begun_at"),
            restored: None,
        })
    }

    async fn erase_some(
        &self,
        person: Uuid,
        categories: &[DataCategory],
        time: ErasureTime,
        limit: u64,
    ) -> Result<Option<ErasedRows>, Fault> {
        erase::some_rows(self, person, categories, time, limit).await
    }

    async fn mark(&self, person: Uuid, now: OffsetDateTime) -> Result<(), Fault> {
        let mut transaction = self.begin_erasure_step(&Lock::Erasure.exclusive()).await?;
        transaction.execute(MARK, &[&person_hash(person), &now]).await?;
        transaction.commit().await
    }

    async fn finish(&self, erasure: &Erasure, topic_ends: Option<&TopicEnds>) -> Result<(), Fault> {
        let person_hash = erasure.hash.uuid();
        let id_pattern = erasure.person.map(|person| person.to_string().replace('-', "-?"));
        let for_clickhouse = Vec::from_iter(erasure.begun_at.map(|_| person_hash));
        let values: Parameters = &[&person_hash, &erasure.begun_at, &topic_ends.map(tombstones::to_json)];
        let pattern: Parameters = &[&id_pattern];

        let mut transaction = self.begin_erasure_step("").await?;
        let (finished, _, ()) = tokio::try_join!(
            transaction.query(FINISH, values),
            transaction.execute(REMOVE_FROM_NOTES, pattern),
            ERASURES.add_ids(&transaction, &for_clickhouse),
        )?;
        if let Some(tombstone) = finished.first().map(tombstones::read_tombstone) {
            let erased_at = Timestamp(tombstone.erased_at);
            transaction
                .record_decision(DecisionCopy::Erasure {
                    person_hash,
                    erased_at,
                    topic_ends: tombstone.topic_ends,
                })
                .await?;
        }
        transaction.commit().await
    }
}

impl Database {
    /// An instance that only serves the API has no connections for background work.
    fn erasure_workload(&self) -> Workload {
        if self.serves_api() { Workload::WriteRequest } else { Workload::Step }
    }

    /// A step has a fixed size and a deadline of its own, so the database's `statement_timeout` must not end it.
    async fn begin_erasure_step(&self, settings: &str) -> Result<Connection, Fault> {
        self.transaction_with(self.erasure_workload(), &[LIFT_TIMEOUT, settings].concat()).await
    }
}
