//! The request and response bodies of the selection routes.

use domain_selections::{self as domain, Saved, State};
use poem_openapi::payload::Json;
use poem_openapi::types::{Example, ToJSON};
use poem_openapi::{ApiResponse, Object};
use serde::Deserialize;
use serde::de::IgnoredAny;
use time::OffsetDateTime;
use usecases::selections::ShareOutcome;
use uuid::Uuid;

use crate::wire::Id;

#[derive(Deserialize, Object)]
#[serde(rename_all = "camelCase")]
#[oai(example)]
pub(super) struct NewSelection {
    /// Send an id of your own to make the request safe to retry.
    #[oai(skip_serializing_if_is_none)]
    pub(super) id: Option<Id>,
    /// 1 to 200 characters after trimming.
    pub(super) name: String,
    /// Up to 2,000 characters.
    #[oai(nullable)]
    pub(super) description: Option<String>,
    #[oai(skip)]
    #[serde(default, rename = "propertyObjectIds")]
    _objects: NoObjects,
}

/// It has no `id`. With one, a second try in Swagger UI would only return the first selection.
impl Example for NewSelection {
    fn example() -> Self {
        Self { id: None, name: "By the river".into(), description: None, _objects: NoObjects }
    }
}

/// Refuses a list of objects in a request that would ignore it. An empty list loses nothing.
#[derive(Default, Deserialize)]
#[serde(try_from = "Option<Vec<IgnoredAny>>")]
struct NoObjects;

impl TryFrom<Option<Vec<IgnoredAny>>> for NoObjects {
    type Error = &'static str;

    fn try_from(objects: Option<Vec<IgnoredAny>>) -> Result<Self, Self::Error> {
        if objects.is_some_and(|objects| !objects.is_empty()) {
            return Err("this route does not take objects; send them to PUT /api/selections/{id}/items");
        }
        Ok(Self)
    }
}

#[derive(Deserialize, Object)]
pub(super) struct SelectionDetails {
    /// 1 to 200 characters after trimming.
    pub(super) name: String,
    /// Up to 2,000 characters. If you omit it, the description is removed.
    #[oai(nullable)]
    pub(super) description: Option<String>,
    #[oai(skip)]
    #[serde(default, rename = "propertyObjectIds")]
    _objects: NoObjects,
}

#[derive(Deserialize, Object)]
#[serde(rename_all = "camelCase")]
#[oai(rename_all = "camelCase")]
pub(super) struct SelectionObjects {
    /// The complete list, in order. It may have up to 500 distinct ids. A repeated id counts once.
    pub(super) property_object_ids: Vec<Id>,
}

#[derive(Deserialize, Object)]
#[serde(rename_all = "camelCase")]
#[oai(rename_all = "camelCase")]
#[oai(example)]
pub(super) struct NewShare {
    /// Send an id of your own to make the request safe to retry.
    #[oai(skip_serializing_if_is_none)]
    pub(super) id: Option<Id>,
    pub(super) investor_id: Id,
}

impl Example for NewShare {
    fn example() -> Self {
        Self { id: None, investor_id: Id::EXAMPLE }
    }
}

#[derive(Deserialize, Object)]
#[oai(example)]
pub(super) struct NewSnapshot {
    /// Send an id of your own to make the request safe to retry.
    #[oai(skip_serializing_if_is_none)]
    pub(super) id: Option<Id>,
}

