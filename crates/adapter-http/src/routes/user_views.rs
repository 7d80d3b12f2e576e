//! The routes that tell the CRM what one user has viewed.

use std::sync::Arc;

use domain_views::{Session, UserViews};
use poem_openapi::param::{Path, Query};
use poem_openapi::payload::Json;
use poem_openapi::{Object, OpenApi};
use time::OffsetDateTime;
use usecases::views::in_requested_order;
use uuid::Uuid;

use super::Tag;
use super::counters::ViewStats;
use crate::auth::Auth;
use crate::auth::rules::CanReadUsers;
use crate::problem::ApiResult;
use crate::wire::{Body, IdList, Items, Listing, Paged, parse_ids};

const ACTIVITY: Listing = Listing("activity");

const SESSIONS: Listing = Listing("sessions");

/// A user's views in one stay on the site.
#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct UserSession {
    id: Uuid,
    started_at: OffsetDateTime,
    last_activity_at: OffsetDateTime,
    /// It includes the views that are still open.
    views_count: i64,
    total_duration_seconds: f64,
    is_open: bool,
}

impl From<Session> for UserSession {
    fn from(session: Session) -> Self {
        Self {
            id: session.id.uuid(),
            started_at: session.started_at,
            last_activity_at: session.last_activity_at,
            views_count: session.views.cast_signed(),
            total_duration_seconds: session.duration.as_seconds_f64(),
            is_open: session.is_open(OffsetDateTime::now_utc()),
        }
    }
}

pub(crate) struct Routes {
    pub(crate) views: Arc<dyn UserViews>,
}

#[OpenApi(prefix_path = "/api/internal/user-activity/users", tag = "Tag::Users")]
impl Routes {
    /// A user's closed views of the given objects
    #[oai(path = "/:userId/property-objects/view-stats", method = "get", operation_id = "getUserViewStats")]
    async fn view_stats(
        &self,
        _auth: Auth<CanReadUsers>,
        #[oai(name = "userId")] Path(user): Path<Uuid>,
        /// 1 to 500 ids. Repeat the parameter, or separate the ids with commas.
        Query(ids): Query<Vec<String>>,
    ) -> ApiResult<Json<Items<ViewStats>>> {
        let objects = parse_ids(&ids)?;
        let found = self.views.of_objects(user, &objects).await?;

        let items = in_requested_order(&objects, found).into_iter().map(ViewStats::from).collect();
        Ok(Json(Items { items }))
    }

    /// The same, with the ids in the body
    #[oai(
        path = "/:userId/property-objects/view-stats",
        method = "post",
        operation_id = "queryUserViewStats"
    )]
    async fn query_view_stats(
        &self,
        auth: Auth<CanReadUsers>,
        #[oai(name = "userId")] user: Path<Uuid>,
        Body(body): Body<IdList>,
    ) -> ApiResult<Json<Items<ViewStats>>> {
        self.view_stats(auth, user, Query(body.ids)).await
    }

    /// The objects that a user has viewed, latest first
    #[oai(path = "/:userId/property-object-activity", method = "get", operation_id = "listUserActivity")]
    async fn activity(
        &self,
        _auth: Auth<CanReadUsers>,
        #[oai(name = "userId")] Path(user): Path<Uuid>,
        Query(cursor): Query<Option<String>>,
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<Paged<ViewStats>>> {
        let page_request = ACTIVITY.page_request(cursor.as_deref(), limit)?;
        let page = self.views.latest(user, page_request).await?;
        Ok(ACTIVITY.response(page))
    }

    /// A user's sessions, latest first
    #[oai(path = "/:userId/sessions", method = "get", operation_id = "listUserSessions")]
    async fn sessions(
        &self,
        _auth: Auth<CanReadUsers>,
        #[oai(name = "userId")] Path(user): Path<Uuid>,
        Query(cursor): Query<Option<String>>,
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<Paged<UserSession>>> {
        let page_request = SESSIONS.page_request(cursor.as_deref(), limit)?;
        Ok(SESSIONS.response(self.views.sessions(user, page_request).await?))
    }
}
