//! The routes that read a user's actions, and the additions to selections.

use std::sync::Arc;

use domain_feeds::{ActionEntry, Feeds};
use poem_openapi::param::{Path, Query};
use poem_openapi::payload::Json;
use poem_openapi::{Object, OpenApi};
use time::OffsetDateTime;
use uuid::Uuid;

use super::Tag;
use crate::auth::Auth;
use crate::auth::rules::{ActionsEnabled, CanReadFunnel, CanReadUsers, FunnelEnabled};
use crate::problem::ApiResult;
use crate::wire::{Body, IdList, Items, Listing, Paged, parse_ids};

const ACTIONS: Listing = Listing("actions");

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct UserAction {
    /// `CreateSelection`, `UpdateSelection`, `AddToSelection`, `DeleteSelection`, `ShareSelection`,
    /// `VisitSelectionLink` or `CopySelectionLink`.
    r#type: String,
    occurred_at: OffsetDateTime,
    selection_id: Uuid,
    /// The latest name that is known. Null until an event with a name has arrived.
    #[oai(nullable)]
    selection_name: Option<String>,
    selection_deleted: bool,
    /// Null unless the type is `AddToSelection`.
    #[oai(nullable)]
    property_object_id: Option<Uuid>,
    /// For the use of a link, it is the id of that visit or click.
    source_message_id: Uuid,
}

impl From<ActionEntry> for UserAction {
    fn from(ActionEntry { action, latest_name, deleted }: ActionEntry) -> Self {
        Self {
            r#type: action.kind.name().into(),
            occurred_at: action.position.occurred_at,
            selection_id: action.selection,
            selection_name: latest_name,
            selection_deleted: deleted,
            property_object_id: action.object,
            source_message_id: action.position.message_id,
        }
    }
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct FunnelStage {
    property_object_id: Uuid,
    /// How many times the object was added to a selection. Removing the object does not lower the count.
    selections_count: i64,
}

pub(crate) struct Routes {
    pub(crate) feeds: Arc<dyn Feeds>,
}

#[OpenApi(prefix_path = "/api/internal", tag = "Tag::Feeds")]
impl Routes {
    /// A user's actions, latest first
    ///
    /// Needs `user-activity.users.view`.
    #[oai(path = "/user-activity/users/:userId/actions", method = "get", operation_id = "listUserActions")]
    async fn actions(
        &self,
        _auth: Auth<(CanReadUsers, ActionsEnabled)>,
        #[oai(name = "userId")] Path(user): Path<Uuid>,
        Query(cursor): Query<Option<String>>,
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<Paged<UserAction>>> {
        let page_request = ACTIONS.page_request(cursor.as_deref(), limit)?;
        let page = self.feeds.actions(user, page_request).await?;
        Ok(ACTIONS.response(page))
    }

    /// The Selections stage of the funnel, for the given objects
    ///
    /// Needs `dev-stats.view`.
    #[oai(
        path = "/dev-stats/property-objects/selections",
        method = "get",
        operation_id = "getFunnelSelections"
    )]
    async fn funnel(
        &self,
        _auth: Auth<(CanReadFunnel, FunnelEnabled)>,
        /// 1 to 500 ids. Repeat the parameter, or separate the ids with commas.
        Query(ids): Query<Vec<String>>,
    ) -> ApiResult<Json<Items<FunnelStage>>> {
        let objects = parse_ids(&ids)?;
        let counts = self.feeds.count_selection_items(&objects).await?;

        let mut items = Vec::new();
        for object in objects {
            let selections_count = counts.get(&object).copied().unwrap_or(0);
            items.push(FunnelStage { property_object_id: object, selections_count });
        }
        Ok(Json(Items { items }))
    }

    /// The same, with the ids in the body
    #[oai(
        path = "/dev-stats/property-objects/selections",
        method = "post",
        operation_id = "queryFunnelSelections"
    )]
    async fn query_funnel(
        &self,
        auth: Auth<(CanReadFunnel, FunnelEnabled)>,
        Body(body): Body<IdList>,
    ) -> ApiResult<Json<Items<FunnelStage>>> {
        self.funnel(auth, Query(body.ids)).await
    }
}
