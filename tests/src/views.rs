//! View-ended events, and an independent sum of what the counters must hold after them.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use time::format_description::well_known::Rfc3339;
use time::macros::datetime;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::{Deployment, Instance, until};

pub const TOPIC: &str = "pin.user-activity.property-object-view-ended.v1";
pub const COUNTERS: &str = "user_activity.property_object_view_stats";
pub const LEDGER: &str = "user_activity.property_object_view_ledger";
pub const RAW: &str = "user_activity.property_object_views";
pub const VIEWS: &str = "/api/user-activity/property-object-views";
pub const STATS: &str = "/api/internal/user-activity/property-objects/view-stats";

pub fn event(object: Uuid, seconds: i64) -> Value {
    json!({
        "MessageId": Uuid::new_v4(), "ContractVersion": 1, "PropertyObjectViewId": Uuid::new_v4(),
        "PropertyObjectId": object, "LastActivityAt": "2026-03-01T09:00:10Z", "DurationSeconds": seconds,
    })
}

/// Makes events, and keeps each object's views, seconds and last view.
#[derive(Default)]
pub struct Load {
    sums: BTreeMap<Uuid, (i64, i64, OffsetDateTime)>,
    made: i64,
}

impl Load {
    /// Events for `count` new views, in no order of time. Every tenth is sent twice.
    pub fn events(&mut self, count: usize) -> Vec<Value> {
        let mut events: Vec<_> = (0..count).map(|_| self.event()).collect();
        for index in (9..count).step_by(10) {
            let mut repeat = events[index].clone();
            repeat["MessageId"] = json!(Uuid::new_v4());
            events.push(repeat);
        }
        events
    }

    fn event(&mut self) -> Value {
        self.made += 1;
        let (object, seconds) = (Uuid::from_u128(1 + (self.made.pow(2) % 997) as u128), self.made % 300);
        let at = datetime!(2026-03-01 0:00 UTC) + Duration::seconds(self.made * 7919 % 100_003);
        let sum = self.sums.entry(object).or_insert((0, 0, at));
        *sum = (sum.0 + 1, sum.1 + seconds, sum.2.max(at));
        let mut event = event(object, seconds);
        event["LastActivityAt"] = json!(at.format(&Rfc3339).unwrap());
        event
    }

    /// Waits until all views are counted, then compares every counter.
    pub async fn assert_counted(&self, deployment: &Deployment) {
        until("every view is counted", async || deployment.counted().await >= self.made).await;
        let query = format!(
            "SELECT id, views_count, extract(epoch FROM total_duration)::bigint, last_viewed_at FROM {COUNTERS}"
        );
        let rows = deployment.connect().await.query(&query, &[]).await.unwrap();
        let stored: BTreeMap<Uuid, _> =
            rows.iter().map(|row| (row.get(0), (row.get(1), row.get(2), row.get(3)))).collect();
        let wrong: Vec<_> =
            stored.iter().filter(|&(object, sum)| self.sums.get(object) != Some(sum)).take(3).collect();
        assert!(stored == self.sums, "the counters differ from the sums, such as {wrong:?}");
    }
}

impl Deployment {
    pub async fn counted(&self) -> i64 {
        self.number(&format!("SELECT coalesce(sum(views_count), 0)::bigint FROM {COUNTERS}")).await
    }

    pub async fn until_counted(&self, views: i64) {
        until(&format!("{views} views are counted"), async || self.counted().await >= views).await;
    }
}

impl Instance {
    pub async fn stats(&self, object: Uuid) -> Value {
        self.get(&format!("{STATS}?ids={object}")).await.is(200)["items"][0].clone()
    }
}
