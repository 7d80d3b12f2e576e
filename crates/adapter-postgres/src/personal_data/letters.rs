//! The dead letters whose record holds a person's id. No index can find them, so every letter is searched.

use std::collections::HashSet;

use async_stream::try_stream;
use contracts::{Fields, scalar};
use domain_personal_data::ExportRow;
use kernel::{Fault, RowStream};
use messaging::consuming::Record;
use messaging::dead_letters::{Letter, mentioned_ids, mentions};
use serde_json::json;
use uuid::Uuid;

use crate::connection::Connection;
use crate::dead_letters::{DELETE_COPIES, page_with_records};
use usecases::erased::person_hash;

/// It has a row, which holds no key, if a letter is still to be searched. `$5` is the person's hash.
pub(super) const UNSEARCHED: &str = "
    SELECT $5::uuid FROM engagement.dead_letters
    WHERE id > (SELECT letters_checked_until FROM engagement.erasures WHERE person_hash = $5) AND detail <> '' LIMIT 1";
const POSITION: &str = "SELECT letters_checked_until FROM engagement.erasures WHERE person_hash = $1";
const SET_POSITION: &str = "UPDATE engagement.erasures SET letters_checked_until = $2 WHERE person_hash = $1";
/// An empty detail marks a letter as erased. One that was retried keeps that state, because its record was applied, so a
/// rebuild must still count it.
const ERASE: &str = "
    UPDATE engagement.dead_letters SET key = NULL, value = NULL, header_names = '{}', header_values = '{}', detail = '',
        state = CASE state WHEN 'retried' THEN state ELSE 'discarded' END
    WHERE id = ANY($1)";

/// The ids in any letter that have one of these hashes.
pub(super) async fn find_people(
    connection: &Connection,
    hashes: &HashSet<Uuid>,
) -> Result<HashSet<Uuid>, Fault> {
    let mut people = HashSet::new();
    let mut after = 0;
    while let page = page_with_records(connection, after).await?
        && let Some((last, _)) = page.last()
    {
        after = last.id;
        let ids = page.iter().flat_map(|(_, record)| mentioned_ids(record));
        people.extend(ids.filter(|&id| hashes.contains(&person_hash(id))));
    }
    Ok(people)
}

/// Searches one page. The position is kept, so that a repeat or a later erasure searches only the newer letters.
pub(super) async fn erase_some(transaction: &Connection, person: Uuid) -> Result<u64, Fault> {
    let after = transaction.one(POSITION, &[&person_hash(person)]).await?.get("letters_checked_until");
    let page = page_with_records(transaction, after).await?;
    let ids: Vec<_> =
        page.iter().filter(|(_, record)| mentions(record, person)).map(|(letter, _)| letter.id).collect();
    if !ids.is_empty() {
        transaction.execute(ERASE, &[&ids]).await?;
        transaction.execute(DELETE_COPIES, &[&ids]).await?;
    }
    let position = page.last().map_or(after, |(letter, _)| letter.id);
    transaction.execute(SET_POSITION, &[&person_hash(person), &position]).await?;
    Ok(ids.len() as u64)
}

pub(super) fn export(connection: &mut Connection, person: Uuid) -> RowStream<'_, ExportRow> {
    Box::pin(try_stream! {
        let mut last_id = 0;
        loop {
            connection.restart_deadline();
            let page = page_with_records(connection, last_id).await?;
            let Some((last, _)) = page.last() else { break };
            last_id = last.id;
            let own = page.iter().filter(|(_, record)| mentions(record, person));
            yield own.map(|(letter, record)| export_row(letter, record, person)).collect();
        }
    })
}

fn export_row(letter: &Letter, record: &Record, person: Uuid) -> ExportRow {
    let is_own = Fields::parse(record.value.as_deref()).is_ok_and(|fields| {
        ["UserId", "OwnerId"].into_iter().any(|name| fields.get(name, scalar::id) == Ok(person))
    });
    let value = record.value.as_deref().map(String::from_utf8_lossy);
    let recorded_at = &json!(letter)["recordedAt"];
    let json = json!({"id": letter.id, "topic": letter.topic, "code": letter.code, "recordedAt": recorded_at, "value": value});
    ExportRow { is_own, json: json.to_string() }
}
