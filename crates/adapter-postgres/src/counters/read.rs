use async_trait::async_trait;
use domain_views::{
    Counter, CounterExport, CounterOrder, CounterReader, Cursor, ExportedCounter, Fault, ObjectId, Page,
    PageRequest, Totals,
};
use time::OffsetDateTime;
use tokio_postgres::Row;
use uuid::Uuid;

use crate::Database;
use crate::columns::column;
use crate::interval::Interval;

macro_rules! select_counters {
    ($clauses:literal) => {
        concat!("SELECT id, views_count, total_duration, last_viewed_at FROM user_activity.property_object_view_stats ", $clauses)
    };
}

// The subquery hides the ids from the planner, which would otherwise make a new plan for every request.
const FIND: &str = select_counters!("WHERE id = ANY((SELECT $1::uuid[])::uuid[])");
const RECENT: &str = select_counters!(
    "WHERE last_viewed_at <= coalesce($2::timestamptz, 'infinity') AND ($2 IS NULL OR last_viewed_at < $2 OR id > $3)
       AND views_count > 0
     ORDER BY last_viewed_at DESC, id LIMIT $1"
);
// There is no index for this order. It would slow down every increment, and the table has only one row
// for each object.
const MOST_VIEWED: &str = select_counters!(
    "WHERE views_count > 0 AND ($2::bigint IS NULL OR views_count < $2 OR (views_count = $2 AND id > $3))
     ORDER BY views_count DESC, id LIMIT $1"
);
const BY_ID: &str = "
    SELECT id, views_count, total_duration, last_viewed_at, updated_at FROM user_activity.property_object_view_stats
    WHERE id > $3 AND updated_at >= coalesce($2::timestamptz, '-infinity') ORDER BY id LIMIT $1";

#[async_trait]
impl CounterReader for Database {
    async fn find(&self, objects: &[ObjectId]) -> Result<Vec<Counter>, Fault> {
        let ids: Vec<_> = objects.iter().map(|object| object.uuid()).collect();
        let rows = self.read(FIND, &[&ids]).await?;
        Ok(rows.iter().map(read_counter).collect())
    }

    async fn rank(&self, order: CounterOrder, page: PageRequest) -> Result<Page<Counter>, Fault> {
        let limit = page.rows();
        let after_id = page.after.map_or(Uuid::nil(), |cursor| cursor.id);
        let rows = match order {
            CounterOrder::Recent => {
                let after_time = page.after.map(|cursor| cursor.at);
                self.read(RECENT, &[&limit, &after_time, &after_id]).await?
            }
            CounterOrder::Views => {
                let after_count = page.after.map(|cursor| cursor.number);
                self.read(MOST_VIEWED, &[&limit, &after_count, &after_id]).await?
            }
        };
        let counters = rows.iter().map(read_counter).collect();
        Ok(page.cut(counters, cursor))
    }
    async fn export(
        &self,
        updated_since: Option<OffsetDateTime>,
        page: PageRequest,
    ) -> Result<CounterExport, Fault> {
        // It must be taken before the first page is read. The cursor carries it to the later ones.
        let next_updated_since = match page.after {
            Some(cursor) => cursor.at,
            None => self.next_since("user_activity.property_object_view_stats", updated_since).await?,
        };
        let after_id = page.after.map_or(Uuid::nil(), |cursor| cursor.id);
        let rows = self.read(BY_ID, &[&page.rows(), &updated_since, &after_id]).await?;
        let exported = column(&rows, |row| ExportedCounter {
            counter: read_counter(row),
            updated_at: row.get("updated_at"),
        });
        let page =
            page.cut(exported, |exported| Cursor { at: next_updated_since, ..cursor(&exported.counter) });
        Ok(CounterExport { page, next_updated_since })
    }
}

/// Reads the first four columns of a row. This is a hot path, so it reads them by position.
pub(crate) fn read_counter(row: &Row) -> Counter {
    let object: Uuid = row.get(0);
    let views: i64 = row.get(1);
    let Interval(duration) = row.get(2);
    let last_viewed_at = row.get(3);
    // A counter that has fallen to zero is stored with the Unix epoch, because the column cannot be NULL.
    let totals = if views == 0 {
        Totals::default()
    } else {
        Totals::new(views.unsigned_abs(), duration, last_viewed_at)
    };
    Counter { object: object.into(), totals }
}

pub(crate) fn cursor(Counter { object, totals }: &Counter) -> Cursor {
    let at = totals.last_viewed_at.unwrap_or(OffsetDateTime::UNIX_EPOCH);
    Cursor { at, number: totals.views.cast_signed(), id: object.uuid() }
}
