//! The route that gives a developer the funnel of a project.

use std::sync::Arc;

use domain_dev_stats::{Figures, FunnelError, FunnelQuery, Grouping, Key};
use poem::http::StatusCode;
use poem_openapi::param::{Path, Query};
use poem_openapi::payload::Json;
use poem_openapi::{Object, OpenApi};
use usecases::dev_stats::{DevStats, NOT_CONFIGURED};
use usecases::popularity::Popularity;
use uuid::Uuid;

use super::Tag;
use crate::auth::Auth;
use crate::auth::rules::{CanReadFunnel, DevStatsEnabled};
use crate::problem::{ApiResult, Problem};
use crate::wire::parse_date;

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct FunnelFigures {
    views: i64,
    /// Distinct users and sessions. It is exact.
    viewers: i64,
    total_duration_seconds: f64,
    /// How many times an object was added to a selection.
    selections: i64,
}

impl From<Figures> for FunnelFigures {
    fn from(Figures { views, viewers, duration, selections }: Figures) -> Self {
        Self {
            views: views.cast_signed(),
            viewers: viewers.cast_signed(),
            total_duration_seconds: kernel::exact_seconds(duration),
            selections: selections.cast_signed(),
        }
    }
}

#[derive(Object)]
struct FunnelItem {
    /// A day such as `2026-03-01`, a month such as `2026-03`, or an id. It is null for the objects without a building or a layout.
    #[oai(nullable)]
    key: Option<String>,
    #[oai(flatten)]
    figures: FunnelFigures,
}

#[derive(Object)]
struct ProjectFunnel {
    /// Those that have a view or a selection, in the order of their keys.
    items: Vec<FunnelItem>,
    /// Its `viewers` are distinct over the whole range, and not a sum.
    total: FunnelFigures,
}

impl From<FunnelError> for Problem {
    fn from(error: FunnelError) -> Self {
        match error {
            FunnelError::Store(fault) => fault.into(),
            FunnelError::Query(fault) => {
                tracing::error!(error = kernel::explain(&fault), "the query of a funnel failed");
                Self::internal()
            }
            FunnelError::TooSlow(_) | FunnelError::TooLarge(_) => {
                Self::new(StatusCode::UNPROCESSABLE_ENTITY, "QUERY_TOO_LARGE", error)
            }
        }
    }
}

fn parse_grouping(text: Option<String>) -> ApiResult<Grouping> {
    match text.unwrap_or_default().to_lowercase().as_str() {
        "" | "day" => Ok(Grouping::Day),
        "month" => Ok(Grouping::Month),
        "building" => Ok(Grouping::Building),
        "layout" => Ok(Grouping::Layout),
        "object" => Ok(Grouping::Object),
        _ => Err(Problem::invalid("by: give day, month, building, layout or object")),
    }
}

fn key_text(key: Key, grouping: Grouping) -> Option<String> {
    match key {
        Key::Period(day) if grouping == Grouping::Month => {
            Some(format!("{}-{:02}", day.year(), u8::from(day.month())))
        }
        Key::Period(day) => Some(day.to_string()),
        Key::Id(id) => id.map(|id| id.to_string()),
    }
}

pub(crate) struct Routes {
    pub(crate) dev_stats: Option<Arc<DevStats>>,
    pub(crate) popularity: Arc<Popularity>,
}

#[OpenApi(prefix_path = "/api/internal/dev-stats", tag = "Tag::DevStats")]
impl Routes {
    /// The views, viewers and selections of a project
    #[oai(path = "/projects/:projectId/funnel", method = "get", operation_id = "getProjectFunnel")]
    async fn funnel(
        &self,
        _auth: Auth<(CanReadFunnel, DevStatsEnabled)>,
        #[oai(name = "projectId")] Path(project): Path<Uuid>,
        /// The first day, in the time zone of popularity. By default the range has 30 days.
        Query(from): Query<Option<String>>,
        /// The last day. The default is today.
        Query(to): Query<Option<String>>,
        /// `day`, `month`, `building`, `layout` or `object`. The default is `day`.
        Query(by): Query<Option<String>>,
    ) -> ApiResult<Json<ProjectFunnel>> {
        let Some(dev_stats) = &self.dev_stats else {
            return Err(Problem::new(StatusCode::NOT_IMPLEMENTED, "ROLE_DISABLED", NOT_CONFIGURED));
        };
        let grouping = parse_grouping(by)?;
        let from = parse_date("from", from)?;
        let to = parse_date("to", to)?;
        let zone = self.popularity.calendar().await?.zone;
        let query = FunnelQuery::new(project, from, to, grouping, &zone, dev_stats.clock.now())
            .map_err(Problem::invalid)?;

        let funnel = dev_stats.store()?.funnel(&query).await?;
        let item = |(key, figures): (Key, Figures)| FunnelItem {
            key: key_text(key, grouping),
            figures: figures.into(),
        };
        Ok(Json(ProjectFunnel {
            items: funnel.items.into_iter().map(item).collect(),
            total: funnel.total.into(),
        }))
    }
}
