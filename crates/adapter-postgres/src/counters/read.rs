use async_trait::async_trait;
use domain_views::{Bookmark, Counter, CounterReader, Fault, ObjectId, Page, PageRequest, Ranking, Totals};
use time::OffsetDateTime;
use tokio_postgres::Row;
use uuid::Uuid;

use crate::Database;
use crate::interval::Interval;

macro_rules! counters {
    ($rest:literal) => {
        concat!("SELECT id, views_count, total_duration, last_viewed_at FROM user_activity.property_object_view_stats ", $rest)
    };
}

// The subquery hides the ids from the planner, which would otherwise plan anew for every request.
const FIND: &str = counters!("WHERE id = ANY((SELECT $1::uuid[])::uuid[])");
const RECENT: &str = counters!(
    "WHERE last_viewed_at <= coalesce($2::timestamptz, 'infinity') AND ($2 IS NULL OR last_viewed_at < $2 OR id > $3)
     ORDER BY last_viewed_at DESC, id LIMIT $1"
);
// No index serves this order. One would tax every increment, and the table has one row an object.
const MOST_VIEWED: &str = counters!(
    "WHERE $2::bigint IS NULL OR views_count < $2 OR (views_count = $2 AND id > $3)
     ORDER BY views_count DESC, id LIMIT $1"
);
const BY_ID: &str =
    counters!("WHERE id > $3 AND updated_at >= coalesce($2::timestamptz, '-infinity') ORDER BY id LIMIT $1");

#[async_trait]
impl CounterReader for Database {
    async fn find(&self, objects: &[ObjectId]) -> Result<Vec<Counter>, Fault> {
        let ids: Vec<_> = objects.iter().map(|object| object.uuid()).collect();
        Ok(self.read(FIND, &[&ids]).await?.iter().map(counter).collect())
    }

    async fn rank(&self, ranking: Ranking, page: PageRequest) -> Result<Page<Counter>, Fault> {
        let (rows, after) = (page.rows(), page.after);
        let id = after.map_or(Uuid::nil(), |after| after.id);
        let rows = match ranking {
            Ranking::Recent => self.read(RECENT, &[&rows, &after.map(|after| after.at), &id]).await?,
            Ranking::Views => self.read(MOST_VIEWED, &[&rows, &after.map(|after| after.number), &id]).await?,
            Ranking::Id { updated_since } => self.read(BY_ID, &[&rows, &updated_since, &id]).await?,
        };
        Ok(page.cut(rows.iter().map(counter).collect(), bookmark))
    }
}

/// Reads object, count, duration and last view from a row's first four columns.
pub(crate) fn counter(row: &Row) -> Counter {
    let totals = Totals::new(row.get::<_, i64>(1).unsigned_abs(), row.get::<_, Interval>(2).0, row.get(3));
    Counter { object: row.get::<_, Uuid>(0).into(), totals }
}

pub(crate) fn bookmark(Counter { object, totals }: &Counter) -> Bookmark {
    let at = totals.last_viewed_at.unwrap_or(OffsetDateTime::UNIX_EPOCH);
    Bookmark { at, number: totals.views.cast_signed(), id: object.uuid() }
}
