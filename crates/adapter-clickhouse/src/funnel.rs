//! The query behind the funnel's route.

use clickhouse::Row;
use domain_dev_stats::{Figures, Funnel, FunnelError, FunnelQuery, Grouping, Key};
use serde::Deserialize;
use time::Duration;
use uuid::Uuid;

use crate::connection::{error_code, to_fault, within};
use crate::schema::fill_in;
use crate::{ClickHouse, QueryLimits};

const TIMEOUT_EXCEEDED: u32 = 159;
const TOO_SLOW: u32 = 160;
const MEMORY_LIMIT_EXCEEDED: u32 = 241;
/// The server's own limit comes first, because its error says more.
const EXTRA_WAIT_SECONDS: u64 = 2;

const PERIOD_START: &str = "roundDown(toUnixTimestamp64Second(at), {period_starts:Array(Int64)})";
const NO_PERIOD: &str = "toInt64(0)";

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

impl ClickHouse {
    pub(crate) async fn query_funnel(&self, query: &FunnelQuery) -> Result<Funnel, FunnelError> {
        if query.times.is_empty() {
            return Ok(Funnel::default());
        }
        let QueryLimits { seconds, megabytes } = self.limits;
        let period_starts =
            Vec::from_iter(query.periods.iter().map(|period| period.starts_at.unix_timestamp()));
        let request = self
            .client
            .query_raw(&self.funnel_sql(query.grouping))
            .param("project", query.project.to_string())
            .param("start", query.times.start.unix_timestamp())
            .param("end", query.times.end.unix_timestamp())
            .param("period_starts", &period_starts);
        let wait = std::time::Duration::from_secs(u64::from(seconds) + EXTRA_WAIT_SECONDS);
        let rows =
            within(wait, request.fetch_all::<FunnelRow>()).await.map_err(|error| {
                match error_code(&error) {
                    Some(TIMEOUT_EXCEEDED | TOO_SLOW) => FunnelError::TooSlow(seconds),
                    Some(MEMORY_LIMIT_EXCEEDED) => FunnelError::TooLarge(megabytes),
                    _ => to_fault(error).into(),
                }
            })?;

        let mut funnel = Funnel::default();
        for row in rows {
            let duration = Duration::microseconds(row.duration_microseconds);
            let figures =
                Figures { views: row.views, viewers: row.viewers, duration, selections: row.selections };
            match period_starts.binary_search(&row.period_start) {
                _ if row.is_total => funnel.total = figures,
                Ok(index) => funnel.items.push((Key::Period(query.periods[index].first_day), figures)),
                Err(_) => funnel.items.push((Key::Id(row.group_id), figures)),
            }
        }
        funnel.items.sort_by_key(|&(key, _)| key);
        Ok(funnel)
    }

    fn funnel_sql(&self, grouping: Grouping) -> String {
        let (period_start, group_id) = match grouping {
            Grouping::Day | Grouping::Month => (PERIOD_START, "project_id"),
            Grouping::Building => (NO_PERIOD, "building_id"),
            Grouping::Layout => (NO_PERIOD, "layout_id"),
            Grouping::Object => (NO_PERIOD, "property_object_id"),
        };
        let sql = fill_in(include_str!("funnel.sql"), "IN objects");
        let sql = sql.replace("{period_start}", period_start).replace("{group_id}", group_id);
        let QueryLimits { seconds, megabytes } = self.limits;
        let bytes = u64::from(megabytes) << 20;
        // With another overflow mode, a query that runs out of time would answer with a part of its result.
        format!(
            "{sql} SETTINGS max_execution_time = {seconds}, timeout_overflow_mode = 'throw', max_memory_usage = {bytes}"
        )
    }
}
