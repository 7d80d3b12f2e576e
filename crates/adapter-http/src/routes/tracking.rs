//! The routes that a web page calls while a visitor looks at a property.

use std::sync::Arc;

use domain_views::{Heartbeat, TrackingError, TrackingRefusal, UserId};
use futures_util::TryFutureExt;
use kernel::Saved;
use poem::http::StatusCode;
use poem_openapi::param::{Path, Query};
use poem_openapi::{Object, OpenApi};
use serde::Deserialize;
use serde_json::Value;
use time::Duration;
use usecases::tracking::{OpenView, Tracker};
use uuid::Uuid;

use super::Tag;
use crate::auth::{Auth, NewVisitor, Visitor};
use crate::problem::{ApiResult, Problem};
use crate::wire::{Body, Created, EmptyResponse, Id};

#[derive(Deserialize, Object)]
#[serde(rename_all = "camelCase")]
#[oai(rename_all = "camelCase")]
struct NewView {
    property_object_id: Id,
    /// Send an id of your own to make the request safe to retry.
    id: Option<Id>,
    /// The views of one session are one viewer's.
    session_id: Option<Id>,
    /// The time for which the visitor has looked already. Up to 300 s of it count.
    engaged_seconds: Option<f64>,
    /// Send `true` if the visitor has left already.
    is_closed: Option<bool>,
}

#[derive(Deserialize, Object)]
#[serde(rename_all = "camelCase")]
#[oai(rename_all = "camelCase")]
struct ViewReport {
    /// The view's whole engaged time so far. Without it, the time since the last call is added.
    engaged_seconds: Option<f64>,
    /// With it, a page whose token has expired can go on without a token.
    session_id: Option<Id>,
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct OpenedView {
    id: Uuid,
    /// How often to send a heartbeat.
    #[oai(serialize_with = "serialize_without_zero_fraction")]
    heartbeat_interval_seconds: f64,
}

/// Writes `15` instead of `15.0`, because .NET cannot read `15.0` into an `int`.
fn serialize_without_zero_fraction(number: &f64) -> Option<Value> {
    let is_whole = number.fract() == 0.0;
    let value = if is_whole { Value::from(*number as i64) } else { Value::from(*number) };
    Some(value)
}

impl From<TrackingError> for Problem {
    fn from(error: TrackingError) -> Self {
        let refusal = match error {
            TrackingError::Store(fault) => return fault.into(),
            TrackingError::Refused(refusal) => refusal,
        };
        match refusal {
            TrackingRefusal::NotFound => Self::new(StatusCode::NOT_FOUND, "VIEW_NOT_FOUND", refusal),
            TrackingRefusal::Closed => Self::new(StatusCode::CONFLICT, "VIEW_CLOSED", refusal),
            TrackingRefusal::IdTaken => Self::new(StatusCode::CONFLICT, "ID_TAKEN", refusal),
        }
    }
}

fn heartbeat_from(
    visitor: &Visitor,
    session: Option<Id>,
    engaged_seconds: Option<f64>,
) -> ApiResult<Heartbeat> {
    if engaged_seconds.is_some_and(|seconds| !seconds.is_finite() || seconds < 0.0) {
        return Err(Problem::invalid("engagedSeconds: it must be a finite number, and not negative"));
    }
    let engaged = engaged_seconds.map(Duration::saturating_seconds_f64);
    Ok(Heartbeat { caller: visitor.user_id.map(UserId::from), session: session.map(Id::into_typed), engaged })
}

pub(crate) struct Routes {
    pub(crate) tracker: Arc<Tracker>,
}

#[OpenApi(prefix_path = "/api/user-activity", tag = "Tag::Tracking")]
impl Routes {
    /// Open a view
    ///
    /// A known crawler without a token gets 403 `CRAWLER`.
    #[oai(path = "/property-object-views", method = "post", operation_id = "openView")]
    async fn open(
        &self,
        Auth(new_visitor): Auth<NewVisitor>,
        Body(body): Body<NewView>,
    ) -> ApiResult<Created<OpenedView>> {
        let NewVisitor(visitor) = new_visitor;
        let request = OpenView {
            id: body.id.map(Id::into_typed),
            object: body.property_object_id.into_typed(),
            heartbeat: heartbeat_from(&visitor, body.session_id, body.engaged_seconds)?,
            is_closed: body.is_closed.unwrap_or_default(),
        };
        visitor.limit_openings_of(request.object.uuid())?;
        let saved = self.tracker.open(request).await?;
        let (Saved::New(id) | Saved::Existing(id)) = saved;
        visitor.remember_view(id.uuid());

        let heartbeat_interval_seconds = self.tracker.limits.get().heartbeat_interval().as_seconds_f64();
        Ok(Created::from_saved(saved, |id| OpenedView { id: id.uuid(), heartbeat_interval_seconds }))
    }

    /// Keep a view alive
    ///
    /// After 409 `VIEW_CLOSED`, open a new view.
    #[oai(path = "/property-object-views/:id/heartbeat", method = "put", operation_id = "heartbeatView")]
    async fn heartbeat(
        &self,
        Auth(visitor): Auth<Visitor>,
        Path(id): Path<Uuid>,
        /// The same as in the body. A browser sends a preflight for each new URL, so a page should use the body.
        #[oai(name = "engagedSeconds")]
        Query(engaged_seconds): Query<Option<f64>>,
        Body(report): Body<ViewReport>,
    ) -> ApiResult<EmptyResponse> {
        let heartbeat =
            heartbeat_from(&visitor, report.session_id, report.engaged_seconds.or(engaged_seconds))?;
        visitor.limit_by_view(id, self.tracker.heartbeat(id.into(), heartbeat).err_into()).await?;
        Ok(EmptyResponse::NoContent)
    }

    /// Send a last heartbeat and end the view
    ///
    /// Repeating the request changes nothing.
    #[oai(path = "/property-object-views/:id/close", method = "post", operation_id = "closeView")]
    async fn close(
        &self,
        Auth(visitor): Auth<Visitor>,
        Path(id): Path<Uuid>,
        /// The same as in the body. A browser sends a preflight for each new URL, so a page should use the body.
        #[oai(name = "engagedSeconds")]
        Query(engaged_seconds): Query<Option<f64>>,
        Body(report): Body<ViewReport>,
    ) -> ApiResult<EmptyResponse> {
        let heartbeat =
            heartbeat_from(&visitor, report.session_id, report.engaged_seconds.or(engaged_seconds))?;
        visitor.limit_by_view(id, self.tracker.close(id.into(), heartbeat).err_into()).await?;
        Ok(EmptyResponse::NoContent)
    }

    /// End the caller's open views of a session
    ///
    /// It also ends the session's anonymous views. Repeating the request changes nothing.
    #[oai(path = "/sessions/:id/close", method = "post", operation_id = "closeSession")]
    async fn close_session(
        &self,
        Auth(visitor): Auth<Visitor>,
        Path(id): Path<Uuid>,
    ) -> ApiResult<EmptyResponse> {
        visitor.limit_writes()?;
        self.tracker.close_session(id.into(), visitor.user_id.map(UserId::from)).await?;
        Ok(EmptyResponse::NoContent)
    }
}
