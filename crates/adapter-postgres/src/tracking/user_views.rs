use async_trait::async_trait;
use domain_views::{Counter, Fault, ObjectId, Page, PageRequest, UserViews};
use uuid::Uuid;

use crate::Database;
use crate::counters::read::{bookmark, read_counter};

// Each duration is rounded down to whole seconds, as it is in the view's event. So these sums agree with
// the counters.
macro_rules! select_sums {
    ($clauses:literal) => {
        concat!(
            "SELECT property_object_id, count(*), make_interval(secs => sum(engaged_microseconds / 1000000)),
                    max(last_activity_at) AS latest
             FROM user_activity.property_object_views WHERE user_id = $1 AND closed_at IS NOT NULL ",
            $clauses
        )
    };
}

const OF_OBJECTS: &str = select_sums!("AND property_object_id = ANY($2) GROUP BY property_object_id");
const LATEST: &str = select_sums!(
    "GROUP BY property_object_id
     HAVING $3::timestamptz IS NULL OR max(last_activity_at) < $3 OR (max(last_activity_at) = $3 AND property_object_id > $4)
     ORDER BY latest DESC, property_object_id LIMIT $2"
);

#[async_trait]
impl UserViews for Database {
    async fn of_objects(&self, user: Uuid, objects: &[ObjectId]) -> Result<Vec<Counter>, Fault> {
        let ids: Vec<_> = objects.iter().map(|object| object.uuid()).collect();
        let rows = self.read(OF_OBJECTS, &[&user, &ids]).await?;
        Ok(rows.iter().map(read_counter).collect())
    }

    async fn latest(&self, user: Uuid, page: PageRequest) -> Result<Page<Counter>, Fault> {
        let after_time = page.after.map(|bookmark| bookmark.at);
        let after_id = page.after.map(|bookmark| bookmark.id);
        let rows = self.read(LATEST, &[&user, &page.rows(), &after_time, &after_id]).await?;
        let counters = rows.iter().map(read_counter).collect();
        Ok(page.cut(counters, bookmark))
    }
}
