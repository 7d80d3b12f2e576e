//! What `status` says about ClickHouse.

use std::time::Duration;

use domain_dev_stats::{FunnelQuery, Grouping, Schema, StoreState, is_audit_overdue};
use kernel::{Fault, TimeZone, explain};
use time::OffsetDateTime;
use uuid::Uuid;

use super::DevStats;

const TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Default)]
pub struct DevStatsHealth {
    /// Why ClickHouse cannot answer a funnel.
    pub error: Option<String>,
    /// They include the error.
    pub problems: Vec<String>,
}

impl DevStats {
    /// Erasures must reach ClickHouse even if the role is not enabled.
    pub(crate) async fn health(&self, is_enabled: bool) -> Result<DevStatsHealth, Fault> {
        let store_state = self.source.store_state().await?;
        let mut health = DevStatsHealth::default();
        if let Some(StoreState { waiting_erasures: count @ 1.., .. }) = store_state {
            let advice = "An instance with the role dev-stats and PIN_CLICKHOUSE_URL sends them, even if that role is disabled.";
            health.problems.push(format!("Erasures that have not reached ClickHouse: {count}. {advice}"));
        }
        if is_enabled && (store_state.is_some() || self.store.is_some()) {
            let answer = tokio::time::timeout(TIMEOUT, self.find_error(store_state)).await;
            let answer =
                answer.unwrap_or_else(|_| Err(Fault::unavailable("ClickHouse", "it does not answer")));
            health.error = answer.unwrap_or_else(|fault| Some(explain(&fault)));
            health.problems.extend(health.error.clone());
            health
                .problems
                .extend(store_state.and_then(|store_state| audit_problem(store_state, self.clock.now())));
        }
        Ok(health)
    }

    async fn find_error(&self, store_state: Option<StoreState>) -> Result<Option<String>, Fault> {
        if !self.checked_schema(store_state).await?.has_tables {
            return Ok(Some("ClickHouse lacks our tables. Is role dev-stats running?".into()));
        }
        let query =
            FunnelQuery::new(Uuid::nil(), None, None, Grouping::Building, &TimeZone::utc(), self.clock.now());
        let funnel = self.store()?.funnel(&query.expect("the default range is not backwards")).await;
        Ok(funnel.err().map(|error| format!("A funnel fails: {}", explain(&error))))
    }

    /// It fails for a host of a cluster that would answer differently from the others.
    pub(super) async fn checked_schema(&self, store_state: Option<StoreState>) -> Result<Schema, Fault> {
        let schema = self.store()?.schema().await?;
        let is_replicated =
            schema.is_replicated || store_state.is_some_and(|store_state| store_state.is_replicated);
        if is_replicated && !(schema.is_replicated && schema.has_tables) {
            let advice = "create them on every host, from the output of `dev-stats schema`";
            return Err(Fault::failed(
                "ClickHouse",
                "the host that has answered lacks our replicated tables",
                advice,
            ));
        }
        Ok(schema)
    }
}

fn audit_problem(store_state: StoreState, now: OffsetDateTime) -> Option<String> {
    let finding = match store_state.differences {
        0 if is_audit_overdue(store_state.next_audit_at, now) => "The audit of ClickHouse is overdue".into(),
        0 => return None,
        count => format!("Views or objects that differ between ClickHouse and the database: {count}"),
    };
    Some(format!("{finding}. Run `dev-stats audit`."))
}
