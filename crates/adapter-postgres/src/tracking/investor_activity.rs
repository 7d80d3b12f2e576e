//! What a lead needs from user-activity: the investor's views, and the visits through their links.

use std::collections::HashMap;

use async_trait::async_trait;
use domain_feeds::Visits;
use domain_selections::SentObject;
use domain_views::{Fault, Totals};
use itertools::{Itertools, izip};
use time::OffsetDateTime;
use tokio_postgres::Row;
use usecases::leads::{ActivityDetails, InvestorActivity};
use uuid::Uuid;

use super::row::RAW_VIEWS;
use super::user_views::counter_columns;
use crate::Database;
use crate::connection::Workload;
use crate::counters::read::read_counter;
use crate::feeds::{LINK_USES, is_investor_visit, read_visits};

// An agent may have thousands of leads, so these two answer with arrays. Here and below, the subquery around an array
// keeps the planner from looking at each of its elements.
const LATEST_VIEWS: &str = "
    SELECT ARRAY (
        SELECT (SELECT last_activity_at FROM ONLY user_activity.property_object_views
                WHERE user_id = investor AND closed_at < $2 ORDER BY last_activity_at DESC LIMIT 1)
        FROM unnest((SELECT $1::uuid[])) WITH ORDINALITY AS investors (investor, position) ORDER BY position
    ) AS times";
const VISITS_BY_INVESTOR: &str = concat!(
    "SELECT array_agg(recipient_id) AS investors, array_agg(count) AS counts, array_agg(first_at) AS first_times,
         array_agg(last_at) AS last_times
     FROM (SELECT recipient_id, count(*), min(occurred_at) AS first_at, max(occurred_at) AS last_at
           FROM user_activity.link_uses WHERE owner_id = $1 AND occurred_at < $2 AND ",
    is_investor_visit!(),
    " GROUP BY recipient_id) visits
     HAVING count(*) > 0"
);

const LATEST_VIEW: &str = "
    SELECT max(last_activity_at) AS latest FROM ONLY user_activity.property_object_views
    WHERE user_id = $1 AND closed_at IS NOT NULL";
const VISITS_BY_SELECTION: &str = concat!(
    "SELECT selection_id, count(*) AS visits, min(occurred_at) AS first_at, max(occurred_at) AS last_at
     FROM user_activity.link_uses WHERE owner_id = $1 AND recipient_id = $2 AND ",
    is_investor_visit!(),
    " GROUP BY selection_id"
);

// These two sum the views of the objects `$1` for each period between the sorted times `$2`, at which objects were sent.
// A join with the sent objects would read a view once for each selection that has its object.
const OWN_VIEWS: &str = concat!(
    "SELECT ",
    counter_columns!(),
    " FROM ONLY user_activity.property_object_views
     WHERE user_id = $3 AND closed_at IS NOT NULL AND property_object_id = ANY ((SELECT $1::uuid[])::uuid[])
     GROUP BY property_object_id, width_bucket(last_activity_at, $2::timestamptz[])"
);
/// `IS TRUE` makes the list of objects a hash table, however few views the planner expects.
const VIEWS_THROUGH_LINKS: &str = concat!(
    "SELECT ",
    counter_columns!(),
    " FROM ONLY user_activity.property_object_views
     JOIN (SELECT session_id, min(occurred_at) AS visited_at FROM user_activity.link_uses
           WHERE owner_id = $3 AND recipient_id = $4 AND ",
    is_investor_visit!(),
    " GROUP BY session_id) sessions USING (session_id)
     WHERE user_id IS NULL AND closed_at IS NOT NULL AND last_activity_at >= visited_at
       AND (property_object_id IN (SELECT unnest((SELECT $1::uuid[])))) IS TRUE
     GROUP BY property_object_id, width_bucket(last_activity_at, $2::timestamptz[])"
);

#[async_trait]
impl InvestorActivity for Database {
    async fn committed_until(&self) -> Result<OffsetDateTime, Fault> {
        self.list_time(&[RAW_VIEWS, LINK_USES]).await
    }

    async fn last_views(
        &self,
        investors: &[Uuid],
        as_of: OffsetDateTime,
    ) -> Result<Vec<Option<OffsetDateTime>>, Fault> {
        Ok(self.read(LATEST_VIEWS, &[&investors, &as_of]).await?[0].get("times"))
    }

    async fn visits_by_investor(
        &self,
        agent: Uuid,
        as_of: OffsetDateTime,
    ) -> Result<HashMap<Uuid, Visits>, Fault> {
        let Some(row) = self.read(VISITS_BY_INVESTOR, &[&agent, &as_of]).await?.pop() else {
            return Ok(HashMap::new());
        };
        let investors: Vec<Uuid> = row.get("investors");
        let counts: Vec<i64> = row.get("counts");
        let first_times: Vec<Option<OffsetDateTime>> = row.get("first_times");
        let last_times: Vec<Option<OffsetDateTime>> = row.get("last_times");
        let visits = izip!(counts, first_times, last_times).map(|(count, first_at, last_at)| Visits {
            count: count.unsigned_abs(),
            first_at,
            last_at,
        });
        Ok(investors.into_iter().zip(visits).collect())
    }

    async fn details(
        &self,
        agent: Uuid,
        investor: Uuid,
        objects: &[SentObject],
    ) -> Result<ActivityDetails, Fault> {
        let reader = self.reader(Workload::ReadRequest).await?;
        let (ids, times) = distinct_ids_and_times(objects);
        // The driver sends all three at once.
        let (visits, latest_view, views) = tokio::try_join!(
            async { reader.query(VISITS_BY_SELECTION, &[&agent, &investor]).await },
            async { reader.one(LATEST_VIEW, &[&investor]).await },
            async { reader.query(OWN_VIEWS, &[&ids, &times, &investor]).await },
        )?;
        Ok(ActivityDetails {
            last_viewed_at: latest_view.get("latest"),
            visits_by_selection: visits
                .iter()
                .map(|row| (row.get("selection_id"), read_visits(row)))
                .collect(),
            views: sum_since_sent(&views, objects),
        })
    }

    async fn views_through_links(
        &self,
        agent: Uuid,
        investor: Uuid,
        objects: &[SentObject],
    ) -> Result<Vec<Totals>, Fault> {
        let (ids, times) = distinct_ids_and_times(objects);
        let rows = self.read(VIEWS_THROUGH_LINKS, &[&ids, &times, &agent, &investor]).await?;
        Ok(sum_since_sent(&rows, objects))
    }
}

/// Both are sorted.
fn distinct_ids_and_times(objects: &[SentObject]) -> (Vec<Uuid>, Vec<OffsetDateTime>) {
    let ids = objects.iter().map(|sent| sent.object.uuid()).sorted().dedup().collect();
    let times = objects.iter().map(|sent| sent.since).sorted().dedup().collect();
    (ids, times)
}

/// A period lies wholly before or after each sending, so its last view tells which.
fn sum_since_sent(rows: &[Row], objects: &[SentObject]) -> Vec<Totals> {
    let counters = rows.iter().map(read_counter);
    let periods_by_object = counters.map(|counter| (counter.object.uuid(), counter.totals)).into_group_map();
    let sum = |sent: &SentObject| {
        let periods = periods_by_object.get(&sent.object.uuid()).into_iter().flatten().copied();
        periods
            .filter(|period| period.last_viewed_at >= Some(sent.since))
            .fold(Totals::default(), Totals::plus)
    };
    objects.iter().map(sum).collect()
}
