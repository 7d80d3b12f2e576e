//! The response bodies of the routes for leads.

use domain_views::Totals;
use poem_openapi::{Enum, Object};
use serde::Serialize;
use time::OffsetDateTime;
use time::serde::rfc3339;
use usecases::leads::{CardObject, CardSelection, CurrentLead, FeedEntry};
use uuid::Uuid;

use crate::routes::counters::ViewStats;

#[derive(Clone, Copy, Enum, Serialize)]
#[serde(rename_all = "camelCase")]
#[oai(rename_all = "camelCase", remote = "domain_feeds::LeadStatus")]
enum LeadStatus {
    Active,
    Expired,
}

#[derive(Object, Serialize)]
#[serde(rename_all = "camelCase")]
#[oai(rename_all = "camelCase")]
pub(super) struct Lead {
    investor_id: Uuid,
    status: LeadStatus,
    /// When the agent sent the first selection.
    #[serde(with = "rfc3339")]
    created_at: OffsetDateTime,
    #[serde(with = "rfc3339")]
    last_sent_at: OffsetDateTime,
    /// The investor's visits through the links that this agent has sent them.
    visits: i64,
    /// The latest of those visits.
    #[oai(nullable)]
    #[serde(with = "rfc3339::option")]
    last_opened_at: Option<OffsetDateTime>,
    /// The latest view of any object with the investor's token, since `createdAt`.
    #[oai(nullable)]
    #[serde(with = "rfc3339::option")]
    last_viewed_at: Option<OffsetDateTime>,
    /// The latest of `lastSentAt`, `lastOpenedAt` and `lastViewedAt`.
    #[serde(with = "rfc3339")]
    last_activity_at: OffsetDateTime,
    /// New activity moves it, also after it has passed.
    #[serde(with = "rfc3339")]
    expires_at: OffsetDateTime,
}

impl From<CurrentLead> for Lead {
    fn from(CurrentLead { lead, status, expires_at }: CurrentLead) -> Self {
        Self {
            investor_id: lead.investor,
            status: status.into(),
            created_at: lead.created_at,
            last_sent_at: lead.last_sent_at,
            visits: lead.visits.count.cast_signed(),
            last_opened_at: lead.visits.last_at,
            last_viewed_at: lead.last_viewed_at,
            last_activity_at: lead.last_activity_at(),
            expires_at,
        }
    }
}

#[derive(Object, Serialize)]
#[serde(rename_all = "camelCase")]
#[oai(rename_all = "camelCase")]
pub(super) struct LeadCard {
    #[oai(flatten)]
    #[serde(flatten)]
    pub(super) lead: Lead,
    /// The one that was sent last comes first.
    pub(super) selections: Vec<LeadSelection>,
    /// Pass it as `cursor` to get more selections. Null if there are none.
    #[oai(nullable)]
    pub(super) next_cursor: Option<String>,
}

#[derive(Object, Serialize)]
#[serde(rename_all = "camelCase")]
#[oai(rename_all = "camelCase")]
pub(super) struct LeadSelection {
    selection_id: Uuid,
    /// The present name. A deleted selection has the one under which it was sent.
    name: String,
    /// When it was last sent to this investor.
    #[serde(with = "rfc3339")]
    sent_at: OffsetDateTime,
    /// The investor's visits through their links to it.
    visits: i64,
    #[oai(nullable)]
    #[serde(with = "rfc3339::option")]
    first_opened_at: Option<OffsetDateTime>,
    #[oai(nullable)]
    #[serde(with = "rfc3339::option")]
    last_opened_at: Option<OffsetDateTime>,
    selection_deleted: bool,
    /// True unless one of this investor's links to it works.
    link_withdrawn: bool,
    /// The objects that were in it while one of those links worked, in its order. A deleted selection has none.
    objects: Vec<LeadObject>,
}

impl From<CardSelection> for LeadSelection {
    fn from(selection: CardSelection) -> Self {
        Self {
            selection_id: selection.id,
            name: selection.name,
            sent_at: selection.sent_at,
            visits: selection.visits.count.cast_signed(),
            first_opened_at: selection.visits.first_at,
            last_opened_at: selection.visits.last_at,
            selection_deleted: selection.is_deleted,
            link_withdrawn: !selection.has_working_link,
            objects: selection.objects.into_iter().map(LeadObject::from).collect(),
        }
    }
}

/// The views with the investor's token, from when the object was both added and sent.
#[derive(Object, Serialize)]
#[serde(rename_all = "camelCase")]
#[oai(rename_all = "camelCase")]
struct LeadObject {
    #[oai(flatten)]
    #[serde(flatten)]
    own: ViewStats,
    /// The anonymous views of the sessions that have visited this investor's links, from that visit on. Null where
    /// anonymous views are not admitted.
    #[oai(nullable)]
    through_link: Option<ViewsThroughLink>,
}

impl From<CardObject> for LeadObject {
    fn from(CardObject { own, through_link }: CardObject) -> Self {
        Self { own: own.into(), through_link: through_link.map(ViewsThroughLink::from) }
    }
}

#[derive(Object, Serialize)]
#[serde(rename_all = "camelCase")]
#[oai(rename_all = "camelCase")]
struct ViewsThroughLink {
    views_count: i64,
    total_duration_seconds: f64,
    #[oai(nullable)]
    #[serde(with = "rfc3339::option")]
    last_viewed_at: Option<OffsetDateTime>,
}

impl From<Totals> for ViewsThroughLink {
    fn from(totals: Totals) -> Self {
        Self {
            views_count: totals.views.cast_signed(),
            total_duration_seconds: kernel::exact_seconds(totals.duration),
            last_viewed_at: totals.last_viewed_at,
        }
    }
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
pub(super) struct LeadEntry {
    /// Always `SelectionAttached`.
    r#type: String,
    occurred_at: OffsetDateTime,
    selection_id: Uuid,
    /// The name that the selection had when it was sent.
    selection_name: String,
    selection_deleted: bool,
    /// True unless the link of this sending works.
    link_withdrawn: bool,
    source_message_id: Uuid,
}

impl From<FeedEntry> for LeadEntry {
    fn from(FeedEntry { sending, is_deleted, has_working_link }: FeedEntry) -> Self {
        Self {
            r#type: "SelectionAttached".into(),
            occurred_at: sending.position.occurred_at,
            selection_id: sending.selection,
            selection_name: sending.name,
            selection_deleted: is_deleted,
            link_withdrawn: !has_working_link,
            source_message_id: sending.position.message_id,
        }
    }
}
