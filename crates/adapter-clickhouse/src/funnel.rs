//! The query behind the funnel's route.

use clickhouse::Row;
use domain_dev_stats::{Figures, FunnelError, FunnelQuery, Grouping, Key, ProjectFunnel};
use kernel::Fault;
use serde::Deserialize;
use time::Duration;
use uuid::Uuid;

use crate::ClickHouse;
use crate::connection::{STATEMENT_FAILED, error_code, to_fault, within};
use crate::rows::unless_nil;
use crate::schema::fill_in;

const TIMEOUT_EXCEEDED: u32 = 159;
const TOO_SLOW: u32 = 160;
const MEMORY_LIMIT_EXCEEDED: u32 = 241;
/// The server's own limit comes first, because its error says more.
const EXTRA_WAIT_SECONDS: u64 = 2;

#[derive(Row, Deserialize)]
struct FunnelRow {
    is_total: bool,
    period_start: i64,
    #[serde(with = "clickhouse::serde::uuid")]
    group_id: Uuid,
    views: u64,
    viewers: u64,
    duration_microseconds: i64,
    selections: u64,
}

pub(crate) async fn read(clickhouse: &ClickHouse, query: &FunnelQuery) -> Result<ProjectFunnel, FunnelError> {
    if query.times.is_empty() {
        return Ok(ProjectFunnel::default());
    }
    let period_starts = Vec::from_iter(query.periods.iter().map(|period| period.starts_at.unix_timestamp()));
    let request = clickhouse
        .client
        .query_raw(&sql(query.grouping))
        .param("project", query.project.to_string())
        .param("start", query.times.start.unix_timestamp())
        .param("end", query.times.end.unix_timestamp())
        .param("period_starts", [&[0], &period_starts[..]].concat());
    let limits = clickhouse.limits;
    let wanted = [
        ("max_execution_time", limits.seconds.into()),
        ("max_memory_usage", u64::from(limits.megabytes) << 20),
    ];
    let (request, [seconds, bytes]) = clickhouse.limit(request, wanted).await?;

    let wait = std::time::Duration::from_secs(u64::from(limits.seconds) + EXTRA_WAIT_SECONDS);
    let rows = within(wait, request.fetch_all::<FunnelRow>()).await;
    let rows = rows.map_err(|error| match (error_code(&error), to_fault(error)) {
        (Some(TIMEOUT_EXCEEDED | TOO_SLOW), _) => FunnelError::TooSlow(seconds),
        (Some(MEMORY_LIMIT_EXCEEDED), _) => FunnelError::TooLarge(bytes >> 20),
        (_, fault @ Fault::Failed { reason: STATEMENT_FAILED, .. }) => FunnelError::Query(fault),
        (_, fault) => fault.into(),
    })?;

    let mut funnel = ProjectFunnel::default();
    for row in rows {
        let duration = Duration::microseconds(row.duration_microseconds);
        let figures =
            Figures { views: row.views, viewers: row.viewers, duration, selections: row.selections };
        match period_starts.binary_search(&row.period_start) {
            _ if row.is_total => funnel.total = figures,
            Ok(index) => funnel.items.push((Key::Period(query.periods[index].first_day), figures)),
            Err(_) => funnel.items.push((Key::Id(unless_nil(row.group_id)), figures)),
        }
    }
    funnel.items.sort_by_key(|&(key, _)| key);
    Ok(funnel)
}

fn sql(grouping: Grouping) -> String {
    let group_id = match grouping {
        Grouping::Day | Grouping::Month => "project_id",
        Grouping::Building => "building_id",
        Grouping::Layout => "layout_id",
        Grouping::Object => "property_object_id",
    };
    fill_in(include_str!("funnel.sql"), "IN (SELECT arrayJoin(objects).1)").replace("{group_id}", group_id)
}
