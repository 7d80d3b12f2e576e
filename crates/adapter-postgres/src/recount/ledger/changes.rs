//! Fills the temporary table `ledger_changes`. SQL finds the views, and the domain chooses where their versions disagree.

use domain_views::{Fault, LedgerChanges, LedgerVersion, RebuildChoice, ViewVersions};
use futures_util::TryStreamExt;
use tokio_postgres::Row;
use uuid::Uuid;

use crate::columns::column;
use crate::connection::{Connection, Parameters};
use crate::ledger::read_values;
use crate::row_stream::stream_by_id;

const STORE_CHOICES: &str = "
    INSERT INTO choices SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::bigint[], $4::timestamptz[], $5::bool[])";
const APPLY_CHOICES: &str = "
    ANALYZE choices;
    DELETE FROM ledger_changes change USING choices choice WHERE choice.id = change.id AND choice.property_object_id IS NULL;
    UPDATE ledger_changes change SET (property_object_id, duration_microseconds, last_activity_at, from_topic)
        = (choice.property_object_id, choice.duration_microseconds, choice.last_activity_at, choice.from_topic)
    FROM choices choice WHERE choice.id = change.id;
    ANALYZE ledger_changes";
const COUNT: &str = "
    SELECT count(*) FILTER (WHERE old_object IS NULL AND from_topic) AS added_from_topic,
        count(*) FILTER (WHERE NOT from_topic) AS added_from_file, count(old_object) AS corrected,
        (SELECT coalesce(sum(views), 0)::bigint FROM views_without_source) AS only_in_ledger
    FROM ledger_changes";

// The positions of three columns in a row, in `disputed_views.sql`.
const STAGED_VALUES: usize = 1;
const LEDGER_VALUES: usize = 4;

pub(super) async fn find(transaction: &Connection, is_topic_whole: bool) -> Result<LedgerChanges, Fault> {
    transaction.script(include_str!("find_ledger_changes.sql")).await?;
    let mut conflicts_with_topic = 0;
    let mut conflicts_with_file = 0;
    let query = include_str!("disputed_views.sql").into();
    let mut disputed = stream_by_id(transaction, "disputed_views", query, read_versions);
    while let Some(page) = disputed.try_next().await? {
        let mut choices = Vec::new();
        for (id, versions) in page {
            let choice = versions.choose(is_topic_whole);
            conflicts_with_topic += i64::from(choice == RebuildChoice::KeepInDoubt);
            conflicts_with_file += versions.count_file_conflicts(choice) as i64;
            choices.push((id, choice));
        }
        store_choices(transaction, &choices).await?;
    }
    transaction.script(APPLY_CHOICES).await?;

    let row = transaction.one(COUNT, &[]).await?;
    Ok(LedgerChanges {
        added_from_topic: row.get("added_from_topic"),
        added_from_file: row.get("added_from_file"),
        corrected: row.get("corrected"),
        conflicts_with_topic,
        only_in_ledger: row.get("only_in_ledger"),
        conflicts_with_file,
    })
}

/// `rows` are those of one view.
fn read_versions(rows: &[Row]) -> (Uuid, ViewVersions) {
    let first = &rows[0];
    let ledger = read_values(first, LEDGER_VALUES).map(|values| LedgerVersion {
        values,
        is_recent: first.get("is_recent"),
        has_gap: first.get("has_gap"),
    });
    let mut versions = ViewVersions { ledger, ..ViewVersions::default() };
    for row in rows {
        let source = if row.get("from_topic") { &mut versions.events } else { &mut versions.file_rows };
        source.extend(read_values(row, STAGED_VALUES));
    }
    (first.get("id"), versions)
}

async fn store_choices(transaction: &Connection, choices: &[(Uuid, RebuildChoice)]) -> Result<(), Fault> {
    let taken = column(choices, |(_, choice)| choice.taken());
    let columns: Parameters = &[
        &column(choices, |(id, _)| id),
        &column(&taken, |values| values.map(|values| values.object.uuid())),
        &column(&taken, |values| values.map(|values| values.duration.whole_microseconds() as i64)),
        &column(&taken, |values| values.map(|values| values.last_activity_at)),
        &column(choices, |(_, choice)| matches!(choice, RebuildChoice::TakeEvent(_))),
    ];
    transaction.execute(STORE_CHOICES, columns).await.map(drop)
}
