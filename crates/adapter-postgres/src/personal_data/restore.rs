//! Takes tombstones back after a restore, finds the people whom they stand for, and lists the unfinished erasures.

use std::collections::HashSet;

use async_trait::async_trait;
use domain_personal_data::{DataCategory, Erasure, PersonHash, Tombstone, TombstoneStore, TopicEnds};
use kernel::Fault;
use time::{Duration, OffsetDateTime};
use usecases::erased::person_hash;
use uuid::Uuid;

use super::{letters, rows};
use crate::Database;
use crate::columns::column;
use crate::connection::{Connection, Workload};
use crate::locks::Lock;
use crate::recount::copies::ID_PATTERN;
use crate::tombstones::{read_tombstone, to_json};

const RESTORE: &str = "
    INSERT INTO engagement.erasures AS tombstone (person_hash, erased_at, topic_ends, begun_at) VALUES ($1, $2, $3::text::jsonb, now())
    ON CONFLICT (person_hash) DO UPDATE SET
        erased_at = $2, topic_ends = excluded.topic_ends, begun_at = now(), person_id = NULL
    WHERE tombstone.erased_at < $2";

const UNFINISHED: &str = "
    SELECT person_hash, person_id, begun_at, erased_at, topic_ends::text FROM engagement.erasures
    WHERE (topic_ends IS NULL OR begun_at IS NOT NULL) AND (person_id IS NULL OR begun_at < now() - make_interval(secs => $1))
    ORDER BY begun_at LIMIT $2";

const IDS_IN_NOTES: &str = "
    SELECT replace(found[1], '-', '')::uuid AS person
    FROM user_activity.view_adjustments, regexp_matches(concat_ws(' ', reason, undo_reason, made_by, undone_by), $1, 'gi') found";

/// Without the lock, a batch that is being committed would overwrite the lowered offset.
const LOCK_OFFSETS: &str = "LOCK engagement.consumer_offsets IN EXCLUSIVE MODE";
const REWIND: &str = "
    UPDATE engagement.consumer_offsets SET next_offset = coalesce(($1::text::jsonb -> topic ->> partition)::bigint, 0)
    WHERE next_offset > coalesce(($1::text::jsonb -> topic ->> partition)::bigint, 0)
      AND consumer NOT IN ('views', 'decisions')";

/// Stores the tombstone as an unfinished erasure, unless the stored one is as new.
pub(crate) async fn restore_tombstone(
    transaction: &Connection,
    hash: Uuid,
    tombstone: &Tombstone,
) -> Result<(), Fault> {
    transaction
        .execute(RESTORE, &[&hash, &tombstone.erased_at, &tombstone.topic_ends.as_ref().map(to_json)])
        .await
        .map(drop)
}

#[async_trait]
impl TombstoneStore for Database {
    async fn unfinished_erasures(&self, patience: Duration, limit: usize) -> Result<Vec<Erasure>, Fault> {
        let rows = self.read(UNFINISHED, &[&patience.as_seconds_f64(), &(limit as i64)]).await?;
        Ok(column(&rows, |row| {
            let person: Option<Uuid> = row.get("person_id");
            let begun_at: Option<OffsetDateTime> = row.get("begun_at");
            let restored = (begun_at.is_some() && person.is_none()).then(|| read_tombstone(row));
            Erasure { hash: row.get::<_, Uuid>("person_hash").into(), person, begun_at, restored }
        }))
    }

    async fn find_people(&self, hashes: &[PersonHash]) -> Result<Vec<(PersonHash, Uuid)>, Fault> {
        self.begin_erasure_step(&Lock::Erasure.exclusive()).await?.commit().await?;

        let hashes = column(hashes, |hash| hash.uuid());
        let wanted = HashSet::from_iter(hashes.iter().copied());
        let transaction = self.with_own_pool().transaction(Workload::Maintenance).await?;
        let mut people = letters::find_people(&transaction, &wanted).await?;
        let in_notes =
            column(&transaction.query(IDS_IN_NOTES, &[&ID_PATTERN]).await?, |row| row.get("person"));
        people.extend(in_notes.into_iter().filter(|&id| wanted.contains(&person_hash(id))));
        for rows in DataCategory::ALL.iter().copied().filter_map(rows::of) {
            for expression in rows.people {
                // This repeats `person_hash`, so that only the matches have to leave the database.
                let sql = format!(
                    "SELECT person FROM (SELECT DISTINCT {expression} AS person FROM {} OFFSET 0) people
                     WHERE encode(substring(sha256(uuid_send(person)) FOR 16), 'hex')::uuid IN (SELECT unnest($1::uuid[]))",
                    rows.table
                );
                people.extend(
                    transaction.query(&sql, &[&hashes]).await?.iter().map(|row| row.get::<_, Uuid>("person")),
                );
            }
        }
        Ok(people.into_iter().map(|person| (person_hash(person).into(), person)).collect())
    }

    async fn rewind_consumers(&self, offsets: &TopicEnds) -> Result<(), Fault> {
        let mut transaction = self.begin_erasure_step(LOCK_OFFSETS).await?;
        transaction.execute(REWIND, &[&to_json(offsets)]).await?;
        transaction.commit().await
    }
}
