//! The route that tells a CRM who has opened a link.

use std::sync::Arc;

use domain_feeds::InvestorVisit;
use poem_openapi::param::Query;
use poem_openapi::payload::Json;
use poem_openapi::{Object, OpenApi};
use time::OffsetDateTime;
use usecases::links::Links;
use uuid::Uuid;

use super::Tag;
use crate::auth::Auth;
use crate::auth::rules::CanReadLeads;
use crate::problem::ApiResult;
use crate::wire::{Listing, Paged, time_in_utc};

const VISITS: Listing = Listing("link-visits");

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct LinkVisit {
    id: Uuid,
    agent_id: Uuid,
    investor_id: Uuid,
    selection_id: Uuid,
    visited_at: OffsetDateTime,
}

impl From<InvestorVisit> for LinkVisit {
    fn from(InvestorVisit { id, agent, investor, selection, visited_at }: InvestorVisit) -> Self {
        Self { id, agent_id: agent, investor_id: investor, selection_id: selection, visited_at }
    }
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct LinkVisitPage {
    items: Vec<LinkVisit>,
    /// Pass it as `cursor` to get the next page. Null on the last one.
    #[oai(nullable)]
    next_cursor: Option<String>,
    /// The same on every page. After the last page, keep it as your next `since`.
    next_since: OffsetDateTime,
}

pub(crate) struct Routes {
    pub(crate) links: Arc<Links>,
}

#[OpenApi(prefix_path = "/api/internal/crm", tag = "Tag::Leads")]
impl Routes {
    /// The investors' visits through their links, over all agents, oldest first
    ///
    /// No visit is missed from one pass to the next. Some come twice, so dedupe by `id`.
    #[oai(path = "/link-visits", method = "get", operation_id = "listLinkVisits")]
    async fn list(
        &self,
        _auth: Auth<CanReadLeads>,
        /// The `nextSince` of your previous pass. Without it, all visits are listed.
        Query(since): Query<Option<OffsetDateTime>>,
        Query(cursor): Query<Option<String>>,
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<LinkVisitPage>> {
        let since = time_in_utc("since", since)?;
        let page_request = VISITS.page_request(cursor.as_deref(), limit)?;
        let page = self.links.uses.investor_visits(since, page_request).await?;
        let next_since = page.as_of.expect("the port gives every page its time");
        let Json(Paged { items, next_cursor }) = VISITS.response(page);
        Ok(Json(LinkVisitPage { items, next_cursor, next_since }))
    }
}
