//! The routes that send a selection, take its links back, and read it through one.

use std::sync::Arc;

use poem_openapi::OpenApi;
use poem_openapi::param::{Header, Path, Query};
use poem_openapi::payload::Json;
use usecases::selections::Selections;
use uuid::Uuid;

use super::owner::write_target;
use super::parse_code;
use super::schemas::{CreatedWithEtag, NewShare, PublicSelection, SelectionResponse, Share};
use crate::auth::Auth;
use crate::auth::rules::{CanShare, User, Writer};
use crate::problem::ApiResult;
use crate::routes::Tag;
use crate::wire::{Body, EmptyResponse, Id, Listing, Paged};

const SHARES: Listing = Listing("shares");

pub(crate) struct Routes {
    pub(crate) selections: Arc<Selections>,
}

#[OpenApi(prefix_path = "/api", tag = "Tag::Selections")]
impl Routes {
    /// Send a selection to an investor
    ///
    /// Needs `selections.share`. The answer has the code of a link for this investor alone, and the selection's
    /// new `ETag`.
    #[oai(path = "/selections/:id/share", method = "post", operation_id = "shareSelection")]
    async fn share(
        &self,
        auth: Auth<(CanShare, Writer)>,
        Path(id): Path<Uuid>,
        #[oai(name = "If-Match")] Header(if_match): Header<Option<String>>,
        Body(body): Body<NewShare>,
    ) -> ApiResult<CreatedWithEtag<Share>> {
        let Auth((_permission, writer)) = auth;
        let target = write_target(writer, id, if_match.as_deref());
        let share_id = body.id.map(Id::into_typed);
        let investor = body.investor_id.into_typed();

        Ok(self.selections.share(&target, share_id, investor).await?.into())
    }

    /// The shares of a selection, newest first
    #[oai(path = "/selections/:id/shares", method = "get", operation_id = "listShares")]
    async fn list_shares(
        &self,
        Auth(user): Auth<User>,
        Path(id): Path<Uuid>,
        Query(cursor): Query<Option<String>>,
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<Paged<Share>>> {
        let page_request = SHARES.page_request(cursor.as_deref(), limit)?;
        Ok(SHARES.response(self.selections.list_shares(id.into(), user.user_id.into(), page_request).await?))
    }

    /// Withdraw the link of a share
    ///
    /// The other links keep working. Repeating the request changes nothing.
    #[oai(path = "/selections/:id/shares/:shareId/link", method = "delete", operation_id = "withdrawLink")]
    async fn withdraw_link(
        &self,
        Auth(writer): Auth<Writer>,
        Path(id): Path<Uuid>,
        #[oai(name = "shareId")] Path(share): Path<Uuid>,
        #[oai(name = "If-Match")] Header(if_match): Header<Option<String>>,
    ) -> ApiResult<EmptyResponse> {
        self.selections.withdraw_link(&write_target(writer, id, if_match.as_deref()), share.into()).await?;
        Ok(EmptyResponse::NoContent)
    }

    /// Replace the code of the general link
    ///
    /// The links of the shares keep working. No event is emitted, and the version stays.
    #[oai(path = "/selections/:id/public-code", method = "post", operation_id = "replacePublicCode")]
    async fn replace_public_code(
        &self,
        Auth(writer): Auth<Writer>,
        Path(id): Path<Uuid>,
        #[oai(name = "If-Match")] Header(if_match): Header<Option<String>>,
    ) -> ApiResult<SelectionResponse> {
        let target = write_target(writer, id, if_match.as_deref());
        Ok(self.selections.replace_public_code(&target).await?.into())
    }

    /// A selection by one of its public links
    ///
    /// Needs no token, and counts no visit.
    #[oai(path = "/selections/public/:publicCode", method = "get", operation_id = "getPublicSelection")]
    async fn get_public(
        &self,
        #[oai(name = "publicCode")] Path(code): Path<String>,
    ) -> ApiResult<Json<PublicSelection>> {
        let linked = self.selections.find_public(&parse_code(&code)?).await?;
        Ok(Json(linked.selection.into()))
    }
}
