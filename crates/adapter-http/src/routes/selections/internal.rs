//! The routes through which other services read the selections of any user, and take snapshots of them.

use std::sync::Arc;

use poem::http::StatusCode;
use poem_openapi::OpenApi;
use poem_openapi::param::{Path, Query};
use poem_openapi::payload::Json;
use usecases::selections::Selections;
use uuid::Uuid;

use super::SELECTIONS;
use super::schemas::{NewSnapshot, Selection, SelectionResponse, Snapshot};
use crate::auth::Auth;
use crate::auth::rules::{Authenticated, CanReadAnySelection};
use crate::problem::{ApiResult, Problem};
use crate::routes::Tag;
use crate::wire::{Body, Created, Id, Paged};

pub(crate) struct Routes {
    pub(crate) selections: Arc<Selections>,
}

#[OpenApi(prefix_path = "/api/internal", tag = "Tag::InternalSelections")]
impl Routes {
    /// An owner's selections, newest first
    #[oai(path = "/selections", method = "get", operation_id = "listAnySelections")]
    async fn list(
        &self,
        _auth: Auth<CanReadAnySelection>,
        #[oai(name = "ownerId")] Query(owner): Query<Uuid>,
        Query(cursor): Query<Option<String>>,
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<Paged<Selection>>> {
        let page_request = SELECTIONS.page_request(cursor.as_deref(), limit)?;
        let page = self.selections.store.list(owner.into(), page_request).await?;
        Ok(SELECTIONS.response(page))
    }

    /// A selection of any user
    #[oai(path = "/selections/:id", method = "get", operation_id = "getAnySelection")]
    async fn get(
        &self,
        _auth: Auth<CanReadAnySelection>,
        Path(id): Path<Uuid>,
    ) -> ApiResult<SelectionResponse> {
        let selection = self.selections.find(id.into()).await?;
        Ok(selection.into())
    }

    /// Take a snapshot of a selection
    ///
    /// The snapshot stays the same when the selection is edited or deleted. No event is emitted.
    #[oai(path = "/selections/:id/snapshots", method = "post", operation_id = "takeSnapshot")]
    async fn take_snapshot(
        &self,
        auth: Auth<(CanReadAnySelection, Authenticated)>,
        Path(id): Path<Uuid>,
        Body(body): Body<NewSnapshot>,
    ) -> ApiResult<Created<Snapshot>> {
        let Auth((_permission, caller)) = auth;
        let snapshot_id = body.id.map(Id::into_typed);

        let saved = self.selections.take_snapshot(id.into(), snapshot_id, &caller.subject).await?;
        Ok(Created::from_saved(saved, Snapshot::from))
    }

    /// A snapshot
    #[oai(path = "/selections/snapshots/:snapshotId", method = "get", operation_id = "getSnapshot")]
    async fn snapshot(
        &self,
        _auth: Auth<CanReadAnySelection>,
        #[oai(name = "snapshotId")] Path(id): Path<Uuid>,
    ) -> ApiResult<Json<Snapshot>> {
        match self.selections.store.find_snapshot(id.into()).await? {
            Some(snapshot) => Ok(Json(snapshot.into())),
            None => {
                Err(Problem::new(StatusCode::NOT_FOUND, "SNAPSHOT_NOT_FOUND", "there is no such snapshot"))
            }
        }
    }
}
