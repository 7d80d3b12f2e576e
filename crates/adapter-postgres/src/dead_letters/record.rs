use std::collections::HashSet;

use contracts::Fields;
use futures_util::future::try_join_all;
use kernel::Fault;
use messaging::consuming::{Poison, Record};
use messaging::dead_letters::{LetterState, mentioned_ids};
use messaging::publishing::Message;
use usecases::erased::origin_of;

use crate::columns::column;
use crate::connection::{Connection, Parameters};
use crate::tombstones::Tombstones;

const IDS_PER_LOOKUP: usize = 20_000;
const INSERT: &str = "
    INSERT INTO engagement.dead_letters (consumer, topic, partition, record_offset, record_timestamp,
        code, detail, key, value, header_names, header_values, state)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
    ON CONFLICT (consumer, topic, partition, record_offset, record_timestamp) DO NOTHING";

/// How many inserts we send before we wait for their results.
const PIPELINE_DEPTH: usize = 500;

/// Stores each letter that is not stored yet, and appends a copy for the dead-letter topic to the outbox.
/// The letter of an erased person gets no copy, and is stored without its contents.
pub(crate) async fn record(
    transaction: &Connection,
    consumer: &str,
    letters: &[(Record, Poison)],
) -> Result<(), Fault> {
    // The first letter is sent alone, so that the statement is prepared only once.
    let (first, rest) = letters.split_at(letters.len().min(1));
    for chunk in std::iter::once(first).chain(rest.chunks(PIPELINE_DEPTH)) {
        let erased = letters_of_the_erased(transaction, &column(chunk, |(record, _)| record)).await?;
        let mut kept = Vec::new();
        for (index, (record, poison)) in chunk.iter().enumerate() {
            if erased.contains(&index) {
                insert_erased(transaction, consumer, record, poison).await?;
            } else {
                kept.push((record, poison));
            }
        }

        let inserts = column(&kept, |(record, poison)| {
            insert(transaction, consumer, record, poison, LetterState::Open)
        });
        let mut copies = Vec::new();
        for ((record, poison), is_new) in kept.iter().zip(try_join_all(inserts).await?) {
            if is_new {
                copies.push(Message::dead_letter(consumer, record, poison));
            }
        }
        transaction.append(&copies).await?;
    }
    Ok(())
}

async fn insert_erased(
    transaction: &Connection,
    consumer: &str,
    record: &Record,
    poison: &Poison,
) -> Result<(), Fault> {
    let record = Record { key: None, value: None, headers: Vec::new(), ..record.clone() };
    let poison = Poison { code: poison.code, detail: String::new() };
    insert(transaction, consumer, &record, &poison, LetterState::Discarded).await.map(drop)
}

/// Returns whether the letter is new.
async fn insert(
    transaction: &Connection,
    consumer: &str,
    record: &Record,
    poison: &Poison,
    state: LetterState,
) -> Result<bool, Fault> {
    let topic: &str = &record.partition.topic;
    let values: Parameters = &[
        &consumer,
        &topic,
        &record.partition.index,
        &record.offset,
        &record.timestamp,
        &poison.code,
        &poison.detail,
        &record.key,
        &record.value,
        &column(&record.headers, |header| &header.name),
        &column(&record.headers, |header| &header.value),
        &state.name(),
    ];
    let inserted_rows = transaction.execute(INSERT, values).await?;
    Ok(inserted_rows > 0)
}

/// The indexes of those records that hold the id of an erased person, and that this person's tombstone covers.
async fn letters_of_the_erased(
    transaction: &Connection,
    records: &[&Record],
) -> Result<HashSet<usize>, Fault> {
    let mut erased = HashSet::new();
    if !Tombstones::exist(transaction).await? {
        return Ok(erased);
    }
    let mut candidates = Vec::new();
    for (index, record) in records.iter().enumerate() {
        candidates.extend(mentioned_ids(record).into_iter().map(|id| (index, id)));
        if candidates.len() < IDS_PER_LOOKUP && index + 1 < records.len() {
            continue;
        }
        let tombstones = Tombstones::of(transaction, candidates.iter().map(|&(_, id)| id)).await?;
        for (index, id) in candidates.drain(..) {
            let origin =
                || origin_of(records[index], Fields::parse(records[index].value.as_deref()).ok().as_ref());
            if tombstones.0.get(&id).is_some_and(|tombstone| tombstone.covers(&origin())) {
                erased.insert(index);
            }
        }
    }
    Ok(erased)
}
