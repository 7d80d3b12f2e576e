//! Puts the latest finding of an audit into the status.

use std::sync::Arc;

use async_trait::async_trait;
use domain_views::{Finding, ProofStore};
use kernel::{Fault, explain};
use messaging::status::{Check, Findings, Status, format_duration};
use serde::Serialize;
use serde_json::json;
use telemetry::Gauge;
use time::OffsetDateTime;

use super::Verdict;
use crate::consumers::VIEWS;

pub struct ProofCheck(pub Arc<dyn ProofStore>);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProofReport {
    #[serde(with = "time::serde::rfc3339::option")]
    proved_at: Option<OffsetDateTime>,
    drifted: bool,
}

#[async_trait]
impl Check for ProofCheck {
    async fn run(&self, status: &Status) -> Result<Findings, Fault> {
        let mut findings = Findings::default();
        if status.disabled_roles.contains(VIEWS) {
            return Ok(findings);
        }

        let proof = self.0.proof().await?;
        let age = proof.age(status.at);
        let age_text = format_duration(age);
        if proof.has_loss {
            let problem = "The counters and the ledger have both shrunk. Run `views rebuild` to restore them, or `views audit` if that was intended.";
            findings.problems.push(problem.into());
        } else if proof.has_drift() {
            findings.problems.push("Counters differ from the ledger. Run `views audit` to see which.".into());
        } else if proof.is_overdue(status.at) {
            findings
                .problems
                .push(format!("Nothing has proved the counters right for {age_text}. Run `views audit`."));
        } else if proof.proved_at.is_some() {
            findings.notes.push(format!("The counters were last proved right {age_text} ago."));
        }

        let report = ProofReport { proved_at: proof.proved_at, drifted: proof.has_drift() || proof.has_loss };
        findings.fields.insert("counters".into(), json!(report));
        findings.gauges = vec![
            Gauge::single(
                "counters_drifted",
                "Whether counters are wrong or lost",
                Some(report.drifted.into()),
            ),
            Gauge::single(
                "counters_proof_age_seconds",
                "Time since every counter was last proved right",
                Some(age.whole_seconds()),
            ),
        ];
        Ok(findings)
    }
}

/// Stores what an operator's audit or rebuild has shown, so that the status need not wait for the self-audit.
/// An audit also works for a database user who may only read, so a failure is no error.
pub(super) async fn record_verdict(
    store: &dyn ProofStore,
    verdict: Verdict,
    began_at: Option<OffsetDateTime>,
) {
    let (finding, at) = match verdict {
        Verdict::Clean => (Finding::Right, began_at),
        Verdict::Corrected => (Finding::Right, None),
        Verdict::Differs | Verdict::Refused => (Finding::Drift, began_at),
    };
    if let Err(fault) = store.record_finding(finding, at).await.and(store.forget_loss().await) {
        tracing::warn!(error = explain(&fault), "`status` will not show this result");
    }
}
