//! The routes that read the view counters. None of them changes a counter.

use std::sync::Arc;

use domain_views::{Counter, CounterExport, CounterOrder, CounterReader, ExportedCounter};
use poem_openapi::param::Query;
use poem_openapi::payload::Json;
use poem_openapi::{Enum, Object, OpenApi};
use serde::Serialize;
use time::OffsetDateTime;
use usecases::views::in_requested_order;
use uuid::Uuid;

use super::Tag;
use crate::auth::Auth;
use crate::auth::rules::{CanReadStats, ViewsEnabled};
use crate::problem::{ApiResult, Problem};
use crate::wire::{Body, IdList, Items, Listing, Paged, SerdeJson, parse_ids, time_in_utc};

/// The views of one property object.
#[derive(Object, Serialize)]
#[serde(rename_all = "camelCase")]
#[oai(rename_all = "camelCase")]
pub(super) struct ViewStats {
    property_object_id: Uuid,
    views_count: i64,
    total_duration_seconds: f64,
    /// Zero when there are no views.
    avg_duration_seconds: f64,
    /// Null when there are no views.
    #[oai(nullable)]
    #[serde(with = "time::serde::rfc3339::option")]
    last_viewed_at: Option<OffsetDateTime>,
    /// Only in the ranking `by=id`. When the counter last changed, on the clock that `updatedSince` uses.
    #[oai(skip_serializing_if_is_none)]
    #[serde(with = "time::serde::rfc3339::option", skip_serializing_if = "Option::is_none")]
    updated_at: Option<OffsetDateTime>,
}

impl From<ExportedCounter> for ViewStats {
    fn from(ExportedCounter { counter, updated_at }: ExportedCounter) -> Self {
        Self { updated_at: Some(updated_at), ..counter.into() }
    }
}

impl From<Counter> for ViewStats {
    fn from(Counter { object, totals }: Counter) -> Self {
        Self {
            property_object_id: object.uuid(),
            views_count: totals.views.cast_signed(),
            total_duration_seconds: kernel::exact_seconds(totals.duration),
            avg_duration_seconds: totals.average_seconds(),
            last_viewed_at: totals.last_viewed_at,
            updated_at: None,
        }
    }
}

/// One page of counters.
#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct CounterPage {
    items: Vec<ViewStats>,
    /// Pass it as `cursor` to get the next page. Null on the last one.
    #[oai(nullable)]
    next_cursor: Option<String>,
    /// Only with `by=id`, and the same on every page. After the last page, keep it as your next `updatedSince`.
    #[oai(skip_serializing_if_is_none)]
    next_updated_since: Option<OffsetDateTime>,
}

#[derive(Clone, Copy, Enum)]
#[oai(rename_all = "lowercase")]
enum RankingOrder {
    Recent,
    Views,
    Id,
}

impl RankingOrder {
    /// Each order is a separate list, so a cursor from one order is refused in another.
    fn listing(self) -> Listing {
        match self {
            Self::Recent => Listing("recent"),
            Self::Views => Listing("views"),
            Self::Id => Listing("id"),
        }
    }
}

pub(crate) struct Routes {
    pub(crate) counters: Arc<dyn CounterReader>,
}

#[OpenApi(prefix_path = "/api/internal/user-activity/property-objects", tag = "Tag::Counters")]
impl Routes {
    /// Counters of the given objects
    ///
    /// Needs `user-activity.stats.view`. An object that was never viewed has zeros.
    #[oai(path = "/view-stats", method = "get", operation_id = "getViewStats")]
    async fn view_stats(
        &self,
        _auth: Auth<(CanReadStats, ViewsEnabled)>,
        /// 1 to 500 ids. Repeat the parameter, or separate the ids with commas.
        Query(ids): Query<Vec<String>>,
    ) -> ApiResult<SerdeJson<Items<ViewStats>>> {
        let objects = parse_ids(&ids)?;
        let found = self.counters.find(&objects).await?;

        let items = in_requested_order(&objects, found).into_iter().map(ViewStats::from).collect();
        Ok(SerdeJson(Items { items }))
    }

    /// The same, with the ids in the body
    #[oai(path = "/view-stats", method = "post", operation_id = "queryViewStats")]
    async fn query_view_stats(
        &self,
        auth: Auth<(CanReadStats, ViewsEnabled)>,
        Body(body): Body<IdList>,
    ) -> ApiResult<SerdeJson<Items<ViewStats>>> {
        self.view_stats(auth, Query(body.ids)).await
    }

    /// All counters, sorted
    ///
    /// Needs `user-activity.stats.view`. With `by=recent` or `by=views`, a counter that changes while you
    /// read the pages may be skipped. Use `by=id` for a complete export. Only that one lists the counters
    /// that have fallen to zero.
    #[oai(path = "/ranking", method = "get", operation_id = "rankViewStats")]
    async fn ranking(
        &self,
        _auth: Auth<(CanReadStats, ViewsEnabled)>,
        Query(by): Query<RankingOrder>,
        /// Allowed only with `by=id`. Pass the `nextUpdatedSince` of your previous pass.
        #[oai(name = "updatedSince")]
        Query(updated_since): Query<Option<OffsetDateTime>>,
        Query(cursor): Query<Option<String>>,
        /// 1 to 500. The default is 50.
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<CounterPage>> {
        let updated_since = time_in_utc("updatedSince", updated_since)?;
        let listing = by.listing();
        let page_request = listing.page_request(cursor.as_deref(), limit)?;
        let order = match by {
            RankingOrder::Id => {
                let CounterExport { page, next_updated_since } =
                    self.counters.export(updated_since, page_request).await?;
                let Json(Paged { items, next_cursor }) = listing.response(page);
                return Ok(Json(CounterPage {
                    items,
                    next_cursor,
                    next_updated_since: Some(next_updated_since),
                }));
            }
            _ if updated_since.is_some() => {
                return Err(Problem::invalid("updatedSince: it is allowed only with by=id"));
            }
            RankingOrder::Recent => CounterOrder::Recent,
            RankingOrder::Views => CounterOrder::Views,
        };
        let Json(Paged { items, next_cursor }) =
            listing.response(self.counters.rank(order, page_request).await?);
        Ok(Json(CounterPage { items, next_cursor, next_updated_since: None }))
    }
}
