//! Lists, finds and closes dead letters.

use async_trait::async_trait;
use kernel::Fault;
use messaging::consuming::{Header, Partition, Poison, Record};
use messaging::dead_letters::{DeadLetters, Letter, LetterFilter, LetterState};
use tokio_postgres::Row;

use crate::Database;
use crate::columns::column;
use crate::connection::{Connection, Parameters, USE_INDEXES, Workload};

macro_rules! select_letter {
    () => {
        "SELECT id, consumer, topic, partition, record_offset, code, detail, state, recorded_at"
    };
}

macro_rules! select_letter_and_record {
    () => {
        concat!(select_letter!(), ", record_timestamp, key, value, header_names, header_values")
    };
}

/// An erasure empties the detail, which every other letter has.
macro_rules! is_not_erased {
    () => {
        "detail <> ''"
    };
}

/// One page of the letters that match a filter. The state is not a parameter, because only then can every plan
/// use the index of open letters.
macro_rules! from_page {
    () => {
        " FROM engagement.dead_letters
          WHERE {condition} AND id > $1 AND ($3::bigint[] = '{}' OR id = ANY($3))
            AND ($4::text IS NULL OR consumer = $4) AND ($5::text IS NULL OR code = $5)
          ORDER BY id LIMIT $2"
    };
}

const LIST: &str = concat!(select_letter!(), from_page!());
/// The page ends early once its records add up to 8 MB. It always includes the first record.
const LIST_WITH_RECORDS: &str = concat!(
    select_letter_and_record!(),
    " FROM (
        SELECT *, sum(size) OVER (ORDER BY id) - size AS bytes_before
        FROM (SELECT *",
    from_page!(),
    ") page, LATERAL (
            SELECT coalesce(length(key), 0) + coalesce(length(value), 0)
                + (SELECT coalesce(sum(length(header)), 0) FROM unnest(header_names || header_values) header)
        ) AS measured (size)
    ) counted
    WHERE bytes_before < 8000000 ORDER BY id"
);
pub(crate) const DELETE_COPIES: &str = include_str!("delete_copies.sql");
const FIND: &str = concat!(select_letter_and_record!(), " FROM engagement.dead_letters WHERE id = $1");
const SET_STATE: &str = concat!(
    "UPDATE engagement.dead_letters SET state = $3 WHERE id = ANY($1) AND state = $2 AND ",
    is_not_erased!()
);
const UPDATE_REASONS: &str = "
    UPDATE engagement.dead_letters letter SET code = new.code, detail = new.detail
    FROM unnest($1::bigint[], $2::text[], $3::text[]) AS new (id, code, detail)
    WHERE letter.id = ANY($1) AND letter.id = new.id AND state = 'open'
      AND (letter.code, letter.detail) <> (new.code, new.detail)";

impl Database {
    async fn query_page(
        &self,
        workload: Workload,
        sql: &str,
        filter: &LetterFilter,
        after: i64,
        limit: u64,
    ) -> Result<Vec<Row>, Fault> {
        let connection = self.reader(workload).await?;
        let sql = sql.replace("{condition}", &format!("state = '{}'", filter.state.name()));
        connection
            .query(&sql, &[&after, &limit.cast_signed(), &filter.ids, &filter.consumer, &filter.code])
            .await
    }
}

#[async_trait]
impl DeadLetters for Database {
    async fn list(&self, filter: &LetterFilter, after: i64, limit: u64) -> Result<Vec<Letter>, Fault> {
        let rows = self.query_page(Workload::ReadRequest, LIST, filter, after, limit).await?;
        Ok(rows.iter().map(read_letter).collect())
    }

    async fn list_with_records(
        &self,
        filter: &LetterFilter,
        after: i64,
        limit: u64,
    ) -> Result<Vec<(Letter, Record)>, Fault> {
        let rows = self.query_page(Workload::Step, LIST_WITH_RECORDS, filter, after, limit).await?;
        Ok(rows.iter().map(read_letter_and_record).collect())
    }

    async fn find(&self, id: i64) -> Result<Option<(Letter, Record)>, Fault> {
        let rows = self.read(FIND, &[&id]).await?;
        Ok(rows.first().map(read_letter_and_record))
    }

    async fn set_state(&self, ids: &[i64], from: LetterState, to: LetterState) -> Result<u64, Fault> {
        let mut transaction = self.transaction_with(Workload::Step, USE_INDEXES).await?;
        let changed = transaction.execute(SET_STATE, &[&ids, &from.name(), &to.name()]).await?;
        transaction.execute(DELETE_COPIES, &[&ids]).await?;
        transaction.commit().await?;
        Ok(changed)
    }

    async fn update_reasons(&self, reasons: &[(i64, Poison)]) -> Result<(), Fault> {
        let columns: Parameters = &[
            &column(reasons, |(id, _)| id),
            &column(reasons, |(_, poison)| poison.code),
            &column(reasons, |(_, poison)| &poison.detail),
        ];
        self.write(Workload::Step, UPDATE_REASONS, columns).await?;
        Ok(())
    }
}

/// The next page of the letters in any state that still have their record. It is empty after the last one.
pub(crate) async fn page_with_records(
    connection: &Connection,
    after: i64,
) -> Result<Vec<(Letter, Record)>, Fault> {
    let sql = LIST_WITH_RECORDS.replace("{condition}", is_not_erased!());
    let no_filter: Option<&str> = None;
    let rows =
        connection.query(&sql, &[&after, &2000_i64, &Vec::<i64>::new(), &no_filter, &no_filter]).await?;
    Ok(rows.iter().map(read_letter_and_record).collect())
}

fn read_letter_and_record(row: &Row) -> (Letter, Record) {
    let letter = read_letter(row);
    let header_names: Vec<_> = row.get("header_names");
    let header_values: Vec<_> = row.get("header_values");
    let headers = std::iter::zip(header_names, header_values).map(|(name, value)| Header { name, value });
    let record = Record {
        partition: Partition { topic: letter.topic.as_str().into(), index: letter.partition },
        offset: letter.offset,
        timestamp: row.get("record_timestamp"),
        key: row.get("key"),
        value: row.get("value"),
        headers: headers.collect(),
    };
    (letter, record)
}

fn read_letter(row: &Row) -> Letter {
    Letter {
        id: row.get("id"),
        consumer: row.get("consumer"),
        topic: row.get("topic"),
        partition: row.get("partition"),
        offset: row.get("record_offset"),
        code: row.get("code"),
        detail: row.get("detail"),
        state: match row.get("state") {
            "retried" => LetterState::Retried,
            "discarded" => LetterState::Discarded,
            _ => LetterState::Open,
        },
        recorded_at: row.get("recorded_at"),
    }
}
