//! Builds view-ended events, and computes independently what the counters must be after them.

use std::collections::BTreeMap;
use std::io::Write;

use serde_json::{Value, json};
use tempfile::NamedTempFile;
use time::format_description::well_known::Rfc3339;
use time::macros::datetime;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::{Deployment, Instance, wait_until};

pub const TOPIC: &str = "pin.user-activity.property-object-view-ended.v1";
pub const COUNTERS: &str = "user_activity.property_object_view_stats";
pub const LEDGER: &str = "user_activity.property_object_view_ledger";
pub const RAW_VIEWS: &str = "user_activity.property_object_views";
pub const OPEN_VIEWS: &str = "user_activity.open_views";
pub const VIEWS_PATH: &str = "/api/user-activity/property-object-views";
pub const STATS_PATH: &str = "/api/internal/user-activity/property-objects/view-stats";

/// Builds the event of a new view of `object` that lasted `seconds`.
pub fn event(object: Uuid, seconds: i64) -> Value {
    json!({
        "MessageId": Uuid::new_v4(),
        "ContractVersion": 1,
        "PropertyObjectViewId": Uuid::new_v4(),
        "PropertyObjectId": object,
        "LastActivityAt": "2026-03-01T09:00:10Z",
        "DurationSeconds": seconds,
    })
}

/// The event with one field set.
pub fn with(mut event: Value, field: &str, value: impl serde::Serialize) -> Value {
    event[field] = json!(value);
    event
}

/// The time from now, as an event has it.
pub fn time_in(duration: Duration) -> String {
    (OffsetDateTime::now_utc() + duration).format(&Rfc3339).unwrap()
}

/// The event of a view of 10 s by this user, which ended `age` ago.
pub fn view_by(user: Uuid, object: Uuid, age: Duration) -> Value {
    with(with(event(object, 10), "UserId", user), "LastActivityAt", time_in(-age))
}

pub fn file(lines: impl IntoIterator<Item = impl ToString>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    lines.into_iter().for_each(|line| writeln!(file, "{}", line.to_string()).unwrap());
    file
}

#[derive(Debug, PartialEq, Eq)]
struct Counter {
    views: i64,
    seconds: i64,
    last_viewed_at: OffsetDateTime,
}

/// Generates events, and keeps the counter that each object must have once they are all counted.
#[derive(Default)]
pub struct ViewGenerator {
    expected: BTreeMap<Uuid, Counter>,
    view_count: i64,
}

impl ViewGenerator {
    /// Generates the events of `count` new views. Every tenth view gets a second event, which must not count.
    pub fn events(&mut self, count: usize) -> Vec<Value> {
        let mut events: Vec<_> = (0..count).map(|_| self.next_event()).collect();
        for index in (9..count).step_by(10) {
            let mut repeat = events[index].clone();
            repeat["MessageId"] = json!(Uuid::new_v4());
            events.push(repeat);
        }
        events
    }

    fn next_event(&mut self) -> Value {
        self.view_count += 1;
        // The prime numbers scatter the views over the objects, and put their times out of order.
        let number = self.view_count;
        let object = Uuid::from_u128(1 + (number.pow(2) % 997) as u128);
        let seconds = number % 300;
        let viewed_at = datetime!(2026-03-01 0:00 UTC) + Duration::seconds(number * 7919 % 100_003);

        let empty = Counter { views: 0, seconds: 0, last_viewed_at: viewed_at };
        let counter = self.expected.entry(object).or_insert(empty);
        counter.views += 1;
        counter.seconds += seconds;
        counter.last_viewed_at = counter.last_viewed_at.max(viewed_at);

        let mut event = event(object, seconds);
        event["LastActivityAt"] = json!(viewed_at.format(&Rfc3339).unwrap());
        event
    }

    /// Waits until all generated views are counted, and then compares every counter.
    pub async fn assert_counted(&self, deployment: &Deployment) {
        deployment.wait_until_counted(self.view_count).await;
        let query = format!(
            "SELECT id, views_count, extract(epoch FROM total_duration)::bigint AS seconds, last_viewed_at
             FROM {COUNTERS}"
        );
        let rows = deployment.connect().await.query(&query, &[]).await.unwrap();
        for row in &rows {
            let object: Uuid = row.get("id");
            let stored = Counter {
                views: row.get("views_count"),
                seconds: row.get("seconds"),
                last_viewed_at: row.get("last_viewed_at"),
            };
            assert_eq!(Some(&stored), self.expected.get(&object), "the counter of {object} is wrong");
        }
        assert_eq!(rows.len(), self.expected.len(), "some objects have no counter");
    }
}

impl Deployment {
    /// Sends view-ended events to one partition.
    pub async fn send_views(&self, events: &[Value]) {
        self.kafka.send_in_order(&self.topic(TOPIC), events).await;
    }

    /// The views and the whole seconds of an object's counter.
    pub async fn counter(&self, object: Uuid) -> (i64, i64) {
        let query = format!(
            "SELECT views_count, extract(epoch FROM total_duration)::bigint FROM {COUNTERS} WHERE id = $1"
        );
        let row = self.connect().await.query_opt(&query, &[&object]).await.unwrap();
        row.map_or((0, 0), |row| (row.get(0), row.get(1)))
    }
    /// Returns the sum of all view counters.
    pub async fn counted_views(&self) -> i64 {
        self.number(&format!("SELECT coalesce(sum(views_count), 0)::bigint FROM {COUNTERS}")).await
    }

    pub async fn wait_until_counted(&self, views: i64) {
        wait_until(&format!("{views} views are counted"), async || self.counted_views().await >= views).await;
    }
}

impl Instance {
    /// The views and the viewers of an object in a window, such as `last7Days`.
    pub async fn audience(&self, object: Uuid, window: &str) -> (i64, i64) {
        let answer = self
            .get(&format!("/api/internal/popularity/property-objects?ids={object}"))
            .await
            .expect_status(200);
        let figures = &answer["items"][0][window];
        (figures["views"].as_i64().unwrap(), figures["viewers"].as_i64().unwrap())
    }

    pub async fn wait_for_week(&self, object: Uuid, views: i64, viewers: i64) {
        let description = format!("the week has {views} views and {viewers} viewers");
        wait_until(&description, async || self.audience(object, "last7Days").await == (views, viewers)).await;
    }
    pub async fn view_stats(&self, object: Uuid) -> Value {
        self.get(&format!("{STATS_PATH}?ids={object}")).await.expect_status(200)["items"][0].clone()
    }
}
