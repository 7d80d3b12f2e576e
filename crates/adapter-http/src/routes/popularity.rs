//! The routes that read the popularity figures.

use std::sync::Arc;

use domain_popularity::{Audience, Day, DayFigures, DayRange, RankedBy, RankedObject, Window};
use poem::http::StatusCode;
use poem_openapi::param::{Path, Query};
use poem_openapi::payload::Json;
use poem_openapi::{Enum, Object, OpenApi};
use serde::Serialize;
use time::{Date, OffsetDateTime};
use usecases::popularity::{ObjectPopularity, Popularity};
use uuid::Uuid;

use super::Tag;
use crate::auth::Auth;
use crate::auth::rules::{CanReadStats, PopularityEnabled};
use crate::problem::{ApiResult, Problem};
use crate::wire::{Body, IdList, Items, Listing, Paged, SerdeJson, parse_date, parse_ids};

#[derive(Object, Serialize)]
struct WindowStats {
    views: i32,
    /// The exact number of distinct viewers in the whole window.
    viewers: i32,
}

#[derive(Object, Serialize)]
#[serde(rename_all = "camelCase")]
#[oai(rename_all = "camelCase")]
struct PopularityStats {
    property_object_id: Uuid,
    today: WindowStats,
    /// Today and the six days before it.
    #[oai(rename = "last7Days")]
    last_7_days: WindowStats,
    #[oai(rename = "last30Days")]
    last_30_days: WindowStats,
    /// The distinct viewers who have the object open now.
    viewing_now: i64,
}

impl From<ObjectPopularity> for PopularityStats {
    fn from(ObjectPopularity { object, windows, viewing_now }: ObjectPopularity) -> Self {
        let [today, last_7_days, last_30_days] =
            windows.map(|Audience { views, viewers }| WindowStats { views, viewers });
        Self { property_object_id: object, today, last_7_days, last_30_days, viewing_now }
    }
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct DayStats {
    date: Date,
    views: i64,
    viewers: i64,
    total_duration_seconds: f64,
}

impl From<(Day, DayFigures)> for DayStats {
    fn from((day, DayFigures { views, viewers, duration }): (Day, DayFigures)) -> Self {
        Self { date: day.date(), views, viewers, total_duration_seconds: kernel::exact_seconds(duration) }
    }
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct RankingEntry {
    property_object_id: Uuid,
    views: i32,
    viewers: i32,
}

impl From<RankedObject> for RankingEntry {
    fn from(RankedObject { object, audience }: RankedObject) -> Self {
        Self { property_object_id: object, views: audience.views, viewers: audience.viewers }
    }
}

#[derive(Default, Object)]
#[oai(rename_all = "camelCase")]
struct PopularityRanking {
    items: Vec<RankingEntry>,
    /// Pass it as `cursor` to get the next page of the same ranking. Null on the last one.
    #[oai(nullable)]
    next_cursor: Option<String>,
    /// Null until the role `jobs` has computed the first ranking.
    #[oai(nullable)]
    computed_at: Option<OffsetDateTime>,
}

#[derive(Clone, Copy, Enum)]
enum PopularityWindow {
    #[oai(rename = "today")]
    Today,
    #[oai(rename = "last7Days")]
    Last7Days,
    #[oai(rename = "last30Days")]
    Last30Days,
}

#[derive(Clone, Copy, Enum)]
#[oai(rename_all = "lowercase")]
enum PopularityOrder {
    Viewers,
    Views,
}

pub(crate) struct Routes {
    pub(crate) popularity: Arc<Popularity>,
}

#[OpenApi(prefix_path = "/api/internal/popularity", tag = "Tag::Popularity")]
impl Routes {
    /// Views and distinct viewers of the given objects
    ///
    /// An unknown object has zeros.
    #[oai(path = "/property-objects", method = "get", operation_id = "getPopularity")]
    async fn of_objects(
        &self,
        _auth: Auth<(CanReadStats, PopularityEnabled)>,
        /// 1 to 500 ids. Repeat the parameter, or separate the ids with commas.
        Query(ids): Query<Vec<String>>,
    ) -> ApiResult<SerdeJson<Items<PopularityStats>>> {
        let found = self.popularity.of_objects(&parse_ids(&ids)?).await?;
        Ok(SerdeJson(Items { items: found.into_iter().map(PopularityStats::from).collect() }))
    }

    /// The same, with the ids in the body
    #[oai(path = "/property-objects", method = "post", operation_id = "queryPopularity")]
    async fn query_objects(
        &self,
        auth: Auth<(CanReadStats, PopularityEnabled)>,
        Body(body): Body<IdList>,
    ) -> ApiResult<SerdeJson<Items<PopularityStats>>> {
        self.of_objects(auth, Query(body.ids)).await
    }

    /// One object's figures by day, oldest first
    ///
    /// A range has at most 366 days. A day without views has zeros.
    #[oai(path = "/property-objects/:id/days", method = "get", operation_id = "getPopularityByDay")]
    async fn days(
        &self,
        _auth: Auth<(CanReadStats, PopularityEnabled)>,
        Path(id): Path<Uuid>,
        /// The first day, such as 2026-03-01. By default the range has 30 days.
        Query(from): Query<Option<String>>,
        /// The last day. The default is today.
        Query(to): Query<Option<String>>,
    ) -> ApiResult<Json<Items<DayStats>>> {
        let from = parse_date("from", from)?.map(Day::from);
        let to = parse_date("to", to)?.map(Day::from);
        let range = DayRange::new(from, to, self.popularity.today().await?).map_err(Problem::invalid)?;
        let days = self.popularity.days(id, range).await?;
        Ok(Json(Items { items: days.into_iter().map(DayStats::from).collect() }))
    }

    /// The objects with the most viewers or views in a window
    ///
    /// It is sorted by `by`, then by the other figure, then by id. A cursor works for ten minutes, and then gets 410
    /// `RANKING_EXPIRED`.
    #[oai(path = "/ranking", method = "get", operation_id = "rankPopularity")]
    async fn ranking(
        &self,
        _auth: Auth<(CanReadStats, PopularityEnabled)>,
        Query(window): Query<PopularityWindow>,
        /// The default is `viewers`.
        Query(by): Query<Option<PopularityOrder>>,
        Query(cursor): Query<Option<String>>,
        /// 1 to 500. The default is 50.
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<PopularityRanking>> {
        let (window, by_viewers, by_views) = match window {
            PopularityWindow::Today => (Window::Today, "today", "today-views"),
            PopularityWindow::Last7Days => (Window::Last7Days, "last7Days", "last7Days-views"),
            PopularityWindow::Last30Days => (Window::Last30Days, "last30Days", "last30Days-views"),
        };
        let (order, listing) = match by {
            None | Some(PopularityOrder::Viewers) => (RankedBy::Viewers, Listing(by_viewers)),
            Some(PopularityOrder::Views) => (RankedBy::Views, Listing(by_views)),
        };
        let page_request = listing.page_request(cursor.as_deref(), limit)?;
        match self.popularity.reader.ranking(window, order, page_request).await? {
            Some(ranking) => {
                let Json(Paged { items, next_cursor }) = listing.response(ranking.page);
                Ok(Json(PopularityRanking { items, next_cursor, computed_at: Some(ranking.computed_at) }))
            }
            None if page_request.after.is_none() => Ok(Json(PopularityRanking::default())),
            None => {
                let detail = "cursor: its ranking is over ten minutes old; start again without a cursor";
                Err(Problem::new(StatusCode::GONE, "RANKING_EXPIRED", detail))
            }
        }
    }
}
