//! Selections over HTTP, and their events as they are on Kafka.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use uuid::Uuid;

use crate::{Call, Deployment, Instance, Received, until};

pub const KINDS: [&str; 5] = ["created", "updated", "item-added", "deleted", "shared"];

pub fn topic(kind: &str) -> String {
    format!("pin.selections.selection-{kind}.v1")
}

/// An event with the fields of all five kinds, as another producer might send it.
pub fn event(selection: Owned, version: i64, name: &str) -> Value {
    json!({
        "MessageId": Uuid::new_v4(), "ContractVersion": 1, "OccurredAt": "2026-03-01T12:00:00.1234567+03:00",
        "SelectionId": selection.id, "OwnerId": selection.owner, "Version": version, "Name": name,
        "SelectionItemId": Uuid::new_v4(), "PropertyObjectId": selection.id, "InvestorId": selection.id, "Action": "Sent",
    })
}

/// A selection that a test has made, and its owner.
#[derive(Clone, Copy)]
pub struct Owned {
    pub id: Uuid,
    pub owner: Uuid,
}

impl Owned {
    /// One that exists only in events.
    pub fn random() -> Self {
        Self { id: Uuid::new_v4(), owner: Uuid::new_v4() }
    }

    pub async fn create(instance: &Instance, name: &str) -> Self {
        let (id, owner) = (Uuid::new_v4(), Uuid::new_v4());
        instance
            .call("POST", "/api/selections")
            .by(owner)
            .json(json!({"id": id, "name": name}))
            .await
            .is(201);
        Self { id, owner }
    }

    /// A request by its owner. `rest` goes after its id.
    pub fn call(self, instance: &Instance, method: &str, rest: &str) -> Call {
        instance.call(method, &format!("/api/selections/{}{rest}", self.id)).by(self.owner)
    }

    pub fn rename(self, instance: &Instance, name: &str) -> Call {
        self.call(instance, "PUT", "").json(json!({"name": name}))
    }

    pub fn fill(self, instance: &Instance, objects: impl IntoIterator<Item = u128>) -> Call {
        let objects: Vec<_> = objects.into_iter().map(Uuid::from_u128).collect();
        self.call(instance, "PUT", "/items").json(json!({"propertyObjectIds": objects}))
    }
}

impl Deployment {
    pub async fn outbox_depth(&self) -> i64 {
        self.number("SELECT count(*) FROM engagement.outbox").await
    }

    pub async fn until_published(&self) {
        until("the outbox is empty", async || self.outbox_depth().await == 0).await;
    }

    /// Each selection's events by version, with their kind. On the way it asserts that a resend has
    /// the same bytes, and that first deliveries of a key are in version order on each topic.
    pub fn selection_events(&self) -> BTreeMap<Uuid, BTreeMap<i64, (&'static str, Received)>> {
        let mut events = BTreeMap::<Uuid, BTreeMap<i64, (_, Received)>>::new();
        for kind in KINDS {
            let mut latest = BTreeMap::new();
            for record in self.kafka.read(&self.topic(&topic(kind))) {
                let body: Value = record.json();
                let (id, version) =
                    (body["SelectionId"].as_str().unwrap(), body["Version"].as_i64().unwrap());
                assert_eq!(record.key, id.as_bytes());
                let known = events.entry(id.parse().unwrap()).or_default();
                if let Some((_, first)) = known.get(&version) {
                    assert_eq!((&first.value, &first.headers), (&record.value, &record.headers));
                } else {
                    assert!(
                        latest.insert(id.to_owned(), version) < Some(version),
                        "{kind} {id} {version} came late"
                    );
                    known.insert(version, (kind, record));
                }
            }
        }
        events
    }
}
