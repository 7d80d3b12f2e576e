//! What `status` says about ClickHouse.

use std::time::Duration;

use async_trait::async_trait;
use domain_dev_stats::{Attachment, FunnelQuery, Grouping, Schema, is_audit_overdue};
use kernel::{Fault, TimeZone, explain};
use messaging::status::{Check, Findings, Status};
use telemetry::Gauge;
use uuid::Uuid;

use super::DevStats;
use crate::consumers::DEV_STATS;

const TIMEOUT: Duration = Duration::from_secs(3);

#[async_trait]
impl Check for DevStats {
    async fn run(&self, status: &Status) -> Result<Findings, Fault> {
        let attachment = self.source.attachment().await?;
        let mut findings = Findings::default();
        if let Some(Attachment { waiting_erasures: count @ 1.., .. }) = attachment {
            let advice = "An instance with the role dev-stats and PIN_CLICKHOUSE_URL sends them, even if that role is disabled.";
            findings.problems.push(format!("Erasures that have not reached ClickHouse: {count}. {advice}"));
        }
        let has_clickhouse = attachment.is_some() || self.store.is_some();
        if has_clickhouse && !status.disabled_roles.contains(DEV_STATS) {
            let answer = tokio::time::timeout(TIMEOUT, self.find_error(attachment, status)).await;
            let answer =
                answer.unwrap_or_else(|_| Err(Fault::unavailable("ClickHouse", "it does not answer")));
            let error = answer.unwrap_or_else(|fault| Some(explain(&fault)));
            findings.fields.insert("clickhouseError".into(), error.clone().into());
            findings.problems.extend(error);
            findings.problems.extend(attachment.and_then(|attachment| audit_problem(attachment, status)));
        }
        let count = Some(findings.problems.len() as i64);
        findings.gauges.push(Gauge::single(
            "dev_stats_problems",
            "Problems that `status` finds with ClickHouse",
            count,
        ));
        Ok(findings)
    }
}

impl DevStats {
    async fn find_error(
        &self,
        attachment: Option<Attachment>,
        status: &Status,
    ) -> Result<Option<String>, Fault> {
        if !self.checked_schema(attachment).await?.has_tables {
            return Ok(Some(format!("ClickHouse lacks our tables. {}", status.question_about(DEV_STATS))));
        }
        let query =
            FunnelQuery::new(Uuid::nil(), None, None, Grouping::Building, &TimeZone::utc(), status.at);
        let funnel = self.store()?.funnel(&query.expect("the default range is not backwards")).await;
        Ok(funnel.err().map(|error| format!("A funnel fails: {}", explain(&error))))
    }

    /// It fails for a host of a cluster that would answer differently from the others.
    pub(super) async fn checked_schema(&self, attachment: Option<Attachment>) -> Result<Schema, Fault> {
        let schema = self.store()?.schema().await?;
        let is_replicated =
            schema.is_replicated || attachment.is_some_and(|attachment| attachment.is_replicated);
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

fn audit_problem(attachment: Attachment, status: &Status) -> Option<String> {
    let finding = match attachment.differences {
        0 if is_audit_overdue(attachment.next_audit_at, status.at) => {
            "The audit of ClickHouse is overdue".into()
        }
        0 => return None,
        count => format!("Views or objects that differ between ClickHouse and the database: {count}"),
    };
    Some(format!("{finding}. Run `dev-stats audit`."))
}
