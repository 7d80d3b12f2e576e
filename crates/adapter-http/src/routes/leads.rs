//! The routes that show an agent's leads in the CRM.

use std::sync::Arc;

use poem::http::StatusCode;
use poem::web::Data;
use poem_openapi::param::{Path, Query};
use poem_openapi::payload::Json;
use poem_openapi::{Enum, Object, OpenApi};
use time::OffsetDateTime;
use usecases::leads::{CardSelection, CurrentLead, FeedEntry, Leads};
use uuid::Uuid;

use super::Tag;
use super::counters::ViewStats;
use crate::auth::Auth;
use crate::auth::rules::{CanReadLeads, CrmEnabled};
use crate::problem::{ApiResult, Problem};
use crate::wire::{Listing, MAX_LIMIT, Paged};

const LEADS: Listing = Listing("leads");
const CARD: Listing = Listing("card");
const FEED: Listing = Listing("feed");

#[derive(Clone, Copy, Enum)]
#[oai(rename_all = "camelCase", remote = "domain_feeds::LeadStatus")]
enum LeadStatus {
    Active,
    Expired,
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct Lead {
    investor_id: Uuid,
    status: LeadStatus,
    /// When the agent sent the first selection.
    created_at: OffsetDateTime,
    /// The latest sending, visit through the link of one, or view by the investor.
    last_activity_at: OffsetDateTime,
    /// New activity moves it, also after it has passed.
    expires_at: OffsetDateTime,
}

impl From<CurrentLead> for Lead {
    fn from(CurrentLead { lead, status, expires_at }: CurrentLead) -> Self {
        Self {
            investor_id: lead.investor,
            status: status.into(),
            created_at: lead.created_at,
            last_activity_at: lead.last_activity_at,
            expires_at,
        }
    }
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct LeadCard {
    #[oai(flatten)]
    lead: Lead,
    /// The one that was sent last comes first.
    selections: Vec<LeadSelection>,
    /// Pass it as `cursor` to get more selections. Null if there are none.
    #[oai(nullable)]
    next_cursor: Option<String>,
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct LeadSelection {
    selection_id: Uuid,
    /// The present name. A deleted selection has the one under which it was sent.
    name: String,
    /// When it was last sent to this investor.
    sent_at: OffsetDateTime,
    /// The first visit through a link that this investor has got.
    #[oai(nullable)]
    first_opened_at: Option<OffsetDateTime>,
    visits: i64,
    selection_deleted: bool,
    /// Whether every link that this investor has got for it is withdrawn.
    link_withdrawn: bool,
    /// The investor's views of each object, in the selection's order. A deleted selection has no objects.
    objects: Vec<ViewStats>,
}

impl From<CardSelection> for LeadSelection {
    fn from(selection: CardSelection) -> Self {
        Self {
            selection_id: selection.id,
            name: selection.name,
            sent_at: selection.sent_at,
            first_opened_at: selection.visits.first_at,
            visits: selection.visits.count.cast_signed(),
            selection_deleted: selection.is_deleted,
            link_withdrawn: selection.is_withdrawn,
            objects: selection.objects.into_iter().map(ViewStats::from).collect(),
        }
    }
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct LeadEntry {
    /// Always `SelectionAttached`.
    r#type: String,
    occurred_at: OffsetDateTime,
    selection_id: Uuid,
    /// The name that the selection had when it was sent.
    selection_name: String,
    selection_deleted: bool,
    /// Whether the link of this sending is withdrawn.
    link_withdrawn: bool,
    source_message_id: Uuid,
}

impl From<FeedEntry> for LeadEntry {
    fn from(FeedEntry { sending, is_deleted, is_withdrawn }: FeedEntry) -> Self {
        Self {
            r#type: "SelectionAttached".into(),
            occurred_at: sending.position.occurred_at,
            selection_id: sending.selection,
            selection_name: sending.name,
            selection_deleted: is_deleted,
            link_withdrawn: is_withdrawn,
            source_message_id: sending.position.message_id,
        }
    }
}

pub(crate) struct Routes;

#[OpenApi(prefix_path = "/api/internal/crm/agents", tag = "Tag::Leads")]
impl Routes {
    /// An agent's leads, latest activity first
    #[oai(path = "/:agentId/leads", method = "get", operation_id = "listLeads")]
    async fn list(
        &self,
        _auth: Auth<(CanReadLeads, CrmEnabled)>,
        Data(leads): Data<&Arc<Leads>>,
        #[oai(name = "agentId")] Path(agent): Path<Uuid>,
        /// `active` or `expired`. Without it, both are listed.
        Query(status): Query<Option<String>>,
        Query(cursor): Query<Option<String>>,
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<Paged<Lead>>> {
        let status = match status.unwrap_or_default().to_lowercase().as_str() {
            "" => None,
            "active" => Some(LeadStatus::Active.into()),
            "expired" => Some(LeadStatus::Expired.into()),
            _ => return Err(Problem::invalid("status: give active or expired")),
        };
        let page_request = LEADS.page_request(cursor.as_deref(), limit)?;
        Ok(LEADS.response(leads.list(agent, status, page_request).await?))
    }

    /// A lead's card: the selections that were sent, and what the investor did with them
    #[oai(path = "/:agentId/leads/:investorId", method = "get", operation_id = "getLead")]
    async fn card(
        &self,
        _auth: Auth<(CanReadLeads, CrmEnabled)>,
        Data(leads): Data<&Arc<Leads>>,
        #[oai(name = "agentId")] Path(agent): Path<Uuid>,
        #[oai(name = "investorId")] Path(investor): Path<Uuid>,
        Query(cursor): Query<Option<String>>,
        /// The most selections to show. The default is 500.
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<LeadCard>> {
        let page_request = CARD.page_request(cursor.as_deref(), limit.or(Some(MAX_LIMIT.into())))?;
        let Some(card) = leads.card(agent, investor, page_request).await? else {
            let detail = "the agent has sent this investor nothing";
            return Err(Problem::new(StatusCode::NOT_FOUND, "LEAD_NOT_FOUND", detail));
        };
        let Json(Paged { items, next_cursor }) = CARD.response(card.selections);
        Ok(Json(LeadCard { lead: card.lead.into(), selections: items, next_cursor }))
    }

    /// The selections that an agent has sent to an investor, latest first
    #[oai(path = "/:agentId/investors/:investorId/feed", method = "get", operation_id = "listLeadFeed")]
    async fn feed(
        &self,
        _auth: Auth<(CanReadLeads, CrmEnabled)>,
        Data(leads): Data<&Arc<Leads>>,
        #[oai(name = "agentId")] Path(agent): Path<Uuid>,
        #[oai(name = "investorId")] Path(investor): Path<Uuid>,
        Query(cursor): Query<Option<String>>,
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<Paged<LeadEntry>>> {
        let page_request = FEED.page_request(cursor.as_deref(), limit)?;
        Ok(FEED.response(leads.feed(agent, investor, page_request).await?))
    }
}
