//! What a lead needs from user-activity: the investor's views, and the visits through their links.

use std::collections::HashMap;

use async_trait::async_trait;
use domain_feeds::{ActionKind, LatestActivity, RecipientVisits};
use domain_views::{Fault, ObjectId};
use time::OffsetDateTime;
use usecases::leads::{ActivityDetails, InvestorActivity};
use uuid::Uuid;

use super::user_views::views_of_objects;
use crate::Database;
use crate::connection::{Connection, Workload};
use crate::index::Index;

pub(crate) const LATEST_VIEW_INDEX: Index = Index::new(
    "user_activity",
    "ix_property_object_views_latest_by_user",
    "property_object_views (user_id, last_activity_at) WHERE closed_at IS NOT NULL AND user_id IS NOT NULL",
);

// An agent may have thousands of leads, so these two answer with arrays. The subquery around `$1` keeps the planner
// from looking at each of its elements.
const LATEST_VIEWS: &str = "
    SELECT ARRAY (
        SELECT (SELECT last_activity_at FROM user_activity.property_object_views
                WHERE user_id = investor AND closed_at IS NOT NULL ORDER BY last_activity_at DESC LIMIT 1)
        FROM unnest((SELECT $1::uuid[])) WITH ORDINALITY AS investors (investor, position) ORDER BY position
    ) AS times";
const LATEST_VISITS: &str = "
    SELECT coalesce(array_agg(recipient_id), '{}') AS investors, coalesce(array_agg(latest_at), '{}') AS times
    FROM (SELECT recipient_id, max(occurred_at) AS latest_at FROM user_activity.link_uses
          WHERE owner_id = $1 AND recipient_id IS NOT NULL AND type = $2 GROUP BY recipient_id) visits";
const VISITS: &str = "
    SELECT selection_id, count(*), min(occurred_at) AS first_at, max(occurred_at) AS latest_at
    FROM user_activity.link_uses WHERE owner_id = $1 AND recipient_id = $2 AND type = $3 GROUP BY selection_id";

#[async_trait]
impl InvestorActivity for Database {
    async fn latest(&self, agent: Uuid, investors: &[Uuid]) -> Result<Vec<LatestActivity>, Fault> {
        let views = async { latest_views(&self.reader(Workload::ReadRequest).await?, investors).await };
        let (views, visits) = tokio::try_join!(views, self.latest_visits(agent))?;
        let activity =
            |(investor, view_at)| LatestActivity { view_at, visit_at: visits.get(investor).copied() };
        Ok(investors.iter().zip(views).map(activity).collect())
    }

    async fn details(
        &self,
        agent: Uuid,
        investor: Uuid,
        objects: &[ObjectId],
    ) -> Result<ActivityDetails, Fault> {
        let reader = self.reader(Workload::ReadRequest).await?;
        let visits = reader.query(VISITS, &[&agent, &investor, &ActionKind::VisitLink.name()]).await?;
        let visits_by_selection = visits.iter().map(|row| {
            let count = row.get::<_, i64>("count").unsigned_abs();
            (row.get("selection_id"), RecipientVisits { count, first_at: row.get("first_at") })
        });
        let latest = LatestActivity {
            view_at: latest_views(&reader, &[investor]).await?.pop().flatten(),
            visit_at: visits.iter().map(|row| row.get("latest_at")).max(),
        };
        let views = views_of_objects(&reader, investor, objects).await?;
        Ok(ActivityDetails { latest, visits_by_selection: visits_by_selection.collect(), views })
    }
}

impl Database {
    async fn latest_visits(&self, agent: Uuid) -> Result<HashMap<Uuid, OffsetDateTime>, Fault> {
        let rows = self.read(LATEST_VISITS, &[&agent, &ActionKind::VisitLink.name()]).await?;
        let investors: Vec<Uuid> = rows[0].get("investors");
        let times: Vec<OffsetDateTime> = rows[0].get("times");
        Ok(investors.into_iter().zip(times).collect())
    }
}

async fn latest_views(reader: &Connection, investors: &[Uuid]) -> Result<Vec<Option<OffsetDateTime>>, Fault> {
    Ok(reader.one(LATEST_VIEWS, &[&investors]).await?.get("times"))
}
