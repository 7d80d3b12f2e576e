//! The routes that record what is done with a selection's public links, and show the owner the sums.

use std::sync::Arc;

use domain_feeds::ActionKind;
use poem_openapi::param::Path;
use poem_openapi::payload::Json;
use poem_openapi::types::Example;
use poem_openapi::{Object, OpenApi};
use serde::Deserialize;
use time::OffsetDateTime;
use usecases::links::{Links, NewLinkUse};
use uuid::Uuid;

use super::Tag;
use super::selections::parse_code;
use crate::auth::rules::{User, Writer};
use crate::auth::{Auth, LinkVisitor};
use crate::problem::ApiResult;
use crate::wire::{Body, Created, Id};

#[derive(Deserialize, Object)]
#[serde(rename_all = "camelCase")]
#[oai(rename_all = "camelCase", example, skip_serializing_if_is_none)]
struct LinkUse {
    /// Send an id of your own to make the request safe to retry.
    id: Option<Id>,
    /// The visits of one session are one visitor's.
    session_id: Option<Id>,
}

impl Example for LinkUse {
    fn example() -> Self {
        Self { id: None, session_id: None }
    }
}

impl LinkUse {
    fn by(self, user: Option<Uuid>, kind: ActionKind) -> NewLinkUse {
        NewLinkUse {
            id: self.id.map(Id::into_typed),
            kind,
            user,
            session: self.session_id.map(Id::into_typed),
        }
    }
}

#[derive(Object)]
struct RecordedLinkUse {
    id: Uuid,
}

/// The uses of all links of a selection, also of those that no longer work.
#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct LinkStats {
    visits: i64,
    visitors: i64,
    share_clicks: i64,
    #[oai(nullable)]
    first_visited_at: Option<OffsetDateTime>,
    #[oai(nullable)]
    last_visited_at: Option<OffsetDateTime>,
}

pub(crate) struct Routes {
    pub(crate) links: Arc<Links>,
}

#[OpenApi(prefix_path = "/api/user-activity", tag = "Tag::Links")]
impl Routes {
    /// Record a visit through a link
    ///
    /// Needs no token. The owner's own visit gets 200 and is not counted. A known crawler gets 403 `CRAWLER`.
    #[oai(path = "/selection-links/:publicCode/visits", method = "post", operation_id = "visitLink")]
    async fn visit(
        &self,
        Auth(link_visitor): Auth<LinkVisitor>,
        #[oai(name = "publicCode")] Path(code): Path<String>,
        Body(body): Body<LinkUse>,
    ) -> ApiResult<Created<RecordedLinkUse>> {
        let LinkVisitor(visitor) = link_visitor;
        let code = parse_code(&code)?;
        visitor.limit_openings_of(code.as_str())?;
        let saved = self.links.record(&code, body.by(visitor.user_id, ActionKind::VisitLink)).await?;
        Ok(Created::from_saved(saved, |id| RecordedLinkUse { id }))
    }

    /// Record that the caller has copied a link
    #[oai(path = "/selection-links/:publicCode/share-clicks", method = "post", operation_id = "copyLink")]
    async fn share_click(
        &self,
        Auth(writer): Auth<Writer>,
        #[oai(name = "publicCode")] Path(code): Path<String>,
        Body(body): Body<LinkUse>,
    ) -> ApiResult<Created<RecordedLinkUse>> {
        let code = parse_code(&code)?;
        let saved = self.links.record(&code, body.by(Some(writer.user_id), ActionKind::CopyLink)).await?;
        Ok(Created::from_saved(saved, |id| RecordedLinkUse { id }))
    }

    /// The visits and clicks of one of the caller's selections
    #[oai(path = "/selections/:id/link-stats", method = "get", operation_id = "getLinkStats")]
    async fn stats(&self, Auth(user): Auth<User>, Path(id): Path<Uuid>) -> ApiResult<Json<LinkStats>> {
        let stats = self.links.stats(id.into(), user.user_id.into()).await?;
        Ok(Json(LinkStats {
            visits: stats.visits.count.cast_signed(),
            visitors: stats.visitors.cast_signed(),
            share_clicks: stats.share_clicks.cast_signed(),
            first_visited_at: stats.visits.first_at,
            last_visited_at: stats.visits.last_at,
        }))
    }
}
