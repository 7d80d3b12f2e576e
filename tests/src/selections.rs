//! Changes selections over HTTP, and reads their events from Kafka.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use uuid::Uuid;

use crate::{Deployment, Instance, ReceivedRecord, Request};

pub fn asyncapi_document() -> Value {
    serde_json::from_str(include_str!("../../openapi/asyncapi.json")).unwrap()
}

/// Returns every kind of selection event that the AsyncAPI document lists, such as `item-added`.
pub fn event_kinds() -> Vec<String> {
    let document = asyncapi_document();
    let mut kinds = Vec::new();
    for (name, channel) in document["channels"].as_object().unwrap() {
        if channel["address"].as_str().unwrap().starts_with("pin.selections.") {
            kinds.push(name.clone());
        }
    }
    kinds
}

pub fn topic(kind: &str) -> String {
    format!("pin.selections.selection-{kind}.v1")
}

/// Builds an event as another producer might send it. It has the fields that any of our consumers needs,
/// so it fits each of their topics. The selection's id also serves as the object's and the investor's id.
pub fn event(selection: OwnedSelection, version: i64, name: &str) -> Value {
    json!({
        "MessageId": Uuid::new_v4(),
        "ContractVersion": 1,
        "OccurredAt": "2026-03-01T12:00:00.1234567+03:00",
        "SelectionId": selection.id,
        "OwnerId": selection.owner,
        "Version": version,
        "Name": name,
        "SelectionItemId": Uuid::new_v4(),
        "PropertyObjectId": selection.id,
        "InvestorId": selection.id,
        "Action": "Sent",
    })
}

/// The id of a selection and the id of its owner.
#[derive(Clone, Copy)]
pub struct OwnedSelection {
    pub id: Uuid,
    pub owner: Uuid,
}

impl OwnedSelection {
    /// Returns new ids, and does not create the selection.
    pub fn random() -> Self {
        Self { id: Uuid::new_v4(), owner: Uuid::new_v4() }
    }

    /// Creates a selection for a new user.
    pub async fn create(api: &Instance, name: &str) -> Self {
        let selection = Self::random();
        selection.create_request(api, name).await.expect_status(201);
        selection
    }

    pub fn create_request(self, api: &Instance, name: &str) -> Request {
        let body = json!({"id": self.id, "name": name});
        api.request("POST", "/api/selections").as_user(self.owner).json(body)
    }

    /// Prepares a request by the owner to `/api/selections/{id}{suffix}`.
    pub fn request(self, api: &Instance, method: &str, suffix: &str) -> Request {
        api.request(method, &format!("/api/selections/{}{suffix}", self.id)).as_user(self.owner)
    }

    pub fn rename(self, api: &Instance, name: &str) -> Request {
        self.request(api, "PUT", "").json(json!({"name": name}))
    }

    /// Sends the selection to an investor, and returns the share.
    pub async fn share(self, api: &Instance, investor: Uuid) -> Value {
        self.request(api, "POST", "/share").json(json!({"investorId": investor})).await.expect_status(201)
    }

    pub fn withdraw(self, api: &Instance, share: &Value) -> Request {
        self.request(api, "DELETE", &format!("/shares/{}/link", share["id"].as_str().unwrap()))
    }

    pub fn link_stats(self, api: &Instance) -> Request {
        api.get(&format!("/api/user-activity/selections/{}/link-stats", self.id)).as_user(self.owner)
    }

    /// Each number in `objects` stands for the property object with that UUID.
    pub fn set_items(self, api: &Instance, objects: impl IntoIterator<Item = u128>) -> Request {
        let objects: Vec<_> = objects.into_iter().map(Uuid::from_u128).collect();
        self.request(api, "PUT", "/items").json(json!({"propertyObjectIds": objects}))
    }
}

/// The code of a share's link, or of a selection's general link.
pub fn public_code(link: &Value) -> &str {
    link["publicCode"].as_str().unwrap()
}

/// Prepares a visit without a token.
pub fn visit(api: &Instance, link: &Value) -> Request {
    api.request("POST", &format!("/api/user-activity/selection-links/{}/visits", public_code(link)))
        .without_token()
}

pub struct PublishedEvent {
    pub kind: String,
    pub record: ReceivedRecord,
}

/// The events of one selection, by version.
pub type EventsByVersion = BTreeMap<i64, PublishedEvent>;

impl Deployment {
    /// Reads the events of every selection from Kafka. It also asserts two things:
    ///
    /// - An event that was sent again has the same bytes as the first time.
    /// - On each topic, the events of one selection first appear in the order of their versions.
    pub fn selection_events(&self) -> BTreeMap<Uuid, EventsByVersion> {
        let mut selections = BTreeMap::<Uuid, EventsByVersion>::new();
        for kind in event_kinds() {
            let mut latest_versions = BTreeMap::new();
            for record in self.kafka.read(&self.topic(&topic(&kind))) {
                let body = record.json();
                let id = body["SelectionId"].as_str().unwrap();
                let version = body["Version"].as_i64().unwrap();
                assert_eq!(record.key, id.as_bytes());

                let events = selections.entry(id.parse().unwrap()).or_default();
                if let Some(first) = events.get(&version) {
                    assert_eq!(first.record.value, record.value);
                    assert_eq!(first.record.headers, record.headers);
                    continue;
                }
                if let Some(previous) = latest_versions.insert(id.to_owned(), version) {
                    assert!(previous < version, "{kind} of {id}: version {version} came after {previous}");
                }
                events.insert(version, PublishedEvent { kind: kind.clone(), record });
            }
        }
        selections
    }
}
