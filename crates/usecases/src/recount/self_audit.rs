//! The audit that the role `views` runs by itself. It only reports, and never repairs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use domain_views::{RecountError, RecountStore, time_until_next_audit};
use kernel::Fault;
use messaging::lease::Leases;
use messaging::periodic::every;
use messaging::worker::Worker;
use telemetry::NoProgress;
use uuid::Uuid;

use super::audit::audit;
use super::{RecountOptions, Verdict};

const SUM_INTERVAL: Duration = Duration::from_secs(20);
const POLL_INTERVAL: Duration = Duration::from_secs(5);
const LEASE: &str = "self-audit";
const LEASE_TIME: Duration = Duration::from_secs(45);

#[derive(Clone)]
struct SelfAudit {
    store: Arc<dyn RecountStore>,
    leases: Arc<dyn Leases>,
    /// It stands for this instance.
    holder: Uuid,
}

/// Two workers that must run side by side. The first checks the sum, and renews the lease while the second audits.
pub fn self_audit(store: Arc<dyn RecountStore>, leases: Arc<dyn Leases>) -> (impl Worker, impl Worker) {
    let self_audit = SelfAudit { store, leases, holder: Uuid::new_v4() };
    let sum_checker = every(SUM_INTERVAL, self_audit.clone(), |self_audit| Box::pin(self_audit.check_sum()));
    (sum_checker, every(POLL_INTERVAL, self_audit, |self_audit| Box::pin(self_audit.audit_if_due())))
}

impl SelfAudit {
    /// Finds views that the counters have lost, even together with their ledger rows.
    async fn check_sum(&self) -> Result<(), Fault> {
        if !self.leases.acquire_lease(LEASE, self.holder, LEASE_TIME).await? {
            return Ok(());
        }
        let (earlier, present) = self.store.gross_sizes().await?;
        self.store.record_gross_size(earlier, present).await
    }

    async fn audit_if_due(&self) -> Result<(), Fault> {
        let latest = self.store.audit_result().await?;
        let is_due = latest.next_audit_at <= latest.read_at;
        if !is_due || !self.leases.acquire_lease(LEASE, self.holder, LEASE_TIME).await? {
            return Ok(());
        }

        let began = Instant::now();
        let outcome = audit(&*self.store, RecountOptions::REPORT, &NoProgress).await;
        let audit_time = time::Duration::seconds_f64(began.elapsed().as_secs_f64());
        // An audit that keeps failing near its end must keep to its share of the time too.
        let scheduled = self.store.schedule_audit(time_until_next_audit(audit_time)).await;
        match outcome {
            Err(RecountError::Fault(fault)) => return Err(fault),
            Ok(report) if report.verdict != Verdict::Clean => {
                tracing::error!("counters differ from the ledger; run `views audit`");
            }
            // It gives no verdict while corrections are being written.
            _ => {}
        }
        scheduled
    }
}
