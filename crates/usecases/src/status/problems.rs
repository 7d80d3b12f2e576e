//! Decides what in a status needs an operator, and says what to do.

use itertools::Itertools;
use messaging::backlog::{ConsumerLag, OutboxStatus};
use time::Duration;

use super::Status;
use crate::consumers::RELAY;
use crate::consumers::VIEWS;
use crate::roles::JOBS;

/// An outbox row that is older than this is a problem. It is the shortest time that a consumer promises.
const OUTBOX_MAX_AGE: Duration = Duration::MINUTE;

pub const LOST_ADJUSTMENTS_ADVICE: &str = "Once role relay has read them back and `views` has caught up, run \
    `views audit --repair --allow-decrease`. `views adjustments` lists them.";
pub const LOST_VIEWS_ADVICE: &str = "Bring them back with `views rebuild`, which needs `--facts FILE` for those that \
    the topic lacks, or run `status --accept-loss views`.";

impl Status {
    pub(super) fn find_problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        problems.extend(self.postgres_error.clone());
        problems.extend(self.kafka_error.clone());
        problems.extend(self.database_problems());
        problems.extend(self.topic_problems());
        problems.extend(self.loss_problems());
        problems.extend(self.consumers.iter().flatten().filter_map(|lag| self.consumer_problem(lag)));
        problems.extend(self.outbox.as_ref().and_then(|outbox| self.outbox_problem(outbox)));
        problems.extend(self.role_problems());
        problems.extend(self.audit_problem());
        problems.extend(self.details.dev_stats.iter().flat_map(|health| health.problems.clone()));
        let open_letters: i64 = self.dead_letters.iter().flatten().map(|letters| letters.count).sum();
        if open_letters > 0 {
            problems.push(format!("Open dead letters: {open_letters}. `dlq list` shows them."));
        }
        problems
    }

    /// The last sentence of a problem that is about work which this role has left undone.
    fn question_about(&self, role: &str) -> String {
        if self.disabled_roles.contains(role) {
            format!("That needs role {role}, which is in PIN_DISABLED_ROLES.")
        } else {
            format!("Is role {role} running?")
        }
    }

    fn database_problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        if !self.details.locked_tables.is_empty() {
            let tables = self.details.locked_tables.join(", ");
            problems.push(format!(
                "Locked tables: {tables}. Whatever uses them waits until that transaction ends."
            ));
        }
        let Some(database) = &self.details.database else { return problems };
        if database.is_read_only {
            problems
                .push("The database is read-only. Check that PIN_DATABASE_URL leads to the primary.".into());
        }
        if let count @ 1.. = database.waiting_commits {
            problems.push(format!(
                "Commits that wait for a synchronous standby: {count}. No write ends until it is back."
            ));
        }
        if let count @ 1.. = database.stalled_erasures {
            problems.push(format!(
                "Erasures that have begun and are not finished: {count}. An instance with the role api or relay \
                 finishes them. If one runs, look for `erasures` in its log."
            ));
        }
        problems
    }

    fn topic_problems(&self) -> Vec<String> {
        let mut problems = Vec::from_iter(self.details.topics.iter().flat_map(|survey| survey.problems()));
        let flaws = self.details.unsafe_topics.iter().flatten().sorted_by_key(|flaw| &flaw.remedy);
        for (remedy, flaws) in &flaws.chunk_by(|flaw| &flaw.remedy) {
            let topics = flaws.map(|flaw| &flaw.topic).join(", ");
            problems.push(format!("Topics that can lose acknowledged records: {topics}. {remedy}."));
        }
        problems
    }

    fn loss_problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        for loss in self.losses.iter().flatten() {
            let consumer = &loss.consumer;
            if let count @ 1.. = loss.deleted {
                problems.push(format!(
                    "Views that were deleted from the counters: at least {count}. {LOST_VIEWS_ADVICE}"
                ));
            }
            if let count @ 1.. = loss.expired {
                let acceptance =
                    format!("Once you have dealt with that, run `status --accept-loss {consumer}`.");
                let advice = if consumer == VIEWS { LOST_VIEWS_ADVICE } else { &acceptance };
                problems.push(format!(
                    "Records that Kafka deleted before {consumer} read them: {count}. {advice}"
                ));
            }
        }
        if let Some(count @ 1..) = self.details.lost_adjustments {
            problems.push(format!(
                "Adjustments that a restore has taken out of the counters: {count}. {LOST_ADJUSTMENTS_ADVICE}"
            ));
        }
        problems
    }

    fn consumer_problem(&self, lag: &ConsumerLag) -> Option<String> {
        let consumer = lag.consumer;
        let age = format_duration(self.age(lag.unread_since));
        let promise = format_duration(Duration::seconds(lag.promised_seconds));
        let lateness =
            lag.is_late(self.at).then(|| format!("{consumer} is {age} behind, and promises {promise}."));
        if lag.unattended {
            let neglect = format!(
                "Records wait for {consumer}, and nobody reads them. Either that role is not running, or an error or a lock blocks it."
            );
            return Some(lateness.into_iter().chain([neglect]).join(" "));
        }
        lateness.map(|lateness| format!("{lateness} Check its log, and the load of the database."))
    }

    fn outbox_problem(&self, outbox: &OutboxStatus) -> Option<String> {
        let age = self.age(outbox.waiting_since);
        let waiting = format!("The outbox's oldest row has waited {}", format_duration(age));
        if outbox.unattended {
            return Some(format!("{waiting}, and nobody sends it. {}", self.question_about(RELAY)));
        }
        if let count @ 1.. = outbox.refused {
            return Some(format!(
                "Kafka refuses {count} of the outbox's rows. They are retried until it accepts them."
            ));
        }
        (age > OUTBOX_MAX_AGE).then(|| format!("{waiting}. Check the log of role relay, and the brokers."))
    }

    fn role_problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        if let Some(delay) = self.details.closing_delay.map(format_duration) {
            let question = self.question_about(JOBS);
            problems.push(format!(
                "Abandoned views are not counted: one should have been ended {delay} ago. {question}"
            ));
        }
        if let Some(roles) = self.missing_roles.as_ref().filter(|roles| !roles.is_empty()) {
            problems.push(format!(
                "Roles that no instance runs, or that keep failing: {}. Start them or read their log, or name those \
                 that you do without in PIN_DISABLED_ROLES.",
                roles.join(", ")
            ));
        }
        problems
    }

    fn audit_problem(&self) -> Option<String> {
        let audit = self.details.audit?;
        if audit.has_drift() {
            return Some("Counters differ from the ledger. Run `views audit` to see which.".into());
        }
        let age = format_duration(audit.age(self.at));
        audit
            .is_overdue(self.at)
            .then(|| format!("Nothing has proved the counters right for {age}. Run `views audit`."))
    }
}

/// A duration in one unit, rounded down: `45 s`, `12 min`, `3 h` or `2 days`.
pub fn format_duration(duration: Duration) -> String {
    if duration < Duration::minutes(2) {
        format!("{} s", duration.whole_seconds())
    } else if duration < Duration::hours(2) {
        format!("{} min", duration.whole_minutes())
    } else if duration < Duration::days(2) {
        format!("{} h", duration.whole_hours())
    } else {
        format!("{} days", duration.whole_days())
    }
}
