//! Copies markers to Kafka, takes them back after a restore, and finds the people whom they stand for.

use std::collections::HashSet;

use async_trait::async_trait;
use contracts::{DecisionCopy, ErasureCopy};
use domain_personal_data::{DataCategory, Marker, MarkerStore, PersonHash, TopicEnds, UnfinishedMarker};
use kernel::Fault;
use tokio_postgres::Row;
use usecases::personal_data::person_hash;
use uuid::Uuid;

use super::markers::{EXCLUSIVE_LOCK, read_marker, to_json};
use super::{letters, rows};
use crate::Database;
use crate::changes::ERASURES;
use crate::columns::column;
use crate::connection::{Connection, Parameters, Workload};

macro_rules! note_copied {
    ($condition:literal) => {
        concat!(
            "UPDATE engagement.erasures SET copied_erased_at = erased_at WHERE ",
            $condition,
            " RETURNING person_hash, erased_at, topic_ends::text"
        )
    };
}
const COPY_ONE: &str = note_copied!("person_hash = $1");
const COPY_SOME: &str = note_copied!(
    "person_hash = ANY (ARRAY (
        SELECT person_hash FROM engagement.erasures WHERE copied_erased_at IS DISTINCT FROM erased_at
        LIMIT $1 FOR UPDATE SKIP LOCKED))"
);

const RESTORE: &str = "
    INSERT INTO engagement.erasures AS marker (person_hash, erased_at, topic_ends, copied_erased_at, restored_at)
    SELECT DISTINCT ON (person_hash) person_hash, erased_at, topic_ends::jsonb, erased_at, now()
    FROM unnest($1::uuid[], $2::timestamptz[], $3::text[]) AS copy (person_hash, erased_at, topic_ends)
    ORDER BY person_hash, erased_at DESC
    ON CONFLICT (person_hash) DO UPDATE SET
        erased_at = excluded.erased_at, topic_ends = excluded.topic_ends, copied_erased_at = excluded.erased_at,
        restored_at = now(), letters_checked_until = 0
    WHERE marker.erased_at < excluded.erased_at
    RETURNING person_hash";

const UNFINISHED: &str = "
    SELECT person_hash, erased_at, topic_ends::text, restored_at IS NOT NULL AS is_restored FROM engagement.erasures
    WHERE topic_ends IS NULL OR restored_at IS NOT NULL ORDER BY restored_at LIMIT $1";

/// A marker that gets its topic ends gets a new version, and so a new copy.
const SETTLE: &str = "
    UPDATE engagement.erasures marker SET restored_at = NULL, topic_ends = coalesce(topic_ends, $3::text::jsonb),
        erased_at = marker.erased_at + (topic_ends IS NULL AND $3 IS NOT NULL)::int * interval '1 microsecond'
    FROM unnest($1::uuid[], $2::timestamptz[]) AS seen (person_hash, erased_at)
    WHERE marker.person_hash = ANY($1) AND (marker.person_hash, marker.erased_at) = (seen.person_hash, seen.erased_at)";

/// Without the lock, a batch that is being committed would overwrite the lowered offset.
const LOCK_OFFSETS: &str = "LOCK engagement.consumer_offsets IN EXCLUSIVE MODE";
const REWIND: &str = "
    UPDATE engagement.consumer_offsets SET next_offset = coalesce(($1::text::jsonb -> topic ->> partition)::bigint, 0)
    WHERE next_offset > coalesce(($1::text::jsonb -> topic ->> partition)::bigint, 0)
      AND consumer NOT IN ('views', 'decisions')";

/// Stores those markers that are newer than the stored ones, and returns their number.
pub(crate) async fn restore_markers(
    transaction: &Connection,
    copies: impl Iterator<Item = &ErasureCopy>,
) -> Result<u64, Fault> {
    let copies = Vec::from_iter(copies);
    let columns: Parameters = &[
        &column(&copies, |copy| copy.person_hash),
        &column(&copies, |copy| copy.erased_at),
        &column(&copies, |copy| copy.topic_ends.as_ref().map(to_json)),
    ];
    let hashes = column(&transaction.query(RESTORE, columns).await?, |row| row.get("person_hash"));
    ERASURES.add_ids(transaction, &hashes).await?;
    Ok(hashes.len() as u64)
}

pub(super) async fn copy_marker(transaction: &Connection, person: Uuid) -> Result<(), Fault> {
    let rows = transaction.query(COPY_ONE, &[&person_hash(person)]).await?;
    transaction.append_copies(rows.iter().map(read_copy)).await
}

fn read_copy(row: &Row) -> DecisionCopy {
    let Marker { erased_at, topic_ends } = read_marker(row);
    let erasure = ErasureCopy { person_hash: row.get("person_hash"), erased_at, topic_ends };
    DecisionCopy { erasure: Some(erasure), adjustment: None }
}

#[async_trait]
impl MarkerStore for Database {
    async fn unfinished_markers(&self, limit: usize) -> Result<Vec<UnfinishedMarker>, Fault> {
        let rows = self.reader(Workload::Step).await?.query(UNFINISHED, &[&(limit as i64)]).await?;
        Ok(column(&rows, |row| UnfinishedMarker {
            person: row.get::<_, Uuid>("person_hash").into(),
            marker: read_marker(row),
            is_restored: row.get("is_restored"),
        }))
    }

    async fn find_people(&self, hashes: &[PersonHash]) -> Result<Vec<(PersonHash, Uuid)>, Fault> {
        self.transaction_with(Workload::Step, EXCLUSIVE_LOCK).await?.commit().await?;

        let hashes = column(hashes, |hash| hash.uuid());
        let transaction = self.transaction(Workload::Maintenance).await?;
        let mut people =
            letters::find_people(&transaction, &HashSet::from_iter(hashes.iter().copied())).await?;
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
        let mut transaction = self.transaction_with(Workload::Step, LOCK_OFFSETS).await?;
        transaction.execute(REWIND, &[&to_json(offsets)]).await?;
        transaction.commit().await
    }

    async fn settle(
        &self,
        markers: &[UnfinishedMarker],
        topic_ends: Option<&TopicEnds>,
    ) -> Result<(), Fault> {
        let values: Parameters = &[
            &column(markers, |unfinished| unfinished.person.uuid()),
            &column(markers, |unfinished| unfinished.marker.erased_at),
            &topic_ends.map(to_json),
        ];
        self.write(Workload::Step, SETTLE, values).await.map(drop)
    }

    async fn copy_markers(&self, limit: usize) -> Result<usize, Fault> {
        let mut transaction = self.transaction(Workload::Step).await?;
        let rows = transaction.query(COPY_SOME, &[&(limit as i64)]).await?;
        transaction.append_copies(rows.iter().map(read_copy)).await?;
        transaction.commit().await?;
        Ok(rows.len())
    }
}
