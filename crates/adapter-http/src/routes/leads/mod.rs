//! The routes that show an agent's leads in the CRM.

mod schemas;

use std::sync::Arc;

use domain_feeds::LeadStatus;
use poem::http::StatusCode;
use poem_openapi::OpenApi;
use poem_openapi::param::{Path, Query};
use poem_openapi::payload::Json;
use usecases::leads::Leads;
use uuid::Uuid;

use self::schemas::{Lead, LeadCard, LeadEntry};
use super::Tag;
use crate::auth::Auth;
use crate::auth::rules::{CanReadLeads, CrmEnabled};
use crate::problem::{ApiResult, Problem};
use crate::wire::{Listing, MAX_LIMIT, Paged, SerdeJson};

const LEADS: Listing = Listing("leads");
const CARD: Listing = Listing("card");
const FEED: Listing = Listing("feed");

pub(crate) struct Routes {
    pub(crate) leads: Arc<Leads>,
}

#[OpenApi(prefix_path = "/api/internal/crm/agents", tag = "Tag::Leads")]
impl Routes {
    /// An agent's leads, latest activity first
    ///
    /// Every page shows the leads as they were at the first one, so each is listed once.
    #[oai(path = "/:agentId/leads", method = "get", operation_id = "listLeads")]
    async fn list(
        &self,
        _auth: Auth<(CanReadLeads, CrmEnabled)>,
        #[oai(name = "agentId")] Path(agent): Path<Uuid>,
        /// `active` or `expired`. Without it, both are listed.
        Query(status): Query<Option<String>>,
        Query(cursor): Query<Option<String>>,
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<Paged<Lead>>> {
        let status = match status.unwrap_or_default().to_lowercase().as_str() {
            "" => None,
            "active" => Some(LeadStatus::Active),
            "expired" => Some(LeadStatus::Expired),
            _ => return Err(Problem::invalid("status: give active or expired")),
        };
        let page_request = LEADS.page_request(cursor.as_deref(), limit)?;
        Ok(LEADS.response(self.leads.list(agent, status, page_request).await?))
    }

    /// A lead's card: the selections that were sent, and what the investor did with them
    #[oai(path = "/:agentId/leads/:investorId", method = "get", operation_id = "getLead")]
    async fn card(
        &self,
        _auth: Auth<(CanReadLeads, CrmEnabled)>,
        #[oai(name = "agentId")] Path(agent): Path<Uuid>,
        #[oai(name = "investorId")] Path(investor): Path<Uuid>,
        Query(cursor): Query<Option<String>>,
        /// The most selections to show. The default is 500. A page also ends before it has over 5,000 objects.
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<SerdeJson<LeadCard>> {
        let page_request = CARD.page_request(cursor.as_deref(), limit.or(Some(MAX_LIMIT.into())))?;
        let Some(card) = self.leads.card(agent, investor, page_request).await? else {
            let detail = "the agent has sent this investor nothing";
            return Err(Problem::new(StatusCode::NOT_FOUND, "LEAD_NOT_FOUND", detail));
        };
        let Json(Paged { items, next_cursor }) = CARD.response(card.selections);
        Ok(SerdeJson(LeadCard { lead: card.lead.into(), selections: items, next_cursor }))
    }

    /// The selections that an agent has sent to an investor, latest first
    #[oai(path = "/:agentId/investors/:investorId/feed", method = "get", operation_id = "listLeadFeed")]
    async fn feed(
        &self,
        _auth: Auth<(CanReadLeads, CrmEnabled)>,
        #[oai(name = "agentId")] Path(agent): Path<Uuid>,
        #[oai(name = "investorId")] Path(investor): Path<Uuid>,
        Query(cursor): Query<Option<String>>,
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<Paged<LeadEntry>>> {
        let page_request = FEED.page_request(cursor.as_deref(), limit)?;
        Ok(FEED.response(self.leads.feed(agent, investor, page_request).await?))
    }
}
