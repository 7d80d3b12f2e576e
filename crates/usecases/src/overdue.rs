//! Notices that the role `jobs` or `relay` is not doing its work. Neither has an offset that would show it.

use std::sync::Arc;

use async_trait::async_trait;
use domain_popularity::{MAX_RANKING_AGE, PopularityReader};
use domain_views::RawViews;
use kernel::Fault;
use messaging::status::{Check, Findings, Status, format_duration};
use telemetry::Gauge;
use time::Duration;

use crate::consumers::POPULARITY;
use crate::roles::{JOBS, RELAY};
use crate::settings::SettingStore;

/// The closer looks every second. This leaves it time for a restart.
const CLOSER_GRACE: Duration = Duration::seconds(10);

pub struct OverdueWork {
    pub settings: Arc<dyn SettingStore>,
    pub views: Arc<dyn RawViews>,
    pub popularity: Arc<dyn PopularityReader>,
}

#[async_trait]
impl Check for OverdueWork {
    async fn run(&self, status: &Status) -> Result<Findings, Fault> {
        let closing = self.closing_overdue_for(status).await?;
        let ranking = self.ranking_overdue_for(status).await?;
        let unattended_outbox = status.outbox.as_ref().filter(|outbox| outbox.unattended);
        let sending = status.age(unattended_outbox.and_then(|outbox| outbox.waiting_since));

        let mut symptoms = Vec::new();
        symptoms.extend(closing.map(|time| {
            format!(
                "Abandoned views are not counted: one should have been ended {} ago.",
                format_duration(time)
            )
        }));
        symptoms.extend(ranking.map(|time| {
            format!("Nobody has computed the ranking for {}.", format_duration(time + MAX_RANKING_AGE))
        }));
        let problem = format!("{} {}", symptoms.join(" "), status.question_about(JOBS));

        let seconds = [(JOBS, closing.max(ranking).unwrap_or_default()), (RELAY, sending)]
            .map(|(role, time)| (role, time.as_seconds_f64().ceil() as i64));
        Ok(Findings {
            problems: Vec::from_iter((!symptoms.is_empty()).then_some(problem)),
            gauges: vec![Gauge::labelled(
                "work_overdue_seconds",
                "For how long work has waited for a role that does not do it",
                "role",
                seconds,
            )],
            ..Findings::default()
        })
    }
}

impl OverdueWork {
    async fn closing_overdue_for(&self, status: &Status) -> Result<Option<Duration>, Fault> {
        let max_idle = self.settings.settings().await?.values.limits().max_idle;
        let idle_time = status.age(self.views.longest_inactive_since().await?);
        Ok(Some(idle_time - max_idle).filter(|&time| time > CLOSER_GRACE))
    }

    async fn ranking_overdue_for(&self, status: &Status) -> Result<Option<Duration>, Fault> {
        if status.disabled_roles.contains(POPULARITY) {
            return Ok(None);
        }
        let age = status.age(self.popularity.ranking_attended_at().await?);
        Ok(Some(age - MAX_RANKING_AGE).filter(|time| time.is_positive()))
    }
}
