//! What is missing, until a rebuild has mended it or an operator has accepted it.

use domain_views::{LostViews, RecountGain};
use kernel::Fault;
use messaging::consuming::OffsetRange;
use tokio_postgres::Row;
use usecases::consumers::{VIEWS, names, upstream_of};
use usecases::status::Loss;

use crate::connection::{Connection, Parameters};

macro_rules! add_loss {
    ($row:literal) => {
        concat!(
            "INSERT INTO engagement.losses AS loss ",
            $row,
            " ON CONFLICT (consumer, cause) DO UPDATE SET count = loss.count + excluded.count"
        )
    };
}
const ADD_DELETED: &str = add_loss!("SELECT 'views', 'deleted', $1::bigint WHERE $1 > 0");
/// A batch that is committed twice must not count its loss twice.
const ADD_EXPIRED: &str = add_loss!(
    "SELECT $1, 'expired', $5::bigint - greatest($4::bigint, max(next_offset)) FROM engagement.consumer_offsets
     WHERE (consumer, topic, partition) = ($1, $2, $3) HAVING coalesce(max(next_offset), 0) < $5"
);
const ALL: &str = "
    SELECT consumer, coalesce(max(count) FILTER (WHERE cause = 'expired'), 0) AS expired,
        coalesce(max(count) FILTER (WHERE cause = 'deleted'), 0) AS deleted
    FROM engagement.losses WHERE count > 0 GROUP BY consumer ORDER BY consumer";
const MEND: &str = "
    UPDATE engagement.losses SET count = greatest(count - CASE cause WHEN 'deleted' THEN $2::bigint ELSE $3::bigint END, 0)
    WHERE consumer = ANY($1)";

pub(crate) async fn add_deleted_views(transaction: &Connection, count: i64) -> Result<(), Fault> {
    transaction.execute(ADD_DELETED, &[&count]).await.map(drop)
}

/// Call it before the offsets move.
pub(crate) async fn add_expired(
    transaction: &Connection,
    consumer: &str,
    ranges: &[OffsetRange],
) -> Result<(), Fault> {
    for OffsetRange { partition, expired, .. } in ranges {
        if let Some(expired) = expired {
            let values: Parameters =
                &[&consumer, &&*partition.topic, &partition.index, &expired.start, &expired.end];
            transaction.execute(ADD_EXPIRED, values).await?;
        }
    }
    Ok(())
}

pub(crate) async fn all(connection: &Connection) -> Result<Vec<Loss>, Fault> {
    let read_loss = |row: &Row| Loss {
        consumer: row.get("consumer"),
        expired: row.get("expired"),
        deleted: row.get("deleted"),
    };
    Ok(connection.query(ALL, &[]).await?.iter().map(read_loss).collect())
}

pub(crate) async fn lost_views(connection: &Connection) -> Result<LostViews, Fault> {
    let of_views = all(connection).await?.into_iter().find(|loss| loss.consumer == VIEWS);
    Ok(of_views.map(|Loss { deleted, expired, .. }| LostViews { deleted, expired }).unwrap_or_default())
}

/// A rebuild hands its new views to the followers of the counter, so it mends their losses too.
pub(crate) async fn mend(transaction: &Connection, gain: RecountGain) -> Result<(), Fault> {
    let before = lost_views(transaction).await?;
    let after = before.after_recount(gain);
    let consumers = Vec::from_iter(names().filter(|&name| name == VIEWS || upstream_of(name) == Some(VIEWS)));
    let values: Parameters =
        &[&consumers, &(before.deleted - after.deleted), &(before.expired - after.expired)];
    transaction.execute(MEND, values).await.map(drop)
}