impl Example for NewSnapshot {
    fn example() -> Self {
        Self { id: None }
    }
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
pub(super) struct Selection {
    id: Uuid,
    owner_id: Uuid,
    name: String,
    #[oai(nullable)]
    description: Option<String>,
    /// Anybody who has this code can read the selection without a token.
    public_code: String,
    /// The version of the selection's latest event. It is also the `ETag`.
    version: i64,
    items: Vec<SelectionItem>,
    created_at: OffsetDateTime,
    updated_at: OffsetDateTime,
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct SelectionItem {
    id: Uuid,
    property_object_id: Uuid,
    added_at: OffsetDateTime,
}

impl From<&domain::Item> for SelectionItem {
    fn from(item: &domain::Item) -> Self {
        Self { id: item.id.uuid(), property_object_id: item.object.uuid(), added_at: item.added_at }
    }
}

impl From<domain::Selection> for Selection {
    fn from(selection: domain::Selection) -> Self {
        let State { id, owner, details, public_code, items, version, created_at, updated_at, .. } =
            selection.state();

        Self {
            id: id.uuid(),
            owner_id: owner.uuid(),
            name: details.name().into(),
            description: details.description().map(Into::into),
            public_code: public_code.as_str().into(),
            version: *version,
            items: items.iter().map(SelectionItem::from).collect(),
            created_at: *created_at,
            updated_at: *updated_at,
        }
    }
}

/// The part of a selection that its public link shows.
#[derive(Object)]
pub(super) struct PublicSelection {
    name: String,
    #[oai(nullable)]
    description: Option<String>,
    items: Vec<PublicItem>,
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct PublicItem {
    property_object_id: Uuid,
}

impl From<domain::Selection> for PublicSelection {
    fn from(selection: domain::Selection) -> Self {
        let Selection { name, description, items, .. } = selection.into();
        let items = items.iter().map(|item| PublicItem { property_object_id: item.property_object_id });
        Self { name, description, items: items.collect() }
    }
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
pub(super) struct Share {
    id: Uuid,
    selection_id: Uuid,
    investor_id: Uuid,
    shared_at: OffsetDateTime,
    /// The code of the link for this investor. Null once the link is withdrawn.
    #[oai(nullable)]
    public_code: Option<String>,
    #[oai(nullable)]
    link_withdrawn_at: Option<OffsetDateTime>,
}

impl From<domain::Share> for Share {
    fn from(domain::Share { id, selection, investor, shared_at, link }: domain::Share) -> Self {
        Self {
            id: id.uuid(),
            selection_id: selection.uuid(),
            investor_id: investor.uuid(),
            shared_at,
            public_code: link.code().map(|code| code.as_str().into()),
            link_withdrawn_at: link.withdrawn_at(),
        }
    }
}

/// A copy of a selection that never changes.
#[derive(Object)]
#[oai(rename_all = "camelCase")]
pub(super) struct Snapshot {
    snapshot_id: Uuid,
    selection_id: Uuid,
    owner_id: Uuid,
    name: String,
    #[oai(nullable)]
    description: Option<String>,
    /// The selection's version when it was copied.
    version: i64,
    items: Vec<SelectionItem>,
    taken_at: OffsetDateTime,
}

impl From<domain::Snapshot> for Snapshot {
    fn from(domain::Snapshot { id: snapshot, selection, taken_at }: domain::Snapshot) -> Self {
        let Selection { id, owner_id, name, description, version, items, .. } = selection.into();
        Self {
            snapshot_id: snapshot.uuid(),
            selection_id: id,
            owner_id,
            name,
            description,
            version,
            items,
            taken_at,
        }
    }
}

/// A selection with its `ETag` header.
#[derive(ApiResponse)]
pub(super) enum SelectionResponse {
    /// The selection.
    #[oai(status = 200)]
    Selection(Json<Selection>, #[oai(header = "ETag")] String),
}

/// The response to a POST request that creates a selection or a share. Its `ETag` is the selection's.
#[derive(ApiResponse)]
pub(super) enum CreatedWithEtag<T: ToJSON> {
    /// The resource was created.
    #[oai(status = 201)]
    New(Json<T>, #[oai(header = "ETag")] String),
    /// An earlier request had the same `id`. Nothing was created and no event was emitted.
    #[oai(status = 200)]
    Repeat(Json<T>, #[oai(header = "ETag")] String),
}

impl<T: ToJSON> CreatedWithEtag<T> {
    fn new(saved: Saved<impl Into<T>>, version: i64) -> Self {
        match saved {
            Saved::New(value) => Self::New(Json(value.into()), etag(version)),
            Saved::Existing(value) => Self::Repeat(Json(value.into()), etag(version)),
        }
    }
}

fn etag(version: i64) -> String {
    format!("\"{version}\"")
}

impl From<domain::Selection> for SelectionResponse {
    fn from(selection: domain::Selection) -> Self {
        let etag = etag(selection.state().version);
        Self::Selection(Json(selection.into()), etag)
    }
}

impl From<Saved<domain::Selection>> for CreatedWithEtag<Selection> {
    fn from(saved: Saved<domain::Selection>) -> Self {
        let (Saved::New(selection) | Saved::Existing(selection)) = &saved;
        let version = selection.state().version;
        Self::new(saved, version)
    }
}

impl From<ShareOutcome> for CreatedWithEtag<Share> {
    fn from(ShareOutcome { share, version }: ShareOutcome) -> Self {
        Self::new(share, version)
    }
}
