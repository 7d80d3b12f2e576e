//! What a lead needs from user-activity: the investor's views, and the visits through their links.

use async_trait::async_trait;
use domain_feeds::{ActionKind, RecipientVisits};
use domain_views::{Fault, ObjectId};
use time::OffsetDateTime;
use usecases::leads::{ActivityDetails, InvestorActivity};
use uuid::Uuid;

use super::user_views::views_of_objects;
use crate::Database;
use crate::connection::{Connection, Workload};

const VISITS: &str = "
    SELECT selection_id, count(*), min(occurred_at) AS first_at FROM user_activity.link_uses
    WHERE owner_id = $1 AND recipient_id = $2 AND type = $3 GROUP BY selection_id";

#[async_trait]
impl InvestorActivity for Database {
    async fn latest(&self, agent: Uuid, investors: &[Uuid]) -> Result<Vec<Option<OffsetDateTime>>, Fault> {
        latest_times(&self.reader(Workload::ReadRequest).await?, agent, investors).await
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
        Ok(ActivityDetails {
            visits_by_selection: visits_by_selection.collect(),
            views: views_of_objects(&reader, investor, objects).await?,
            latest_at: latest_times(&reader, agent, &[investor]).await?.pop().flatten(),
        })
    }
}

async fn latest_times(
    reader: &Connection,
    agent: Uuid,
    investors: &[Uuid],
) -> Result<Vec<Option<OffsetDateTime>>, Fault> {
    let row = reader
        .one(include_str!("latest_activity.sql"), &[&agent, &investors, &ActionKind::VisitLink.name()])
        .await?;
    Ok(row.get("latest_times"))
}
