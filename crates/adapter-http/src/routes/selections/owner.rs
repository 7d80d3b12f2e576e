//! The routes for a user's own selections.

use std::sync::Arc;

use domain_selections::{Details, Objects};
use poem_openapi::OpenApi;
use poem_openapi::param::{Header, Path, Query};
use poem_openapi::payload::Json;
use usecases::selections::{Selections, WriteTarget};
use uuid::Uuid;

use super::schemas::{
    CreatedWithEtag, NewSelection, Selection, SelectionDetails, SelectionObjects, SelectionResponse,
};
use super::{SELECTIONS, too_many_items};
use crate::auth::Auth;
use crate::auth::rules::{User, Writer};
use crate::problem::ApiResult;
use crate::routes::Tag;
use crate::wire::{Body, EmptyResponse, Id, Paged};

/// Describes a write: which selection it changes, who makes it, and which versions they expect.
pub(super) fn write_target(writer: Writer, id: Uuid, if_match: Option<&str>) -> WriteTarget {
    let expected = if_match.and_then(parse_if_match);
    WriteTarget { id: id.into(), caller: writer.user_id.into(), expected }
}

/// Returns the versions that an `If-Match` header lists, or `None` for `*`, which matches any version.
fn parse_if_match(header: &str) -> Option<Vec<i64>> {
    if header.trim() == "*" {
        return None;
    }
    Some(header.split(',').filter_map(parse_etag).collect())
}

/// A proxy that compresses responses may turn our ETag into a weak one, so the `W/` prefix is ignored.
fn parse_etag(etag: &str) -> Option<i64> {
    let version = etag.trim().trim_start_matches("W/").trim_matches('"');
    version.parse().ok()
}

pub(crate) struct Routes {
    pub(crate) selections: Arc<Selections>,
}

#[OpenApi(prefix_path = "/api", tag = "Tag::Selections")]
impl Routes {
    /// Create an empty selection
    #[oai(path = "/selections", method = "post", operation_id = "createSelection")]
    async fn create(
        &self,
        Auth(writer): Auth<Writer>,
        Body(body): Body<NewSelection>,
    ) -> ApiResult<CreatedWithEtag<Selection>> {
        let details = Details::new(&body.name, body.description.as_deref())?;
        let id = body.id.map(Id::into_typed);

        let saved = self.selections.create(writer.user_id.into(), id, details).await?;
        Ok(saved.into())
    }

    /// Create a selection from the caller's favourites
    #[oai(
        path = "/selections/from-favorites",
        method = "post",
        operation_id = "createSelectionFromFavorites"
    )]
    async fn create_from_favorites(
        &self,
        Auth(writer): Auth<Writer>,
        Body(body): Body<NewSelection>,
    ) -> ApiResult<CreatedWithEtag<Selection>> {
        let details = Details::new(&body.name, body.description.as_deref())?;
        let id = body.id.map(Id::into_typed);

        let saved = self.selections.create_from_favorites(writer.user_id.into(), id, details).await?;
        Ok(saved.into())
    }

    /// The caller's selections, newest first
    #[oai(path = "/selections", method = "get", operation_id = "listSelections")]
    async fn list(
        &self,
        Auth(user): Auth<User>,
        Query(cursor): Query<Option<String>>,
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<Paged<Selection>>> {
        let page_request = SELECTIONS.page_request(cursor.as_deref(), limit)?;
        let page = self.selections.store.list(user.user_id.into(), page_request).await?;
        Ok(SELECTIONS.response(page))
    }

    /// One of the caller's selections
    #[oai(path = "/selections/:id", method = "get", operation_id = "getSelection")]
    async fn get(&self, Auth(user): Auth<User>, Path(id): Path<Uuid>) -> ApiResult<SelectionResponse> {
        let selection = self.selections.find_own(id.into(), user.user_id.into()).await?;
        Ok(selection.into())
    }

    /// Replace the name and the description
    #[oai(path = "/selections/:id", method = "put", operation_id = "setSelectionDetails")]
    async fn set_details(
        &self,
        Auth(writer): Auth<Writer>,
        Path(id): Path<Uuid>,
        #[oai(name = "If-Match")] Header(if_match): Header<Option<String>>,
        Body(body): Body<SelectionDetails>,
    ) -> ApiResult<SelectionResponse> {
        let details = Details::new(&body.name, body.description.as_deref())?;
        let target = write_target(writer, id, if_match.as_deref());

        let selection = self.selections.set_details(&target, details).await?;
        Ok(selection.into())
    }

    /// Replace the list of objects
    #[oai(path = "/selections/:id/items", method = "put", operation_id = "setSelectionItems")]
    async fn set_items(
        &self,
        Auth(writer): Auth<Writer>,
        Path(id): Path<Uuid>,
        #[oai(name = "If-Match")] Header(if_match): Header<Option<String>>,
        Body(body): Body<SelectionObjects>,
    ) -> ApiResult<SelectionResponse> {
        let object_ids = body.property_object_ids.into_iter().map(Id::into_typed);
        let objects = Objects::new(object_ids).map_err(|_| too_many_items("propertyObjectIds"))?;
        let target = write_target(writer, id, if_match.as_deref());

        let selection = self.selections.set_items(&target, objects).await?;
        Ok(selection.into())
    }

    /// Delete a selection
    #[oai(path = "/selections/:id", method = "delete", operation_id = "deleteSelection")]
    async fn delete(
        &self,
        Auth(writer): Auth<Writer>,
        Path(id): Path<Uuid>,
        #[oai(name = "If-Match")] Header(if_match): Header<Option<String>>,
    ) -> ApiResult<EmptyResponse> {
        let target = write_target(writer, id, if_match.as_deref());
        self.selections.delete(&target).await?;
        Ok(EmptyResponse::NoContent)
    }
}
